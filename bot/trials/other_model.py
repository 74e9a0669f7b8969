"""Another model, tried on past decisions beside today's."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import SecretStr, ValidationError

from bot.errors import ModgateError
from bot.judgement import PRECEDENT_AUDITOR, Assessment
from bot.plural import counted
from bot.settings import ModelSettings
from bot.trials.archive import Archive
from bot.trials.comparison import Comparison, answered
from bot.trials.examiner import Advance, Estimate, unwatched
from bot.trials.tasks import AuditTask
from bot.views.terminal import wrapped

_PRICES = {"input_price", "cached_price", "output_price"}
_OF_THE_SERVER = {"api_key", "extra_body", "reasoning_effort", "requests_per_minute"}


def other_model(
    today: ModelSettings, name: str, base_url: str | None = None, key: str | None = None
) -> ModelSettings:
    """Today's settings with another name. Today's key never goes to another server."""
    if not name.strip() or name == today.name:
        raise ModgateError(f"--model must name a model other than today's, {today.name or 'none'}.")
    elsewhere = base_url is not None and base_url.rstrip("/") != today.base_url
    values = today.model_dump(exclude=_PRICES | _OF_THE_SERVER if elsewhere else _PRICES)
    values |= {"name": name, "base_url": base_url or today.base_url}
    try:
        return ModelSettings(**values | ({"api_key": SecretStr(key)} if key else {}))
    except ValidationError:
        raise ModgateError("--base-url must start with http:// or https://.") from None


@dataclass(frozen=True)
class ModelResult:
    today: str
    trial: str
    comparison: Comparison
    probes: tuple[
        Assessment, ...
    ]  # the trial model's audits of the opposite of its clear decisions
    max_probe_failure: float

    @property
    def probes_failed(self) -> int:
        return sum(each.audit.is_sure for each in self.probes)

    def as_json(self) -> dict[str, Any]:
        probes = {"total": len(self.probes), "failed": self.probes_failed}
        return {"today": self.today, "model": self.trial, "probes": probes} | (
            self.comparison.as_json()
        )

    def lines(self) -> Iterator[str]:
        cases = counted(len(self.comparison.pairs), "past decision")
        yield wrapped(f"{cases}, audited by {self.today} (today) and {self.trial} (trial):")
        yield from self.comparison.figure_lines("Today", "Trial")
        if self.today == PRECEDENT_AUDITOR:
            yield "  No model is set, so today's figures are estimates from precedent."
        failed, total = self.probes_failed, len(self.probes)
        if total:
            too_many = failed >= self.max_probe_failure * total
            yield wrapped(
                f"Spot check: {self.trial} was just as sure of the opposite on {failed} of its "
                f"{counted(total, 'clear decision')}."
                + too_many
                * " It agrees too readily: its figures mean little, and no gate opens.",
                "  ",
            )
        yield ""
        yield from self.comparison.case_lines("Today", "Trial")
        yield ""
        yield wrapped(
            f'Nothing was changed. To switch, set model.name = "{self.trial}". That shuts the '
            "gate until the model has earned it; audits kept in the live store are reused."
        )


class ModelTrial:
    def __init__(self, archive: Archive, model: ModelSettings, cases: int) -> None:
        self._settings = archive.settings
        self._cases = archive.recent(cases)
        self._today = archive.examiner()
        self._trial = archive.examiner(model)
        self._own = [AuditTask(past.brief) for past in self._cases]
        # These expose a model that agrees with anything. After a switch they also serve as the
        # gate's probes, and as the audits of moderators who disagreed.
        self._flipped = [AuditTask(past.brief, flipped=True) for past in self._cases]
        self.steps = 3 * len(self._cases)

    @cached_property
    def estimate(self) -> Estimate:
        return self._today.estimate(self._own) + self._trial.estimate(self._own + self._flipped)

    def run(self, advance: Advance = unwatched) -> ModelResult:
        after = self._trial.run(self._own, advance)  # first, as it is the likelier to be misnamed
        flipped = self._trial.run(self._flipped, advance)
        before = self._today.run(self._own, advance)
        rulebook = self._cases[0].brief.rulebook
        return ModelResult(
            self._today.name,
            self._trial.name,
            Comparison.of(self._cases, before, after, (rulebook, rulebook)),
            tuple(f for own, f in zip(after, flipped, strict=True) if own.clear and answered(f)),
            self._settings.gate.max_probe_failure,
        )
