"""What a cohort must show to open."""

from bot.gate.bounds import budget_share, proves_below
from bot.gate.detector import Sign, detectors
from bot.gate.state import Evidence, Probes, Record, Tally
from bot.settings import GateSettings

# In an open community, a narrow cohort's own evidence need only favour it two to one.
JOINING_ERROR = 0.5


class Criteria:
    """The settings, as tests on evidence."""

    def __init__(self, settings: GateSettings) -> None:
        self.settings = settings
        self.error = 1 - settings.confidence
        self.detectors = detectors(settings)

    def limits(self, evidence: Evidence) -> tuple[tuple[Tally, float], ...]:
        """Each tally with its highest permitted failure rate: dissent, ambiguous, indefensible."""
        return (
            (evidence.dissent, self.settings.max_dissent),
            (evidence.ambiguous, self.settings.max_ai),
            (evidence.indefensible, 1 - self.settings.min_di),
        )

    def error_of(self, place: int | None) -> float:
        """The error that a narrow cohort in this place may spend; None is the community."""
        return self.error if place is None else self.error * budget_share(place)

    def is_proven(self, record: Record) -> bool:
        """Whether its bounds all pass. All must, so they need not split the error between them."""
        if record.evidence.live < self.settings.min_live_blind:
            return False
        if record.place is None and not record.cohort.is_community:
            return False
        return self._passes(record.evidence, self.error_of(record.place))

    def may_join(self, record: Record) -> bool:
        """Whether an open community covers this narrow cohort, which could be hiding in it."""
        evidence = record.evidence
        return (
            not record.barred
            and evidence.dissent.total >= self.settings.min_own_blind
            and self._passes(evidence, JOINING_ERROR)
        )

    def _passes(self, evidence: Evidence, error: float) -> bool:
        for tally, limit in self.limits(evidence):
            if not proves_below(tally.failures, tally.total, limit, error):
                return False
        return self.is_calm(evidence)

    def is_calm(self, evidence: Evidence) -> bool:
        """A long good average must not open a cohort in the middle of a bad spell."""
        return all(self.detectors[sign].is_calm(evidence.levels) for sign in evidence.levels)

    def trusts_auditor(self, probes: Probes) -> bool:
        tally, limit = probes.tally, self.settings.max_probe_failure
        is_calm = self.detectors[Sign.PROBES].is_calm(probes.levels)
        return is_calm and proves_below(tally.failures, tally.total, limit, self.error)

    def is_stricter_than(self, old: GateSettings) -> bool:
        new = self.settings
        return (
            new.min_di > old.min_di
            or new.max_ai < old.max_ai
            or new.max_dissent < old.max_dissent
            or new.max_probe_failure < old.max_probe_failure
            or new.confidence > old.confidence
            or new.min_live_blind > old.min_live_blind
            or new.min_own_blind > old.min_own_blind
        )
