"""Give each rule the id that it had before, or one that was never used."""

from collections import Counter

from rules.matching import own_wording
from rules.rulebook import Rule, Rulebook
from rules.wording import key, overlap, split_number, stems

_SAME_RULE = 0.55
_MAX_ALIASES = 12


def assign_ids(rules: list[Rule], previous: Rulebook | None) -> tuple[list[Rule], int]:
    """The rules with their ids, and the highest number given so far.

    A rule that comes with an id, as from a draft, keeps it unless it was retired or is taken.
    """
    before = {rule.id: rule for rule in previous.community_rules} if previous else {}
    ids: dict[int, str] = {}
    for place, rule in enumerate(rules):
        if rule.id and (previous is None or rule.id in before) and rule.id not in ids.values():
            ids[place] = rule.id
    claimed = set(ids)
    taken = set(ids.values())
    for place, old_id in _likeliest_pairs(rules, list(before.values())):
        if place not in ids and old_id not in taken:
            ids[place] = old_id
            taken.add(old_id)

    numbers = [int(rule_id[1:]) for rule_id in (*before, *taken) if rule_id[1:].isdecimal()]
    last = max([previous.last_number if previous else 0, *numbers])
    identified = []
    for place, rule in enumerate(rules):
        if place not in ids:
            last += 1
            ids[place] = f"C{last}"
        old = before.get(ids[place])
        if old and place in claimed:  # a draft carries the wording alone
            rule = old.model_copy(
                update=rule.model_dump(include={"title", "sidebar", "wiki", "covers"})
            )
        aliases = _aliases(rule, old) if old else rule.aliases
        identified.append(rule.model_copy(update={"id": ids[place], "aliases": aliases}))
    return identified, last


def _aliases(rule: Rule, old: Rule) -> tuple[str, ...]:
    """Former names stay, since removal reasons still use them. Former numbers do not."""
    former = (split_number(name)[1] for name in (old.title, *old.aliases))
    known = {key(name) for name in (rule.title, *rule.aliases)}
    kept = dict.fromkeys(name for name in former if name and key(name) not in known)
    return (*rule.aliases, *list(kept)[:_MAX_ALIASES])


def _likeliest_pairs(new: list[Rule], old: list[Rule]) -> list[tuple[int, str]]:
    """Each new rule's place beside the id of each old rule that it could be, best first."""
    # Rules made in one go share a timestamp, which then tells nothing.
    old_stamps, new_stamps = (Counter(rule.created for rule in rules) for rules in (old, new))
    old_traits = [_Traits(rule) for rule in old]
    scored = []
    for place, rule in enumerate(new):
        traits = _Traits(rule)
        stamped = rule.created and old_stamps[rule.created] == new_stamps[rule.created] == 1
        for old_place, other in enumerate(old):
            score = traits.likeness(old_traits[old_place])
            if stamped and rule.created == other.created:
                score += _SAME_RULE
            if score >= _SAME_RULE:
                scored.append((-score, place, old_place))
    return [(place, old[old_place].id) for _, place, old_place in sorted(scored)]


class _Traits:
    def __init__(self, rule: Rule) -> None:
        self.meaning = rule.meaning
        self.title = key(rule.title)
        self.names = {key(name) for name in (rule.title, *rule.aliases) if split_number(name)[1]}
        self.title_stems, self.text_stems = map(stems, own_wording(rule))
        self.is_one_line = self.text_stems <= self.title_stems

    def likeness(self, other: "_Traits") -> float:
        title = overlap(self.title_stems, other.title_stems)
        text = overlap(self.text_stems, other.text_stems)
        if self.text_stems and other.text_stems:
            wording = max((title + text) / 2, text * 0.9, title * 0.75)
        else:
            wording = title * 0.8
        if title and (self.title_stems < other.title_stems or self.title_stems > other.title_stems):
            wording = max(wording, _SAME_RULE if self.is_one_line and other.is_one_line else 0)
        return (
            wording
            + 4 * (self.meaning == other.meaning)
            + 2 * (self.title == other.title)
            + _SAME_RULE * bool(self.names & other.names)
        )
