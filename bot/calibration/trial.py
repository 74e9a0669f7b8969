"""Fit on the older cases, and score on the newest, which the fit never saw."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from sqlmodel import col, or_

from bot.audit.stability import DEFAULT_CALIBRATION, Calibration
from bot.calibration.fit import fit
from bot.calibration.result import CalibrationResult, Curve
from bot.calibration.scores import Scores
from bot.errors import ModgateError
from bot.items import Action
from bot.judgement import Pds
from bot.store import Store
from bot.store.tables import Case, ModelCalibration
from bot.trials.archive import Archive
from bot.trials.examiner import Advance, Estimate, unwatched
from bot.trials.tasks import AuditTask

HELD_OUT_SHARE = 0.3
MIN_CASES = 100
MIN_OF_EACH_OUTCOME = {"older": 10, "newest": 5}
_FIRST_LOOK = 8  # audits made before paying for the rest, to see that there is a signal

# A verdict given with the bot's trace in sight may only echo it.
_INDEPENDENT = or_(col(Case.blind).is_not(False), col(Case.review).is_not(None))


def is_upheld(case: Case, proposed: Action) -> bool:
    """A review outranks the log, and "either" means that both actions are fine."""
    return (case.review or case.verdict) in (proposed, "either")


class CalibrationTrial:
    def __init__(self, archive: Archive, cases: int) -> None:
        self._cases = archive.recent(cases, _INDEPENDENT)
        self._examiner = archive.examiner()
        self._tasks = [AuditTask(past.brief) for past in self._cases]
        self.steps = len(self._tasks)
        if self.steps < MIN_CASES:
            raise _too_little(
                f"it takes {MIN_CASES} cases that moderators decided blind or reviewed, "
                f"and has {self.steps}"
            )

    @cached_property
    def estimate(self) -> Estimate:
        return self._examiner.estimate(self._tasks)

    def run(self, advance: Advance = unwatched) -> CalibrationResult:
        examiner = self._examiner
        made = examiner.run(self._tasks[:_FIRST_LOOK], advance)
        if not any(each.audit.pds for each in made) and not all(a.audit.failure for a in made):
            raise ModgateError(
                f"{examiner.name} gives no log-probabilities, so there is no stability signal to "
                "calibrate. The gate's other conditions still apply. See `modgate check`."
            )
        made += examiner.run(self._tasks[_FIRST_LOOK:], advance)
        # An unsupported proposal is never acted on, and the model may be rightly sure that it is.
        labelled = [
            (each.audit.pds, is_upheld(past.case, each.proposal.action))
            for past, each in zip(self._cases, made, strict=True)
            if each.audit.pds and each.level < 3
        ]
        older, newest = _split(labelled)
        curves = {"fitted": fit(*zip(*older, strict=True)), "default": DEFAULT_CALIBRATION}
        if examiner.calibration.fitted:
            curves["saved"] = examiner.calibration
        return CalibrationResult(
            examiner.name,
            fitted_on=len(older),
            held_out=len(newest),
            left_out=len(made) - len(labelled),
            min_stability=examiner.min_stability,
            curves={
                name: _scored(curve, newest, examiner.min_stability)
                for name, curve in curves.items()
            },
        )


def save_calibration(store: Store, model: str, calibration: Calibration, now: datetime) -> None:
    """The bot finds it on its next step, and shuts the gate of every community."""
    document = calibration.model_dump(mode="json")
    with store.write() as session:
        session.add(ModelCalibration(model=model, at=now, calibration=document))


Labelled = Sequence[tuple[Pds, bool]]


def _split(labelled: Labelled) -> tuple[Labelled, Labelled]:
    if len(labelled) < MIN_CASES:
        raise _too_little(
            f"it takes {MIN_CASES} supported proposals with log-probabilities, "
            f"and has {len(labelled)}"
        )
    cut = len(labelled) - round(HELD_OUT_SHARE * len(labelled))
    parts = labelled[:cut], labelled[cut:]
    for part, (name, least) in zip(parts, MIN_OF_EACH_OUTCOME.items(), strict=True):
        agreed = sum(upheld for _, upheld in part)
        if min(agreed, len(part) - agreed) < least:
            raise _too_little(
                f"moderators agreed with {agreed} of the {name} {len(part)} proposals, "
                f"and it takes {least} each way"
            )
    return parts


def _scored(calibration: Calibration, cases: Labelled, min_stability: float) -> Curve:
    chances = [calibration.stability(pds) for pds, _ in cases]
    upheld = [outcome for _, outcome in cases]
    passing = [
        each for chance, each in zip(chances, upheld, strict=True) if chance >= min_stability
    ]
    return Curve(calibration, Scores.of(chances, upheld), len(passing), sum(passing))


def _too_little(reason: str) -> ModgateError:
    return ModgateError(
        f"There is too little data to calibrate: {reason}. Nothing was fitted. "
        "Raise --cases, review cases in the console, or try again later."
    )
