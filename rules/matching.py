"""Recognise one rule stated in two places.

A rule that appears twice costs a few tokens. Two rules under one title mislead whoever reads
a trace. So a match needs each side to account for the other, and doubt keeps rules apart.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from rules import cues
from rules.rulebook import Rule
from rules.wording import key, split_number, stems

_Share = Callable[[frozenset[str], frozenset[str]], float]  # how much of one is in the other

_SAME_RULE = 0.5
_TITLE_BONUS = 0.4
_SHORT_TITLE = 4  # telling words


def find_twins(known: list[Rule], found: list[Rule]) -> list[int | None]:
    """For each rule in `found`, the place of the known rule that it restates, if any."""
    ours, theirs = [_Profile(rule) for rule in known], [_Profile(rule) for rule in found]
    # A word that many rules of one page share, such as the community's topic, proves little.
    counts = Counter(s for p in ours for s in p.words) | Counter(s for p in theirs for s in p.words)

    @lru_cache(maxsize=4096)
    def weight(words: frozenset[str]) -> float:
        return math.fsum(1 / math.sqrt(counts[stem]) for stem in words)

    def share(part: frozenset[str], whole: frozenset[str]) -> float:
        return weight(part & whole) / weight(part) if part else 0.0

    twins: list[int | None] = []
    for profile in theirs:
        # Ties go by title, so that the order of the rules changes nothing.
        score, _, place = max(
            (_likeness(other, profile, share), other.title, place)
            for place, other in enumerate(ours)
        )
        twins.append(place if score >= _SAME_RULE else None)
    return twins


def own_wording(rule: Rule) -> tuple[str, str]:
    """The title and the start of the text, less a lead such as "Do not:" that others share."""
    title, text = split_number(rule.title)[1], rule.text[:3000]
    lead, colon, rest = title.partition(": ")
    if not colon or not (cues.is_lead(f"{lead}:") or cues.names_group(lead)):
        return title, text
    return rest, text[max(0, text.find(f": {rest[:20]}")) :]


class _Profile:
    def __init__(self, rule: Rule) -> None:
        title, text = own_wording(rule)
        self.title = key(rule.title)
        self.covers = rule.covers
        self.name = stems(title)
        aliases = (stems(split_number(alias)[1]) for alias in rule.aliases)
        self.names = [name for name in (self.name, *aliases) if name]
        self.words = stems(text).union(*self.names)


def _likeness(known: _Profile, found: _Profile, share: _Share) -> float:
    if {known.covers, found.covers} == {"post", "comment"}:
        return 0.0
    if known.title == found.title:
        return 2.0
    if known.words.isdisjoint(found.words) or _contrast(known, found):
        return 0.0

    named_here = max((share(name, found.words) for name in known.names), default=0.0)
    named_there = share(found.name, known.words)
    body = max(share(found.words, known.words), share(known.words, found.words))
    titles = max(
        min(share(n, found.name), share(found.name, n)) for n in known.names or [known.name]
    )
    return (named_here + named_there + body) / 3 + _TITLE_BONUS * titles


def _contrast(known: _Profile, found: _Profile) -> bool:
    """Signs that two rules with words in common are about different things."""
    shared = known.words & found.words
    if len(shared) == 1 and not shared & found.name & frozenset().union(*known.names):
        return True  # a passing mention: "No memes" is not "No politics, even in memes"
    # One word swapped for another: "No legal advice" is not "No medical advice".
    return bool(known.name & found.name) and all(
        len(one.name) <= _SHORT_TITLE
        and one.name - other.name
        and not (one.name - other.name) & other.words
        for one, other in ((known, found), (found, known))
    )
