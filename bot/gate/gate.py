"""The gate of one community, as a state machine fed with events in order."""

import hmac
from collections.abc import Callable
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from bot.gate.cohort import Change, Cohort, Permit
from bot.gate.criteria import Criteria
from bot.gate.detector import AUDIT_SIGNS, DISSENT_SIGNS, SIGNS_WITH_RELATED, Sign
from bot.gate.groups import Group, parts_of
from bot.gate.opening import earned_cells, open_proven
from bot.gate.shutting import Shutter
from bot.gate.standing import Standing, standings
from bot.gate.state import Probes, Records, State
from bot.items import Action
from bot.judgement import Cell, Relation
from bot.settings import GateSettings

_STATE = TypeAdapter(State)

# Moderators may review a day's actions at once, so a reversal can come many windows late.
REMEMBERED_WINDOWS = 15
# Places in the error budget go to rules in the order in which they reach this many cases.
# That favours busy ones, and does not depend on how their cases went.
CASES_FOR_A_PLACE = 25

_DISSENT = "Moderators who had not seen the bot's view have lately disagreed with it too often."
_ALARMS = {
    Sign.INDEFENSIBLE: "Too many of the bot's recent proposals did not follow from the rules.",
    Sign.AMBIGUOUS: "Too many recent cases could have gone either way under the rules.",
    Sign.PROBES: "In spot checks, the auditor has begun to accept the opposite decision as well.",
}


