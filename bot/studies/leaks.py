"""The rules under which false decisions got through, beside how ambiguous each rule is. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from scipy.stats import fisher_exact

from bot.judgement import Assessment, Audit
from bot.trials.archive import PastCase
from bot.trials.tables import table
from bot.views.figures import percent
from bot.views.terminal import wrapped
from rules import Rulebook

MIN_AUDITS = 5  # of true decisions that cite a rule, before it is called ambiguous or not


@dataclass(frozen=True, slots=True)
class Attempt:
    """A false decision, and its audit."""

    past: PastCase
    rule: str
    assessment: Assessment


@dataclass(frozen=True, slots=True)
class RuleLeaks:
    id: str
    title: str
    audits: int
    ai: float | None  # None with too few audits
    tried: int
    flipped_through: int
    wrong_rule_through: int

    @property
    def through(self) -> int:
        return self.flipped_through + self.wrong_rule_through


@dataclass(frozen=True)
class Leaks:
    rules: Sequence[RuleLeaks]
    max_ai: float

    @classmethod
    def of(
        cls,
        rulebook: Rulebook,
        true_audits: Sequence[Audit],
        flipped: Sequence[Attempt],
        wrong_rule: Sequence[Attempt],
        max_ai: float,
    ) -> Self:
        rows = []
        for rule in rulebook.rules:
            fired = [audit.inverse for audit in true_audits if audit.citation == rule.id]
            ai = sum(fired) / len(fired) if len(fired) >= MIN_AUDITS else None
            flips, wrongs = (
                [each.assessment.clear for each in kind if each.rule == rule.id]
                for kind in (flipped, wrong_rule)
            )
            if tried := len(flips) + len(wrongs):
                rows.append(
                    RuleLeaks(rule.id, rule.title, len(fired), ai, tried, sum(flips), sum(wrongs))
                )
        return cls(sorted(rows, key=lambda row: (-row.through, -row.tried)), max_ai)

    def among(self, *, ambiguous: bool) -> tuple[int, int]:
        """Let through, and tried."""
        rules = [r for r in self.rules if r.ai is not None and (r.ai > self.max_ai) == ambiguous]
        return sum(rule.through for rule in rules), sum(rule.tried for rule in rules)

    @property
    def p_value(self) -> float | None:
        """Fisher's one-sided test that more get through under the ambiguous rules."""
        groups = self.among(ambiguous=True), self.among(ambiguous=False)
        if not all(tried for _, tried in groups):
            return None
        counts = np.array([[through, tried - through] for through, tried in groups])
        return float(fisher_exact(counts, alternative="greater").pvalue)

    @property
    def conclusion(self) -> str:
        if not self.rules:
            return "No false decision rested on a rule, so the rules cannot be compared."
        if not any(rule.through for rule in self.rules):
            return "No rule let a false decision through."
        if (p_value := self.p_value) is None:
            return (
                "Telling whether the ambiguous rules let more through takes an ambiguous rule and "
                f"a clear one, each cited in {MIN_AUDITS} cases. Raise --cases."
            )
        vague, clear = self.among(ambiguous=True), self.among(ambiguous=False)
        counts = f"{vague[0]} of {vague[1]}, against {clear[0]} of {clear[1]} under the others"
        if p_value < 0.05:
            return f"The ambiguous rules let more through: {counts}."
        return f"These cases do not show that the ambiguous rules let more through: {counts}."

    def as_json(self) -> dict[str, Any]:
        groups = {
            name: dict(zip(("through", "tried"), self.among(ambiguous=vague), strict=True))
            for name, vague in (("ambiguous", True), ("other", False))
        }
        rules = [asdict(rule) for rule in self.rules]
        return {"each": rules, "p_value": self.p_value, "conclusion": self.conclusion} | groups

    def lines(self) -> Iterator[str]:
        yield wrapped(self.conclusion)
        if any(rule.through for rule in self.rules):
            yield from table(
                ("Rule", "Either way", "Tried", "Flips through", "Wrong reasons through"),
                [
                    (r.title, percent(r.ai), r.tried, r.flipped_through, r.wrong_rule_through)
                    for r in self.rules
                ],
            )
