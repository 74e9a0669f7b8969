"""Shutting cells: for a failure, for a change that voids their evidence, or for want of proof."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from bot.gate.cohort import Change, Cohort, cells_in_words
from bot.gate.criteria import Criteria
from bot.gate.detector import Detector
from bot.gate.groups import LAST_TIER, Group, Parts, only, parts_of
from bot.gate.opening import earned_cells
from bot.gate.state import Record, Records, Tally
from bot.items import Action
from bot.judgement import Cell


class Shutter:
    """Each method tells of what it shut, through `State.untold`."""

    def __init__(self, records: Records, criteria: Criteria) -> None:
        self._records = records
        self._criteria = criteria

    def fail(self, group: Group, reason: str, time: float) -> None:
        """Shut a rule, a tier, a form or a whole action, and discard its evidence."""
        records = self._records
        failed = [group]
        if group.first == group.last:  # what is less sure than a failed tier is no safer
            failed = [group._replace(first=t, last=t) for t in range(group.first, LAST_TIER + 1)]
        with self._telling(reason):
            cells = [cell for cell in records.cells() if any(each.holds(cell) for each in failed)]
            poorer = self._discard(cells)
            self._shut_without_record(poorer)
            for record in poorer:
                # These detectors were fed by the failure, and must not blame the rest for it.
                record.levels.clear()
                record.watch.clear()
                self._prove_again(record)
            records.state.watch.clear()
            for each in failed:
                records.of(each).shut_at, records.of(each).shut_reason = time, reason
            records.of(group).barred = group != Group(group.action)

    def fail_all(self, reason: str, time: float) -> None:
        """Each action that has anything open. The other keeps the evidence it is gathering."""
        for action in Action:
            if self._records.acting(Group(action)):
                self.fail(Group(action), reason, time)

    def fail_culprit(
        self,
        cell: Cell,
        detector: Detector,
        rung: Collection[Group | None],
        reason: str,
        time: float,
    ) -> None:
        """Shut the narrowest part that explains an alarm. None in `rung` is both actions."""
        records, whole, parts = self._records, Group(cell.action), parts_of(cell)
        elsewhere = self._level(Group(cell.action.opposite), detector) if None in rung else 0.0
        if whole in rung or None in rung:
            suspects = [
                part
                for place, part in enumerate(parts)
                # One stray failure under another rule is to be expected; more is not.
                if elsewhere + self._level_beside(parts, place, detector)
                <= detector.rise * (part == parts.rule) + 1e-9
            ]
        else:
            # A tier or a form may only be the first to ring, in a decline of the whole.
            suspects = [
                part
                for place, part in enumerate(parts)
                if part in rung
                and (
                    part == parts.rule
                    or self._level_beside(parts, place, detector) <= detector.rise
                )
            ]
        acting = len(records.acting(whole))
        suspects = [p for p in suspects if p == parts.rule or len(records.acting(p)) < acting]
        if suspects:
            self.fail(min(suspects, key=lambda p: records.of(p).with_related.total), reason, time)
        elif elsewhere <= detector.rise + 1e-9:
            self.fail(whole, reason, time)
        else:
            self.fail_all(reason, time)

    def void(self, touches: Callable[[str, str], bool], reason: str) -> None:
        """Discard what belongs to a rule and kind that a change `touches`. The rest stays open.

        What failed stays barred: an unrelated edit must not clear it.
        """
        records = self._records
        with self._telling(reason):
            poorer = self._discard([c for c in records.cells() if touches(c.rule, c.kind)])
            self._shut_without_record(poorer)
            for record in poorer:
                record.proven = False
            records.drop_audits(each for each in records.audits if touches(each.rule, each.kind))

    def suspend(self, reason: str) -> None:
        """Shut everything until there are fresh cases. Nothing failed, so the evidence stays."""
        with self._telling(reason):
            self._records.open.clear()
            for record in self._records.by_group.values():
                record.proven, record.fresh = False, 0

    def shut_unproven(self, reason: str) -> None:
        """Shut what would not open today. The evidence stays."""
        records = self._records
        with self._telling(reason):
            was_open, records.open = records.open, {}
            for record in records.by_group.values():
                record.proven = False
            for action in Action if self._criteria.trusts_auditor() else ():
                for cell, band in earned_cells(records, self._criteria, action).items():
                    if cell in was_open:
                        records.open[cell], records.of(band).proven = band, True

    def _discard(self, cells: Collection[Cell]) -> list[Record]:
        """Take the cells' cases out of every record, and return those that lost any."""
        records, state, poorer = self._records, self._records.state, {}
        for cell in cells:
            records.open.pop(cell, None)
            own = records.peek(only(cell))
            dissent, related = (Tally(t.failures, t.total) for t in (own.dissent, own.with_related))
            fresh = own.fresh
            for record in records.holding(cell) if related.total else ():
                record.dissent.subtract(dissent)
                record.with_related.subtract(related)
                record.fresh = max(0, record.fresh - fresh)
                if not record.with_related.total:
                    record.levels, record.watch, record.place = {}, {}, None
                poorer[record.group] = record
        state.actions = [entry for entry in state.actions if entry[1] not in cells]
        return list(poorer.values())

    def _shut_without_record(self, poorer: Collection[Record]) -> None:
        """Shut the cells whose rule, tier or form had its record from the cases that are gone."""
        records, criteria, lost = self._records, self._criteria, {each.group for each in poorer}
        for cell, band in list(records.open.items()):
            for choice in criteria.own_records(cell, band.rule):
                is_touched = any(need.group in lost for need in choice)
                if is_touched and not any(map(criteria.is_proven, choice)):
                    records.open.pop(cell, None)

    def _prove_again(self, record: Record) -> None:
        """Shut a band that is not proven without what failed, and the cells that rest on it."""
        records, band = self._records, record.group
        if not (record.proven or band in records.open.values()):
            return
        needs = self._criteria.bands(band.action, band.rule)
        if not any(need.group == band and self._criteria.is_proven(need) for need in needs):
            record.proven, record.fresh = False, 0
            records.open = {cell: via for cell, via in records.open.items() if via != band}

    def _level(self, group: Group, detector: Detector) -> float:
        return self._records.peek(group).watch.get(detector.sign, 0.0)

    def _level_beside(self, parts: Parts, place: int, detector: Detector) -> float:
        """Of the other rules, tiers or forms that the bot acts on."""
        acting = self._records.acting(Group(parts.rule.action))
        others = {parts_of(cell)[place] for cell in acting} - {parts[place]}
        return sum(self._level(group, detector) for group in others)

    @contextmanager
    def _telling(self, reason: str) -> Iterator[None]:
        records = self._records
        was_open = list(records.open)
        yield
        for action in Action:
            shut = [c for c in was_open if c.action == action and c not in records.open]
            if not shut:
                continue
            cohort = Cohort.around(shut)
            partly = bool(records.acting(Group(action, cohort.rule)))
            why = f"{reason} This shuts {cells_in_words(shut)}." if partly else reason
            records.state.untold.append(Change(cohort, False, why, tuple(shut), partly))
            for cell in shut:
                records.of(only(cell)).shut_reason = reason
