"""Page's CUSUM: the log-likelihood that a failure rate has lately gone from sound to bad."""

from dataclasses import dataclass, replace
from enum import StrEnum
from math import log

from bot.settings import GateSettings


class Sign(StrEnum):
    """What a detector watches for."""

    INDEFENSIBLE = "indefensible"
    AMBIGUOUS = "ambiguous"
    DISSENT_JUMP = "dissent_jump"
    DISSENT_DRIFT = "dissent_drift"
    JUMP_WITH_RELATED = "jump_with_related"
    DRIFT_WITH_RELATED = "drift_with_related"
    PROBES = "probes"


AUDIT_SIGNS = (Sign.INDEFENSIBLE, Sign.AMBIGUOUS)
# Dissent is watched with related cases and without, so that neither kind can hide the other.
SIGNS_WITH_RELATED = (Sign.JUMP_WITH_RELATED, Sign.DRIFT_WITH_RELATED)
DISSENT_SIGNS = (Sign.DISSENT_JUMP, Sign.DISSENT_DRIFT, *SIGNS_WITH_RELATED)

Levels = dict[Sign, float]


@dataclass(frozen=True, slots=True)
class Detector:
    """The constants of one CUSUM. Its running level is kept with the evidence that it watches."""

    sign: Sign
    rise: float
    fall: float
    alarm: float

    @classmethod
    def around(cls, sign: Sign, limit: float, sound: float, bad: float, alarm: float) -> "Detector":
        """Tells a rate of `sound` times the limit from one of `bad` times the limit."""
        before, after = sound * limit, min(bad * limit, (1 + limit) / 2)
        return cls(sign, log(after / before), log((1 - before) / (1 - after)), alarm)

    def observe(self, levels: Levels, failed: bool, *, revised: bool = False) -> bool:
        """Take in one case and say whether the alarm rings. A `revised` one was seen as a pass."""
        step = self.rise + revised * self.fall if failed else -self.fall
        level = levels.get(self.sign, 0.0) + step
        # The cap lets a shut cohort live down a bad spell, however long it was.
        levels[self.sign] = 0.0 if level < 0 else self.alarm if level > self.alarm else level
        return level >= self.alarm

    def is_calm(self, levels: Levels) -> bool:
        return levels.get(self.sign, 0.0) < self.alarm / 2


def detectors(settings: GateSettings) -> dict[Sign, Detector]:
    """A drift detector climbs at any rate past its limit; the jump detector is the fast one.

    docs/gate.md gives the delay and the false alarms at these alarm levels. Audits are many times
    more plentiful than blind cases or probes, so theirs can be higher.
    """
    jump = Detector.around(Sign.DISSENT_JUMP, settings.max_dissent, 0.6, 5, alarm=9.1)
    drift = Detector.around(Sign.DISSENT_DRIFT, settings.max_dissent, 0.7, 1.4, alarm=7)
    every = (
        Detector.around(Sign.INDEFENSIBLE, 1 - settings.min_di, 0.7, 1.4, alarm=12),
        Detector.around(Sign.AMBIGUOUS, settings.max_ai, 0.7, 1.4, alarm=12),
        *(jump, replace(jump, sign=Sign.JUMP_WITH_RELATED)),
        *(drift, replace(drift, sign=Sign.DRIFT_WITH_RELATED)),
        Detector.around(Sign.PROBES, settings.max_probe_failure, 0.7, 1.4, alarm=7),
    )
    return {detector.sign: detector for detector in every}
