"""How a community's cohorts open and shut together."""

from collections.abc import Iterable

from bot.gate.bounds import proves_below
from bot.gate.cohort import Change, Cohort
from bot.gate.criteria import Criteria
from bot.gate.detector import DISSENT_SIGNS, Detector
from bot.gate.state import Evidence, Record, State
from bot.items import Action
from bot.judgement import CohortKey

# Places in the error budget go to cohorts in the order in which they reach this many proposals.
# That favours busy ones, and does not depend on how their audits went.
PROPOSALS_FOR_A_PLACE = 25


class Cohorts:
    """The records of a state, and the moves between open and shut. Changes go to `state.untold`."""

    def __init__(self, state: State, criteria: Criteria) -> None:
        self._state = state
        self._criteria = criteria
        if not state.records:
            state.records = [Record(Cohort(action)) for action in (Action.REMOVE, Action.APPROVE)]
        self.wide = {r.cohort.action: r for r in state.records if r.cohort.is_community}
        self.narrow = {
            CohortKey(r.cohort.action, r.cohort.rule, bool(r.cohort.settled)): r
            for r in state.records
            if r.cohort.rule is not None
        }

    def of(self, key: CohortKey) -> Record:
        """The narrow cohort's record, which begins when it is first needed."""
        record = self.narrow.get(key)
        if record is None:
            record = Record(Cohort.of(key), shut_at=self.wide[key.action].shut_at)
            self.narrow[key] = record
            self._state.records.append(record)
        return record

    def within(self, action: Action) -> list[Record]:
        return [record for record in self.narrow.values() if record.cohort.action == action]

    def rule_of(self, record: Record) -> list[Record]:
        return [r for r in self.narrow.values() if r.cohort.shares_rule_with(record.cohort)]

    def next_place(self) -> int:
        return 1 + sum(record.place is not None for record in self.narrow.values())

    def give_place(self, record: Record) -> None:
        if record.place is None and record.evidence.ambiguous.total >= PROPOSALS_FOR_A_PLACE:
            record.place = self.next_place()

    def open_proven(self, narrow: Iterable[Record]) -> None:
        """Open the community cohorts, and those of `narrow`, that have earned it."""
        for wide in self.wide.values():
            if not wide.open and self._criteria.is_proven(wide):
                self._open_community(wide)
        for record in narrow:
            joins = self.wide[record.cohort.action].open
            if not record.open and self._qualifies(record, wide=joins):
                whose = "Its own record and the community's have" if joins else "Its own record has"
                self._open(record, f"{whose} earned it.")

    def _open_community(self, wide: Record) -> None:
        parts = [
            r for r in self.within(wide.cohort.action) if r.open or self._qualifies(r, wide=True)
        ]
        if parts and self._open(wide, "The community's record has earned it."):
            for record in parts:
                record.mark_open()

    def _qualifies(self, record: Record, *, wide: bool) -> bool:
        return (wide and self._criteria.may_join(record)) or self._criteria.is_proven(record)

    def _open(self, record: Record, why: str) -> bool:
        probes = self._state.probes
        probes.awaited = not self._criteria.trusts_auditor(probes)
        if probes.awaited:
            return False
        record.mark_open()
        dissent, ambiguous, indefensible = (t for t, _ in self._criteria.limits(record.evidence))
        reason = (
            f"{why} Moderators who had not seen the bot's view agreed with it in "
            f"{dissent.total - dissent.failures:,} of {dissent.total:,} clear cases. Of "
            f"{ambiguous.total:,} proposals, {indefensible.total - indefensible.failures:,} "
            f"followed from the rules and {ambiguous.failures:,} could have gone either way."
        )
        self._state.untold.append(Change(record.cohort, True, reason))
        return True

    def shut_unproven(self, reason: str) -> None:
        """Shut what would not open today. Nothing failed, so the evidence stays."""
        trusted = self._criteria.trusts_auditor(self._state.probes)
        was_open = [record for record in self._state.records if record.open]
        for action, wide in self.wide.items():
            wide.open = wide.open and trusted and self._criteria.is_proven(wide)
            for record in self.within(action):
                record.open = record.open and trusted and self._qualifies(record, wide=wide.open)
        self._tell_shut([record for record in was_open if not record.open], reason)

    def discard_all(self, reason: str) -> None:
        """Start again. A rule that failed stays barred: an unrelated edit must not clear it."""
        self._discard(self._state.records, reason)
        self._state.levels.clear()
        for record in self._state.records:
            record.place = None

    def shut_action(self, action: Action, reason: str, time: float) -> None:
        self._shut([self.wide[action], *self.within(action)], reason, time)

    def shut_rule(self, record: Record, reason: str, time: float) -> None:
        """Shut one failing rule, and its community cohort too if that rested on it."""
        failing = self.rule_of(record)
        for part in failing:
            part.barred = True
        wide = self.wide[record.cohort.action]
        rest = [
            r.evidence.dissent for r in self.within(wide.cohort.action) if r.open and not r.barred
        ]
        if wide.open and not proves_below(
            sum(tally.failures for tally in rest),
            sum(tally.total for tally in rest),
            self._criteria.settings.max_dissent,
            self._criteria.error,
        ):
            self.shut_action(wide.cohort.action, reason, time)
        else:
            self._shut(failing, reason, time)

    def shut_culprit(
        self, watched: list[Record], detector: Detector, reason: str, time: float
    ) -> None:
        """After an alarm over several cohorts, shut the narrowest part that explains it."""

        def level(record: Record) -> float:
            return record.evidence.levels.get(detector.sign, 0.0)

        def explains(part: list[Record]) -> bool:
            # One stray failure elsewhere is to be expected; more is not.
            return sum(map(level, watched)) - sum(map(level, part)) <= detector.rise + 1e-9

        worst = max(watched, key=level)
        action = worst.cohort.action
        if explains([r for r in watched if r.cohort.shares_rule_with(worst.cohort)]):
            self.shut_rule(worst, reason, time)
        elif detector.sign in DISSENT_SIGNS and explains(
            [r for r in watched if r.cohort.action == action]
        ):
            self.shut_action(action, reason, time)
        else:
            self.shut_all(reason, time)

    def shut_all(self, reason: str, time: float) -> None:
        """Shut each action that has anything open. The other keeps the evidence it is gathering."""
        for action, wide in self.wide.items():
            if wide.open or any(record.open for record in self.within(action)):
                self.shut_action(action, reason, time)

    def has_reversals(self, records: list[Record]) -> bool:
        """Whether too many reversals fall within one window of these cohorts' actions."""
        state, settings = self._state, self._criteria.settings
        own = [decision for decision, index in state.actions if state.records[index] in records]
        places = [place for place, decision in enumerate(own) if decision in state.reversed]
        return any(
            last - first < settings.reversal_window
            for first, last in zip(places, places[settings.max_reversals - 1 :], strict=False)
        )

    def _shut(self, records: list[Record], reason: str, time: float) -> None:
        # The wider detectors were fed by these cohorts, and must not blame the rest for it.
        self._state.levels.clear()
        self.wide[records[0].cohort.action].evidence.levels.clear()
        self._discard(records, reason)
        for record in records:
            record.shut_at = time

    def _discard(self, records: list[Record], reason: str) -> None:
        self._tell_shut([record for record in records if record.open], reason)
        for record in records:
            record.open = False
            record.evidence = Evidence()
        state = self._state
        state.actions = [entry for entry in state.actions if state.records[entry[1]] not in records]

    def _tell_shut(self, records: list[Record], reason: str) -> None:
        whole = {record.cohort.action for record in records if record.cohort.is_community}
        for record in records:
            record.shut_reason = reason
            if record.cohort.is_community or record.cohort.action not in whole:
                self._state.untold.append(Change(record.cohort, False, reason))
