"""The gate of one community, as a state machine fed with events in order."""

import hmac
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from bot.gate.cohort import Change, Permit
from bot.gate.cohorts import Cohorts
from bot.gate.criteria import Criteria
from bot.gate.detector import AUDIT_SIGNS, DISSENT_SIGNS, Sign
from bot.gate.standing import Standing, standing_of
from bot.gate.state import Probes, Record, State
from bot.judgement import CohortKey
from bot.settings import GateSettings

_STATE = TypeAdapter(State)

# Moderators may review a day's actions at once, so a reversal can come many windows late.
REMEMBERED_WINDOWS = 15

_DISSENT = "Moderators who had not seen the bot's view have lately disagreed with it too often."
_ALARMS = {
    Sign.INDEFENSIBLE: "Too many of the bot's recent proposals did not follow from the rules.",
    Sign.AMBIGUOUS: "Too many recent cases could have gone either way under the rules.",
    Sign.DISSENT_JUMP: _DISSENT,
    Sign.DISSENT_DRIFT: _DISSENT,
    Sign.PROBES: "In spot checks, the auditor has begun to accept the opposite decision as well.",
}


class Gate:
    """Each event returns the openings and shuttings that have not been told yet."""

    def __init__(self, settings: GateSettings, state: dict[str, Any] | None = None) -> None:
        """Load a `dump`. What fails stricter settings shuts at once; the next event tells."""
        self._settings = settings
        self._criteria = Criteria(settings)
        self._state = _STATE.validate_python(state) if state else State(settings)
        self._cohorts = Cohorts(self._state, self._criteria)
        if self._criteria.is_stricter_than(self._state.settings):
            self._cohorts.shut_unproven("The settings now ask for more than the record shows.")
        self.is_retuned = self._state.settings != settings  # since the dump: it needs a `review`
        self._state.settings = settings

    def dump(self) -> dict[str, Any]:
        state: dict[str, Any] = _STATE.dump_python(self._state, mode="json")
        return state

    @property
    def basis(self) -> str | None:
        """The rulebook, model, prompt and calibration to which the evidence belongs."""
        return self._state.basis

    def rebase(self, basis: str, *, reason: str, at: datetime) -> list[Change]:
        """Shut everything and discard the evidence, unless the basis is the same."""
        state = self._state
        if basis != state.basis:
            state.rebased_at = None if state.basis is None else at.timestamp()
            state.basis, state.probes = basis, Probes()
            self._cohorts.discard_all(reason)
        return self._tell()

    def record_audit(
        self, key: CohortKey, *, defensible: bool, ambiguous: bool, clear: bool, at: datetime
    ) -> list[Change]:
        """The verified audit of one of the bot's own proposals."""
        cohorts = self._cohorts
        record = cohorts.of(key)
        removals, approvals = cohorts.wide.values()
        for evidence in (record.evidence, removals.evidence, approvals.evidence):
            evidence.indefensible.add(not defensible)
            evidence.ambiguous.add(ambiguous)
            evidence.clear += clear
        cohorts.give_place(record)
        pooled = (removals.open or approvals.open) and not record.barred
        for sign, failed in zip(AUDIT_SIGNS, (not defensible, ambiguous), strict=True):
            detector = self._criteria.detectors[sign]
            if detector.observe(record.evidence.levels, failed) and record.open:
                cohorts.shut_rule(record, _ALARMS[sign], at.timestamp())
                return self._tell()
            if pooled and detector.observe(self._state.levels, failed):
                watched = [r for r in cohorts.narrow.values() if not r.barred]
                cohorts.shut_culprit(watched, detector, _ALARMS[sign], at.timestamp())
                return self._tell()
        cohorts.open_proven((record,))
        return self._tell()

    def record_verdict(
        self, key: CohortKey, *, dissent: bool, live: bool, proposed_at: datetime, at: datetime
    ) -> list[Change]:
        """A moderator's blind decision on a clear proposal. History is not `live`."""
        time = at.timestamp()
        records = self._counting(key, live, proposed_at)
        for record in records:
            record.evidence.dissent.add(dissent)
            if live:
                record.evidence.live += 1
                record.pace.add(time)
        if records and not records[0].cohort.is_community:
            self._watch_dissent(records[0], dissent, time, revised=False)
            self._cohorts.open_proven(records[:1])
        return self._tell()

    def revise_verdict(
        self, key: CohortKey, *, live: bool, proposed_at: datetime, at: datetime
    ) -> list[Change]:
        """The team turned against a proposal with which it had agreed."""
        records = self._counting(key, live, proposed_at)
        for record in records:
            tally = record.evidence.dissent
            tally.failures = min(tally.total, tally.failures + 1)
        if records and not records[0].cohort.is_community:
            self._watch_dissent(records[0], True, at.timestamp(), revised=True)
        return self._tell()

    def take_probe(self) -> bool:
        """Whether to probe this clear decision. Call it once for each."""
        probes, settings = self._state.probes, self._settings
        probes.offered += 1
        later = probes.offered - settings.first_probes
        if later <= 0 or later % settings.probe_every == 0:
            return True
        if probes.awaited:
            too_few = probes.tally.total < settings.first_probes
            return too_few or probes.tally.is_within(settings.max_probe_failure)
        # While the bot acts, more than one recent failure is followed up at once.
        one_failure = self._criteria.detectors[Sign.PROBES].rise
        return probes.levels.get(Sign.PROBES, 0.0) > one_failure and self._is_acting()

    def record_probe(self, *, failed: bool, at: datetime) -> list[Change]:
        probes = self._state.probes
        probes.tally.add(failed)
        probes.awaited = False
        rings = self._criteria.detectors[Sign.PROBES].observe(probes.levels, failed)
        if rings and self._is_acting():
            self._state.probes = Probes()
            self._cohorts.shut_all(_ALARMS[Sign.PROBES], at.timestamp())
            return self._tell()
        return self.review(at=at)

    def record_action(self, key: CohortKey, *, decision_id: int, at: datetime) -> list[Change]:
        """The bot acted on a decision."""
        state = self._state
        state.actions.append((decision_id, state.records.index(self._cohorts.of(key))))
        del state.actions[: -REMEMBERED_WINDOWS * self._settings.reversal_window]
        return self._tell()

    def record_reversal(self, key: CohortKey, *, decision_id: int, at: datetime) -> list[Change]:
        """A moderator undid one of the bot's actions. Telling it twice counts once."""
        state, cohorts = self._state, self._cohorts
        remembered = {decision for decision, _ in state.actions}
        if decision_id not in remembered or decision_id in state.reversed:
            return self._tell()
        state.reversed = sorted(remembered & {*state.reversed, decision_id})
        record, time = cohorts.of(key), at.timestamp()
        reason = (
            f"Moderators reversed {self._settings.max_reversals} of the bot's actions "
            f"within a run of {self._settings.reversal_window}."
        )
        if cohorts.has_reversals(cohorts.rule_of(record)):
            cohorts.shut_rule(record, reason, time)
        elif cohorts.wide[key.action].open:
            if cohorts.has_reversals(cohorts.within(key.action)):
                cohorts.shut_action(key.action, reason, time)
            elif cohorts.has_reversals(state.records):
                cohorts.shut_all(reason, time)
        return self._tell()

    def review(self, *, at: datetime) -> list[Change]:
        """Look at every cohort with no new evidence, as after a change of the settings."""
        self._cohorts.open_proven(self._cohorts.narrow.values())
        return self._tell()

    def permit(self, key: CohortKey) -> Permit:
        """Whether the bot may act on a clear decision of this narrow cohort."""
        record, wide = self._cohorts.narrow.get(key), self._cohorts.wide[key.action]
        if record and record.open:
            if wide.open:
                return Permit(True, wide.cohort, "The community's record has earned it.")
            return Permit(True, record.cohort, "The record of cases like this has earned it.")
        if reason := (record and record.shut_reason) or wide.shut_reason:
            return Permit(False, None, f"{reason} The bot is waiting for fresh evidence.")
        if wide.open:
            return Permit(False, None, "Cases like this lack a good enough record of their own.")
        return Permit(False, None, "The bot has not yet earned the right to act on such cases.")

    def is_blind(self, key: CohortKey, item_id: str, secret: bytes) -> bool:
        """Whether the item is kept for moderators to decide unaided. Ask once and store it."""
        record, settings = self._cohorts.narrow.get(key), self._settings
        share = settings.blind_share_open if record and record.open else settings.blind_share_shut
        return int.from_bytes(hmac.digest(secret, item_id.encode(), "sha256")[:8]) < share * 2**64

    def withhold(
        self, key: CohortKey, *, defensible: bool, ambiguous: bool, clear: bool, at: datetime
    ) -> None:
        """Take an audit out of the figures: one that an edit voided, or a blind one for display."""
        for record in (self._cohorts.of(key), *self._cohorts.wide.values()):
            evidence = record.evidence
            if record.is_fresh(at.timestamp()):
                evidence.indefensible.take_back(not defensible)
                evidence.ambiguous.take_back(ambiguous)
                evidence.clear = max(0, evidence.clear - clear)

    def withhold_probe(self, *, failed: bool) -> None:
        """Likewise: that a blind audit was probed shows that it was clear."""
        self._state.probes.tally.take_back(failed)

    def standings(self, now: datetime) -> list[Standing]:
        """The two community cohorts, then the narrow ones from the busiest down."""
        cohorts = self._cohorts
        narrow = sorted(cohorts.narrow.values(), key=lambda r: -r.evidence.ambiguous.total)
        return [
            standing_of(record, cohorts, self._criteria, self._state.probes, now.timestamp())
            for record in (*cohorts.wide.values(), *narrow)
            # A cohort that an earlier version left empty is only noise.
            if record.cohort.is_community or record.evidence.ambiguous.total or record.shut_reason
        ]

    def _counting(self, key: CohortKey, live: bool, proposed_at: datetime) -> list[Record]:
        """The narrow and the community record, where this proposal is evidence for them."""
        proposed, rebased = proposed_at.timestamp(), self._state.rebased_at
        if live and rebased is not None and proposed < rebased:
            return []
        records = (self._cohorts.of(key), self._cohorts.wide[key.action])
        return [record for record in records if record.is_fresh(proposed)]

    def _watch_dissent(self, record: Record, dissent: bool, time: float, *, revised: bool) -> None:
        """Watch the cohort and, while the bot acts on it, its action and both actions together."""
        cohorts, action = self._cohorts, record.cohort.action
        for sign in DISSENT_SIGNS:
            detector = self._criteria.detectors[sign]
            in_rule = detector.observe(record.evidence.levels, dissent, revised=revised)
            if not record.open:
                continue
            in_action = detector.observe(
                cohorts.wide[action].evidence.levels, dissent, revised=revised
            )
            in_all = detector.observe(self._state.levels, dissent, revised=revised)
            if in_rule or in_action or in_all:
                among = cohorts.within(action) if in_action else cohorts.narrow.values()
                watched = [r for r in among if r.open] if in_action or in_all else [record]
                cohorts.shut_culprit(watched, detector, _DISSENT, time)
                return

    def _is_acting(self) -> bool:
        return any(record.open for record in self._state.records)

    def _tell(self) -> list[Change]:
        changes, self._state.untold = self._state.untold, []
        return changes
