"""The same cases under two sets of terms: what moved, and which cases changed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from bot.audit.words import DOUBT_WORDS
from bot.judgement import Assessment, Doubt
from bot.plural import counted
from bot.trials.archive import PastCase
from bot.trials.paired import PairedShare
from bot.trials.tables import table
from bot.views.figures import percent
from bot.views.terminal import DONE, wrapped
from rules import Rulebook

LABELS = {
    "ai": "Could go either way",
    "di": "Supported by the rules",
    "coverage": "Clear enough to automate",
    "agreement": "Same as the moderators",
}
_CASES_SHOWN = 10


def answered(assessment: Assessment) -> bool:
    return Doubt.NO_ANSWER not in assessment.doubts


@dataclass(frozen=True, slots=True)
class Reading:
    """An assessment, with the rules that it was made under."""

    assessment: Assessment
    rulebook: Rulebook

    @property
    def outcome(self) -> tuple[object, ...]:
        made = self.assessment
        return made.proposal.action, made.level < 3, made.audit.inverse, made.clear

    @property
    def rule_title(self) -> str | None:
        rule = self.rulebook.by_id.get(self.assessment.audit.citation)
        return rule.title if rule else None

    def __str__(self) -> str:
        made = self.assessment
        if not answered(made):
            return DOUBT_WORDS[Doubt.NO_ANSWER]
        doubts = [d for d in made.doubts if not (d is Doubt.BORDERLINE and made.audit.inverse)]
        rule = f" (“{self.rule_title}”)" if self.rule_title else ""
        state = f"but {DOUBT_WORDS[doubts[0]]}" if doubts else "clear"
        return f"{made.proposal.action}{rule}, {state}"

    def as_json(self) -> dict[str, Any]:
        made = self.assessment
        return {
            "proposed": made.proposal.action,
            "rule": made.audit.citation,
            "rule_title": self.rule_title,
            "level": made.level,
            "inverse": made.audit.inverse,
            "clear": made.clear,
            "summary": str(self),
            "reasoning": made.audit.failure or made.audit.reasoning,
        }


@dataclass(frozen=True, slots=True)
class Pair:
    past: PastCase
    before: Reading
    after: Reading

    def as_json(self) -> dict[str, Any]:
        sides = {"before": self.before.as_json(), "after": self.after.as_json()}
        return self.past.as_json() | sides


@dataclass(frozen=True)
class Comparison:
    pairs: tuple[Pair, ...]

    @classmethod
    def of(
        cls,
        cases: Sequence[PastCase],
        before: Sequence[Assessment],
        after: Sequence[Assessment],
        rulebooks: tuple[Rulebook, Rulebook],
    ) -> Self:
        return cls(
            tuple(
                Pair(past, Reading(first, rulebooks[0]), Reading(second, rulebooks[1]))
                for past, first, second in zip(cases, before, after, strict=True)
            )
        )

    @property
    def ai(self) -> PairedShare:
        """Over cases answered both times: a model that fails has not made a rule clearer."""
        return PairedShare.of(
            (a.audit.inverse, b.audit.inverse) for a, b in self._made if answered(a) and answered(b)
        )

    @property
    def di(self) -> PairedShare:
        return PairedShare.of((a.level < 3, b.level < 3) for a, b in self._made)

    @property
    def coverage(self) -> PairedShare:
        """The share of clear decisions: what the bot could take on with every cohort open."""
        return PairedShare.of((a.clear, b.clear) for a, b in self._made)

    @property
    def agreement(self) -> PairedShare:
        return PairedShare.of(
            (a.proposal.action is pair.past.verdict, b.proposal.action is pair.past.verdict)
            for pair, (a, b) in zip(self.pairs, self._made, strict=True)
        )

    @property
    def shares(self) -> dict[str, PairedShare]:
        return {name: getattr(self, name) for name in LABELS}

    @property
    def unanswered(self) -> int:
        return len(self.pairs) - self.ai.cases

    @property
    def changed(self) -> list[Pair]:
        """Newest first, after those where the bot would now be sure and the team disagreed."""
        changed = [p for p in reversed(self.pairs) if p.before.outcome != p.after.outcome]
        return sorted(changed, key=lambda pair: not _against_team(pair.after, pair.past))

    @property
    def clear_against_team(self) -> tuple[int, int]:
        """Before and after: clear decisions where moderators did the opposite."""
        return (
            sum(_against_team(pair.before, pair.past) for pair in self.pairs),
            sum(_against_team(pair.after, pair.past) for pair in self.pairs),
        )

    def citing(self, rule_ids: Collection[str]) -> "Comparison":
        """On either side, so that the choice of cases favours neither."""
        return Comparison(
            tuple(
                pair
                for pair, made in zip(self.pairs, self._made, strict=True)
                if any(each.audit.citation in rule_ids for each in made)
            )
        )

    def figures_json(self) -> dict[str, Any]:
        against = dict(zip(("before", "after"), self.clear_against_team, strict=True))
        counts = {"cases": len(self.pairs), "unanswered": self.unanswered}
        shares = {name: share.as_json() for name, share in self.shares.items()}
        return counts | shares | {"clear_against_team": against}

    def as_json(self) -> dict[str, Any]:
        return self.figures_json() | {"changed": [pair.as_json() for pair in self.changed]}

    def figure_lines(self, before: str, after: str) -> Iterator[str]:
        rows = [
            (LABELS[name], percent(s.before), percent(s.after), points(s), judged(name, s))
            for name, s in self.shares.items()
        ]
        yield from table(("", before, after, "Points (95% interval)", ""), rows)
        was, now = self.clear_against_team
        yield f"  Clear, yet the moderators did the opposite: {was} before, {now} after."
        if self.unanswered:
            yield wrapped(
                f"The model gave no usable answer on {counted(self.unanswered, 'case')}. Such a "
                "case counts as not supported, and is left out of the first row.",
                "  ",
            )

    def case_lines(self, before: str, after: str) -> Iterator[str]:
        changed = self.changed
        more = f" The first {_CASES_SHOWN} follow; --json lists all."
        yield f"{counted(len(changed), 'case')} changed.{more * (len(changed) > _CASES_SHOWN)}"
        width = max(len(before), len(after)) + 2
        for pair in changed[:_CASES_SHOWN]:
            yield ""
            yield wrapped(
                f"{pair.past.case.item_id}, {DONE[pair.past.verdict]} by moderators", "  "
            )
            yield wrapped(f"“{pair.past.excerpt}”", "    ")
            yield wrapped(str(pair.before), f"    {before + ':':<{width}}")
            yield wrapped(str(pair.after), f"    {after + ':':<{width}}")

    @property
    def _made(self) -> list[tuple[Assessment, Assessment]]:
        return [(pair.before.assessment, pair.after.assessment) for pair in self.pairs]


def points(share: PairedShare) -> str:
    low, high = share.interval
    return f"{share.change * 100:+.1f} ({low * 100:+.1f} to {high * 100:+.1f})"


def judged(name: str, share: PairedShare) -> str:
    """A change in one of LABELS, in a word or three."""
    if not share.direction:
        return "may be chance" if share.change else "no change"
    return "better" if (share.direction < 0) == (name == "ai") else "worse"


def _against_team(reading: Reading, past: PastCase) -> bool:
    return reading.assessment.clear and reading.assessment.proposal.action is not past.verdict