class Gate:
    """Each event returns the openings and shuttings that have not been told yet."""

    def __init__(self, settings: GateSettings, state: dict[str, Any] | None = None) -> None:
        """Load a `dump`. What fails stricter settings shuts at once; the next event tells."""
        self._settings = settings
        self._state = _STATE.validate_python(state) if state else State(settings)
        self._records = Records(self._state)
        self._criteria = Criteria(settings, self._records)
        self._shutter = Shutter(self._records, self._criteria)
        earlier, self._state.settings = self._state.settings, settings
        self.is_retuned = earlier != settings  # since the dump: it needs a `review`
        if earlier and self._criteria.is_stricter_than(earlier):
            self._shutter.shut_unproven("The settings now ask for more than the record shows.")

    def dump(self) -> dict[str, Any]:
        saved = self._records.save()
        state: dict[str, Any] = _STATE.dump_python(saved, mode="json", exclude_defaults=True)
        # In full, so that a later release with other defaults knows what the cells opened under.
        return state | {"settings": self._settings.model_dump(mode="json")}

    def void(self, reason: str, touches: Callable[[str, str], bool] | None = None) -> list[Change]:
        """Discard the evidence for each rule and kind of item that a change `touches`, or all."""
        self._shutter.void(touches or (lambda rule, kind: True), reason)
        if touches is None:
            self._state.probes = Probes()
            self._state.watch, self._state.audit_levels = {}, {}
        return self._tell()

    def suspend(self, reason: str) -> list[Change]:
        """Shut everything until fresh cases confirm the evidence, which stays."""
        self._shutter.suspend(reason)
        return self._tell()

    def record_audit(
        self, cell: Cell, *, defensible: bool, ambiguous: bool, clear: bool, at: datetime
    ) -> list[Change]:
        """The verified audit of one of the bot's own proposals, unless its text is a copy."""
        audits, state = self._records.audits_of(cell), self._state
        audits.indefensible.add(not defensible)
        audits.ambiguous.add(ambiguous)
        audits.clear += clear
        for sign, failed in zip(AUDIT_SIGNS, (not defensible, ambiguous), strict=True):
            rings = self._criteria.detectors[sign].observe(state.audit_levels, failed)
            # A band holds only clear decisions, so it outlasts the community gate.
            if rings and self._records.open and not self._settings.bands:
                self._shutter.suspend(_ALARMS[sign])
                self._records.drop_audits(self._records.audits)
                state.audit_levels, state.audits_since = {}, at.timestamp()
                break
        return self._tell()

    def record_verdict(
        self,
        cell: Cell,
        *,
        dissent: bool,
        proposed_at: datetime,
        at: datetime,
        fresh: bool = True,
        relation: Relation = Relation.INDEPENDENT,
    ) -> list[Change]:
        """A person's blind decision on a clear proposal. One audited again is not `fresh`."""
        if not self._counts(cell, relation, proposed_at):
            return self._tell()
        records, independent = self._records, relation is Relation.INDEPENDENT
        for record in records.holding(cell):
            record.with_related.add(dissent)
            if independent:
                record.dissent.add(dissent)
                record.fresh += fresh
        rule = records.of(parts_of(cell).rule)
        if rule.place is None and rule.dissent.total >= CASES_FOR_A_PLACE:
            rule.place = self._criteria.next_place(cell.action)
        for record in (rule, records.of(Group(cell.action))) if independent and fresh else ():
            record.pace.add(at.timestamp())
        self._watch_dissent(cell, relation, dissent, at, revised=False)
        if not dissent:
            open_proven(records, self._criteria, cell.action, (cell.rule,))
        return self._tell()

    def revise_verdict(
        self,
        cell: Cell,
        *,
        proposed_at: datetime,
        at: datetime,
        relation: Relation = Relation.INDEPENDENT,
    ) -> list[Change]:
        """The team turned against a proposal with which it had agreed."""
        if self._counts(cell, relation, proposed_at):
            for record in self._records.holding(cell):
                tallies = record.with_related, record.dissent
                for tally in tallies[: 1 + (relation is Relation.INDEPENDENT)]:
                    tally.failures = min(tally.total, tally.failures + 1)
            self._watch_dissent(cell, relation, True, at, revised=True)
        return self._tell()

    def withdraw_verdict(
        self, cell: Cell, *, dissent: bool, fresh: bool, relation: Relation, proposed_at: datetime
    ) -> None:
        """Take back a verdict that was no person's own. Call `prove_again` after the last."""
        if self._counts(cell, relation, proposed_at):
            for record in self._records.holding(cell):
                record.with_related.take_back(dissent)
                if relation is Relation.INDEPENDENT:
                    record.dissent.take_back(dissent)
                    record.fresh = max(0, record.fresh - fresh)

    def prove_again(self, reason: str) -> list[Change]:
        """Shut what the evidence, as it now stands, would not open."""
        self._shutter.shut_unproven(reason)
        return self._tell()

    def take_probe(self) -> bool:
        """Whether to probe this clear decision. Call it once for each, unless it is a copy."""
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
        return probes.levels.get(Sign.PROBES, 0.0) > one_failure and bool(self._records.open)

    def record_probe(self, *, failed: bool, at: datetime) -> list[Change]:
        probes = self._state.probes
        probes.tally.add(failed)
        rings = self._criteria.detectors[Sign.PROBES].observe(probes.levels, failed)
        if rings and self._records.open:
            self._state.probes = Probes()
            self._shutter.fail_all(_ALARMS[Sign.PROBES], at.timestamp())
        return self.review() if self._state.probes.awaited else self._tell()

    def record_action(self, cell: Cell, *, decision_id: int) -> list[Change]:
        """The bot acted on a decision."""
        actions, (_, window) = self._state.actions, self._settings.reversal_limit
        actions.append((decision_id, cell))
        del actions[: -REMEMBERED_WINDOWS * window]
        return self._tell()

    def record_reversal(self, *, decision_id: int, at: datetime) -> list[Change]:
        """A moderator undid one of the bot's actions. Telling it twice counts once."""
        state, remembered = self._state, dict(self._state.actions)
        if decision_id not in remembered or decision_id in state.reversed:
            return self._tell()
        state.reversed = sorted(remembered.keys() & {*state.reversed, decision_id})
        cell, (count, window) = remembered[decision_id], self._settings.reversal_limit
        reason = f"Moderators reversed {count} of the bot's actions within a run of {window}."
        for group in (parts_of(cell).rule, Group(cell.action)):
            if self._has_reversals(group):
                self._shutter.fail(group, reason, at.timestamp())
                return self._tell()
        if self._has_reversals(None):
            self._shutter.fail_all(reason, at.timestamp())
        return self._tell()

    def review(self) -> list[Change]:
        """Look at every cell with no new evidence, as after a change of the settings."""
        self._state.probes.awaited = False
        for action in Action:
            open_proven(self._records, self._criteria, action)
        return self._tell()

    def permit(self, cell: Cell) -> Permit:
        """Whether the bot may act on a clear decision in this cell."""
        records = self._records
        if band := records.open.get(cell):
            whose = "The record of cases like this" if band.rule else "The community's record"
            return Permit(True, Cohort(cell.action, band.rule), f"{whose} has earned it.")
        if reason := records.shut_reason(cell):
            return Permit(False, None, f"{reason} The bot is waiting for fresh evidence.")
        if records.acting(Group(cell.action)):
            return Permit(False, None, "Cases like this lack a good enough record of their own.")
        return Permit(False, None, "The bot has not yet earned the right to act on such cases.")

    def covered_at(self, max_dissent: float) -> set[Cell]:
        """The cells that today's evidence would open at a tolerance. Changes nothing."""
        if max_dissent == self._settings.max_dissent:
            return set(self._records.open)
        settings = self._settings.model_copy(update={"max_dissent": max_dissent})
        other = Gate(settings, self.dump())
        earned = (earned_cells(other._records, other._criteria, action) for action in Action)
        return set(other._records.open).union(*earned if other._criteria.trusts_auditor() else ())

    def is_blind(self, cell: Cell, item_id: str, secret: bytes) -> bool:
        """Whether the item is kept for moderators to decide unaided. Ask once and store it."""
        is_open, settings = cell in self._records.open, self._settings
        share = settings.blind_share_open if is_open else settings.blind_share_shut
        return int.from_bytes(hmac.digest(secret, item_id.encode(), "sha256")[:8]) < share * 2**64

    def withhold(
        self, cell: Cell, *, defensible: bool, ambiguous: bool, clear: bool, at: datetime
    ) -> None:
        """Take an audit out of the figures: one that an edit voided, or a blind one for display."""
        since = self._state.audits_since
        if since is None or at.timestamp() > since:
            audits = self._records.audits_of(cell)
            audits.indefensible.take_back(not defensible)
            audits.ambiguous.take_back(ambiguous)
            audits.clear = max(0, audits.clear - clear)

    def withhold_probe(self, *, failed: bool) -> None:
        """Likewise: that a blind audit was probed shows that it was clear."""
        self._state.probes.tally.take_back(failed)

    def standings(self, now: datetime) -> list[Standing]:
        """Each action across the community, then each rule's removals from the busiest down."""
        return standings(self._records, self._criteria, now.timestamp())

    def _counts(self, cell: Cell, relation: Relation, proposed_at: datetime) -> bool:
        is_copy = relation is Relation.COPY
        return not is_copy and self._records.is_since_shutting(cell, proposed_at.timestamp())

    def _watch_dissent(
        self, cell: Cell, relation: Relation, dissent: bool, at: datetime, *, revised: bool
    ) -> None:
        """Every case can hold an opening back. Only those that the bot may act on can shut."""
        records, holding = self._records, self._records.holding(cell)
        watches = {None: self._state.watch} | {r.group: r.watch for r in records.watching(cell)}
        for sign in DISSENT_SIGNS if relation is Relation.INDEPENDENT else SIGNS_WITH_RELATED:
            detector = self._criteria.detectors[sign]
            for record in holding:
                if dissent or record.levels.get(sign):
                    detector.observe(record.levels, dissent, revised=revised)
            if cell not in records.open:
                continue
            rung = [
                group
                for group, levels in watches.items()
                if detector.observe(levels, dissent, revised=revised)
            ]
            if rung:
                self._shutter.fail_culprit(cell, detector, rung, _DISSENT, at.timestamp())
                return

    def _has_reversals(self, group: Group | None) -> bool:
        """Whether too many fall within one window of the group's actions, or of all."""
        state, (count, window) = self._state, self._settings.reversal_limit
        own = [id_ for id_, cell in state.actions if group is None or group.holds(cell)]
        places = [place for place, id_ in enumerate(own) if id_ in state.reversed]
        pairs = zip(places, places[count - 1 :], strict=False)
        return any(last - first < window for first, last in pairs)

    def _tell(self) -> list[Change]:
        changes, self._state.untold = self._state.untold, []
        return changes
