"""Compare rules by their words, whatever their numbering, case or punctuation."""

import re
import unicodedata

_NUMBER = re.compile(
    r"""[\[(]?(?:
        (?:rule|regel|r[eè]gle|regla|regra|regola|pravidlo|правило|r)\s?\#?\s?
        (?P<named>\d{1,3}(?:\.\d{1,2})?[a-z]?)\b[\s.:)\]|–—-]*
      | \#?(?P<bare>\d{1,2}(?:\.\d{1,2})?[a-z]?)(?:[.:)\]](?!\d)\s*|\s[|–—-]\s|$)
      | (?P<dotted>\d{1,2}(?:\.\d{1,2}){1,3})(?:\s|$)
      | (?-i:(?P<roman>[IVX]{1,5}))[.)]\s
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_STEM_LENGTH = 5
# Words that any rule may use, and so say nothing of which rule it is.
_FILLER = frozenset(
    """
    a about all allow allowed also an and any are as at be been but by can comment comments content
    do does don dont e eg etc for from g has have here if in into is it its may must no not of on
    only or other others our permitted please post posted posting posts prohibited removed rule
    rules s should so sub submission submissions submit subreddit such t than that the their them
    there these they this those to up us use user users was we what when which who will with you
    your bad contain get how keep must never require required requires
    au aux ce d dans de des du en est et il interdit interdits l la le les ne ou par pas pour qu que
    qui sont sur un une vos vous
    al con debe del el las lo los ni o para permite permiten por se ser su sus una y
    auf das dem den der die ein eine fur ist kein keine mit nicht oder sind und von werden zu
    """.split()  # noqa: SIM905
)

_SYNONYMS = {
    word: group[0]
    for group in (
        ("civil", "uncivil", "incivility", "nice", "respectful", "polite", "courteous"),
        ("nsfw", "sfw", "porn", "pornography", "hentai"),
        ("promo", "advertising", "advertisement", "advertisements", "advertise", "ads"),
        ("repost", "duplicate", "duplicates"),
        ("piracy", "pirated"),
        ("doxx", "dox", "doxing", "doxxing"),
        ("info", "information"),
        ("spam", "spamming", "spammer"),
        ("racism", "racist"),
    )
    for word in group
}


def split_number(title: str) -> tuple[str | None, str]:
    """`"Rule 3 - Be civil"` gives `("3", "Be civil")`."""
    match = _NUMBER.match(title)
    if not match:
        return None, title
    return next(filter(None, match.groups())).lower(), title[match.end() :].lstrip(" -–—").strip()


def fold(text: str) -> str:
    """Lower case, without accents, and with plain apostrophes."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return re.sub("[\u0300-\u036f]", "", letters)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def key(title: str) -> str:
    """Equal for two spellings of one title."""
    return " ".join(words(split_number(title)[1] or title)) or title


def stems(text: str) -> frozenset[str]:
    """The starts of the telling words: a crude stemmer that serves many languages."""
    return frozenset(
        _SYNONYMS.get(word, word).removesuffix("s")[:_STEM_LENGTH]
        for word in words(text)
        if word not in _FILLER
    )


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """Dice's coefficient: 0 with nothing shared, 1 when equal."""
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0
