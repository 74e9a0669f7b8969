"""Join the rules of several sources into one rulebook."""

from collections.abc import Iterable

from rules.draft import is_draft, read_draft
from rules.identity import assign_ids
from rules.listing import read_list
from rules.matching import find_twins
from rules.pages import read_page
from rules.rulebook import Rule, Rulebook
from rules.sitewide import SITEWIDE_RULES
from rules.sources import MAX_RULES, Source
from rules.wording import key, split_number, words

_AUTHORITY = ("list", "sidebar", "widget", "wiki")


def parse(source: Source) -> list[Rule]:
    """One source's rules, numbered C1, C2… in the order found."""
    rules = _read(source)
    return [rule.model_copy(update={"id": f"C{place}"}) for place, rule in enumerate(rules, 1)]


def build_rulebook(sources: Iterable[Source], previous: Rulebook | None = None) -> Rulebook:
    """Reddit's rules and the community's, each once, keeping the ids they had in `previous`.

    A rule takes its title and what it covers from the first of list, sidebar, widgets and wiki
    that states it.
    """
    rules: list[Rule] = []
    for source in sorted(
        sources, key=lambda s: (not is_draft(s), _AUTHORITY.index(s.kind), s.name)
    ):
        rules = _merge(rules, _read(source))
        _check_count(rules, source)
    rules, last_number = assign_ids(rules, previous)
    return Rulebook(rules=(*SITEWIDE_RULES, *rules), last_number=last_number)


def _read(source: Source) -> list[Rule]:
    if source.kind == "list":
        return read_list(source)
    rules = read_draft(source) if is_draft(source) else read_page(source)
    _check_count(rules, source)
    return rules


def _check_count(rules: list[Rule], source: Source) -> None:
    if len(rules) > MAX_RULES:
        raise source.error(f"takes the rulebook past {MAX_RULES} rules; leave out what is no rule")


def _merge(known: list[Rule], found: list[Rule]) -> list[Rule]:
    if not known:
        return found
    restated: dict[int, list[Rule]] = {}
    new = []
    for rule, twin in zip(found, find_twins(known, found), strict=True):
        if twin is None:
            # "Rule 3" means the third of the first source, not of a later one.
            names = tuple(name for name in rule.aliases if split_number(name)[1])
            new.append(rule.model_copy(update={"aliases": names}))
        else:
            restated.setdefault(twin, []).append(rule)
    for place, twins in restated.items():
        # In a fixed order, so that moving them on the page changes nothing.
        for restatement in sorted(twins, key=lambda rule: rule.meaning):
            known[place] = _absorb(known[place], restatement)
    return known + new


def _absorb(rule: Rule, twin: Rule) -> Rule:
    """`rule`, with whatever `twin` says that it does not."""
    tier = "wiki" if twin.wiki else "sidebar"
    said = set(_spellings(f"{split_number(rule.title)[1]}\n{rule.text}"))
    title = split_number(twin.title)[1]
    parts = [twin.text] if set(words(title)) <= set(words(twin.text)) else [title, twin.text]
    addition = "\n".join(part for part in parts if not said.issuperset(_spellings(part)))
    known_names = {key(name) for name in (rule.title, *rule.aliases)}
    places = dict.fromkeys([*rule.source.split("; "), twin.source])
    return rule.model_copy(
        update={
            tier: f"{getattr(rule, tier)}\n\n{addition}".strip(),
            "source": "; ".join(places),
            "aliases": rule.aliases + ((title,) if title and key(title) not in known_names else ()),
        }
    )


def _spellings(text: str) -> list[str]:
    """Each line, apart from its case and punctuation."""
    return [" ".join(words(line)) for line in text.splitlines()]
