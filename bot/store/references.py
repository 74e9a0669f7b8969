"""How people refer to a case: by its short code, its Reddit id or its address."""

import re

from sqlmodel import Session, col, select

from bot.escape import for_terminal
from bot.store.tables import Case, Community
from bot.store.tables.cases import api_item_id

_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
_BITS = 20
# Odd, so that multiplying shuffles the ids: a mistyped code seldom names a neighbouring case.
_SHUFFLE = 0x9E377
_ADDRESS = re.compile(r"(?:/comments/|redd\.it/)(\w+)(?:/[^/?#]*/(\w+))?")
_MAX_ID = 2**31 - 1


def code_of(case_id: int) -> str:
    """A code such as #k3f9."""
    number = _shuffled(case_id, _SHUFFLE)
    length = max(_BITS, number.bit_length() + 4) // 5
    return "#" + "".join(_DIGITS[number >> 5 * place & 31] for place in reversed(range(length)))


def case_id_of(code: str) -> int | None:
    digits = code.lower().removeprefix("#")
    if not re.fullmatch(f"[{_DIGITS}]{{4,7}}", digits):
        return None
    number = sum(_DIGITS.index(digit) << 5 * place for place, digit in enumerate(digits[::-1]))
    return _shuffled(number, pow(_SHUFFLE, -1, 1 << _BITS)) if number <= _MAX_ID else None


def _shuffled(number: int, factor: int) -> int:
    high, low = divmod(number, 1 << _BITS)
    return (high << _BITS) + low * factor % (1 << _BITS)


def link_of(case: Case) -> str | None:
    """The item's address on Reddit, made from ids alone so that it holds no one's words."""
    if post := re.fullmatch(r"t3_([a-z0-9]+)", case.item_id):
        return f"https://www.reddit.com/comments/{post[1]}"
    comment = re.fullmatch(r"t3_([a-z0-9]+) t1_([a-z0-9]+)", f"{case.post_id} {case.item_id}")
    return f"https://www.reddit.com/comments/{comment[1]}/_/{comment[2]}" if comment else None


def find_case(session: Session, reference: str, community: str | None = None) -> Case | None:
    """The case with that code, or the latest one for that id or address."""
    reference = for_terminal(reference.strip())  # or a NUL would fail in the database
    query = select(Case).order_by(col(Case.id).desc())
    if community is not None:
        query = query.where(Case.community == community)
    if address := _ADDRESS.search(reference):
        item_ids = [f"t1_{address[2]}" if address[2] else f"t3_{address[1]}"]
    else:
        item_ids = [reference, f"t1_{reference}", f"t3_{reference}"]
        item_ids += [api_item_id(name, reference) for name in session.exec(select(Community.name))]
    by_item = session.exec(query.where(col(Case.item_id).in_(item_ids))).first()
    return by_item or session.exec(query.where(Case.id == case_id_of(reference))).first()
