"""Does an audit come out the same when repeated, and does the stability signal foresee when not?"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from bot.calibration.scores import auc
from bot.judgement import Assessment
from bot.plural import counted
from bot.trials.archive import Archive
from bot.trials.comparison import answered
from bot.trials.examiner import Advance, Estimate, unwatched
from bot.trials.tables import decimal, table
from bot.trials.tasks import AuditTask
from bot.views.figures import percent, share
from bot.views.terminal import wrapped

SIGNALS = {
    "stability": "The stability score",
    "level_log_confidence": "Confidence in the level",
    "citation_entropy": "Doubt over the rule cited",
    "inverse_probability": "Chance of “either way”",
}
MIN_OF_EACH_KIND = 5  # cases that flip and cases that hold, before an AUC is worth reading


@dataclass(frozen=True, slots=True)
class Repeats:
    """The repeats at one temperature, each against its case's first audit."""

    temperature: float | None  # None where the server chooses
    audits: int
    unanswered: int
    flip_rate: float | None  # the level or the inverse check came out otherwise
    level_flip_rate: float | None
    clear_flip_rate: float | None  # the same, among cases that were clear the first time
    ai: float | None


@dataclass(frozen=True)
class StabilityResult:
    model: str
    first: Sequence[Assessment]
    again: dict[float | None, list[list[Assessment]]]  # by temperature, and then by case

    @property
    def repeats(self) -> list[Repeats]:
        rows = []
        for temperature, by_case in self.again.items():
            asked = [(a, b) for a, later in zip(self.first, by_case, strict=True) for b in later]
            pairs = [(a, b) for a, b in asked if answered(a) and answered(b)]
            rows.append(
                Repeats(
                    temperature,
                    audits=len(pairs),
                    unanswered=len(asked) - len(pairs),
                    flip_rate=_rate([_flipped(a, b) for a, b in pairs]),
                    level_flip_rate=_rate([a.level != b.level for a, b in pairs]),
                    clear_flip_rate=_rate([_flipped(a, b) for a, b in pairs if a.clear]),
                    ai=_rate([b.audit.inverse for _, b in pairs]),
                )
            )
        return rows

    @cached_property
    def scored(self) -> list[tuple[dict[str, float], bool]]:
        """For each case with a signal: its figures, higher for shakier, and whether it flipped."""
        scored = []
        for place, first in enumerate(self.first):
            later = [b for by_case in self.again.values() for b in by_case[place] if answered(b)]
            if later and first.audit.pds and first.stability is not None:
                figures = asdict(first.audit.pds) | {"stability": -first.stability}
                figures["level_log_confidence"] *= -1
                scored.append((figures, any(_flipped(first, each) for each in later)))
        return scored

    @property
    def cases_flipped(self) -> int:
        return sum(flipped for _, flipped in self.scored)

    @property
    def aucs(self) -> dict[str, float | None] | None:
        if min(self.cases_flipped, len(self.scored) - self.cases_flipped) < MIN_OF_EACH_KIND:
            return None
        flips = [flipped for _, flipped in self.scored]
        return {name: auc([each[name] for each, _ in self.scored], flips) for name in SIGNALS}

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "cases": len(self.first),
            "takes_temperature": None not in self.again,
            "temperatures": [asdict(row) for row in self.repeats],
            "cases_with_signal": len(self.scored),
            "cases_flipped": self.cases_flipped,
            "auc": self.aucs,
        }

    def lines(self) -> Iterator[str]:
        yield wrapped(f"{counted(len(self.first), 'case')}, audited repeatedly by {self.model}.")
        if None in self.again:
            yield wrapped(
                "The temperature cannot be varied: the server refuses one, or model.extra_body "
                "fixes it. Only one set of repeats was made."
            )
        yield "A repeat flips if its level or its “either way” differs from the first audit's."
        yield ""
        yield from table(
            ("Temperature", "Repeats", "Flipped", "In level", "If first clear", "Either way"),
            [
                (
                    "fixed" if r.temperature is None else f"{r.temperature:g}",
                    r.audits,
                    *map(percent, (r.flip_rate, r.level_flip_rate, r.clear_flip_rate, r.ai)),
                )
                for r in self.repeats
            ],
        )
        if unanswered := sum(row.unanswered for row in self.repeats):
            yield f"  Left out for lack of a usable answer: {counted(unanswered, 'repeat')}."
        yield ""
        yield from self._prediction_lines()

    def _prediction_lines(self) -> Iterator[str]:
        if not self.scored:
            yield "No audit came with log-probabilities, so there is no stability signal to test."
            return
        flipped = f"{self.cases_flipped} of {counted(len(self.scored), 'case')} ever flipped."
        if (aucs := self.aucs) is None:
            yield wrapped(
                f"{flipped} Telling whether the first audit foresees that takes "
                f"{MIN_OF_EACH_KIND} that flip and {MIN_OF_EACH_KIND} that do not."
            )
            return
        yield wrapped(f"{flipped} How well the first audit foresaw which (0.5 is chance, 1 best):")
        yield from table(("", "AUC"), [(SIGNALS[name], decimal(aucs[name])) for name in aucs])


class StabilityStudy:
    def __init__(
        self, archive: Archive, cases: int, temperatures: Sequence[float], repeats: int
    ) -> None:
        self._examiner = archive.examiner()
        self._first = [AuditTask(past.brief) for past in archive.recent(cases)]
        self._temperatures = sorted(set(temperatures))
        self._repeats = repeats
        self.steps = len(self._first) * (1 + len(self._temperatures) * repeats)

    @cached_property
    def estimate(self) -> Estimate:
        return self._examiner.estimate(self._first + self._again(self._possible_temperatures()))

    def run(self, advance: Advance = unwatched) -> StabilityResult:
        first = self._examiner.run(self._first, advance)
        temperatures = self._possible_temperatures()
        tasks = self._again(temperatures)
        advance(self.steps - len(first) - len(tasks))
        made = iter(self._examiner.run(tasks, advance))
        again = {
            temperature: [[next(made) for _ in range(self._repeats)] for _ in first]
            for temperature in temperatures
        }
        return StabilityResult(self._examiner.name, first, again)

    def _possible_temperatures(self) -> list[float | None]:
        """Read from the first audits' stored replies, since a resumed run does not ask again."""
        examiner = self._examiner
        replies = (examiner.paid_reply(r) for task in self._first for r in task.requests(examiner))
        refused = any(reply and reply.temperature_refused for reply in replies)
        fixed = refused or "temperature" in examiner.model.extra_body
        return [None] if fixed else [*self._temperatures]

    def _again(self, temperatures: Sequence[float | None]) -> list[AuditTask]:
        return [
            AuditTask(task.brief, temperature=temperature or 0, sample=sample)
            for temperature in temperatures
            for task in self._first
            for sample in range(1, self._repeats + 1)
        ]


def _flipped(first: Assessment, later: Assessment) -> bool:
    return (first.level, first.audit.inverse) != (later.level, later.audit.inverse)


def _rate(events: Sequence[bool]) -> float | None:
    return share(sum(events), len(events))
