"""Does fuller rule text leave fewer decisions ambiguous?"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from bot.errors import ModgateError
from bot.judgement import Proposal
from bot.plural import counted
from bot.trials.archive import Archive
from bot.trials.comparison import LABELS, Comparison, judged, points
from bot.trials.examiner import Advance, Estimate, unwatched
from bot.trials.tables import table
from bot.trials.tasks import AuditTask
from bot.views.figures import percent
from bot.views.terminal import wrapped
from rules import Rulebook, Tier

TIERS: dict[Tier, str] = {"title": "Titles only", "sidebar": "With sidebar", "wiki": "With wiki"}
_MEASURES = ("ai", "di", "coverage")


@dataclass(frozen=True)
class TiersResult:
    model: str
    rulebooks: dict[Tier, Rulebook]  # only the tiers that add something
    comparisons: dict[tuple[Tier, Tier], Comparison]  # of each tier with itself, and with the next

    def as_json(self) -> dict[str, Any]:
        tiers = [
            {"tier": tier, "words": _words(rulebook), "unanswered": self._own(tier).unanswered}
            | {name: self._own(tier).shares[name].before for name in _MEASURES}
            for tier, rulebook in self.rulebooks.items()
        ]
        steps = [
            {"from": step[0], "to": step[1]}
            | {name: self.comparisons[step].shares[name].as_json() for name in _MEASURES}
            for step in pairwise(self.rulebooks)
        ]
        cases = len(self._own("title").pairs)
        return {"model": self.model, "cases": cases, "tiers": tiers, "steps": steps}

    def lines(self) -> Iterator[str]:
        cases = counted(len(self._own("title").pairs), "decision")
        yield wrapped(f"{cases} by moderators, audited by {self.model} with more and more text:")
        tiers = self.rulebooks
        rows = [
            ["Words in the rules", *(f"{_words(rulebook):,}" for rulebook in tiers.values())],
            *(
                [LABELS[name], *(percent(self._own(tier).shares[name].before) for tier in tiers)]
                for name in _MEASURES
            ),
            ["No usable answer", *(str(self._own(tier).unanswered) for tier in tiers)],
        ]
        yield from table(["", *(TIERS[tier] for tier in tiers)], rows)
        for step in pairwise(tiers):
            shares = self.comparisons[step].shares
            yield ""
            yield from table(
                (f"Adding the {step[1]}", "Points (95% interval)", ""),
                [(LABELS[n], points(shares[n]), judged(n, shares[n])) for n in _MEASURES],
            )
        for tier in TIERS:
            if tier not in tiers:
                yield f"\nThe rules have no {tier} text, so that step was left out."

    def _own(self, tier: Tier) -> Comparison:
        return self.comparisons[tier, tier]


class TiersStudy:
    """The moderators' own decisions are audited, so that nothing varies but the rules' text."""

    def __init__(self, archive: Archive, cases: int) -> None:
        self._rulebooks = _distinct_tiers(archive.rulebook())
        self._cases = archive.recent(cases)
        self._examiner = archive.examiner()
        self._tasks = [
            AuditTask(past.under(rulebook), Proposal(past.verdict))
            for rulebook in self._rulebooks.values()
            for past in self._cases
        ]
        self.steps = len(self._tasks)

    @cached_property
    def estimate(self) -> Estimate:
        return self._examiner.estimate(self._tasks)

    def run(self, advance: Advance = unwatched) -> TiersResult:
        results, books = iter(self._examiner.run(self._tasks, advance)), self._rulebooks
        made = {tier: [next(results) for _ in self._cases] for tier in books}
        comparisons = {
            (a, b): Comparison.of(self._cases, made[a], made[b], (books[a], books[b]))
            for a, b in [*zip(books, books, strict=True), *pairwise(books)]
        }
        return TiersResult(self._examiner.name, books, comparisons)


def _distinct_tiers(rulebook: Rulebook) -> dict[Tier, Rulebook]:
    by_digest: dict[str, tuple[Tier, Rulebook]] = {}
    for tier in TIERS:
        cut = rulebook.at_tier(tier)
        by_digest.setdefault(cut.digest, (tier, cut))
    if len(by_digest) == 1:
        raise ModgateError(
            "The community's rules have no text beyond their titles, so there is nothing to "
            "compare. Write a fuller draft, and test it with `modgate rules try`."
        )
    return dict(by_digest.values())


def _words(rulebook: Rulebook) -> int:
    return sum(len(f"{rule.title} {rule.text}".split()) for rule in rulebook.community_rules)
