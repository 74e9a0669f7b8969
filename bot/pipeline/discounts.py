"""Working out, from the stored verdicts, which of them are no evidence, and why."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from bot.pipeline.sweeps import SWEEP_SPAN, Decided, bursts, swept
from bot.store.tables import Case, CaseText, Community, Discount
from bot.store.tables.cases import API_PREFIX, REVIEWABLE
from bot.team import Team, account_key

# Longer than a caller's clock may be wrong by.
_WELL_BEFORE = timedelta(minutes=5)
_DECIDED: tuple[Any, ...] = (
    *(Case.verdict_at, Case.id, Case.item_id, Case.verdict, Case.verdict_by, CaseText.author),
    *(func.coalesce(Case.parent_id, Case.post_id), Case.verdict_rule, Case.verdict_discount),
    Case.arrived_at,
)


class Discounts:
    """For one transaction. Fills `due` with each case's new discount, and applies none."""

    def __init__(self, session: Session, community: Community) -> None:
        self._session = session
        self._community = community
        self._earlier: set[int] = set()
        self.team = Team(community.accounts)
        self._apps = self.team.apps()
        self.due: dict[int, Discount | None] = {}

    def note(self, new: Collection[Case], renamed: Collection[Case], *, timed: bool) -> None:
        """Verdicts just given, and older ones that now name a rule. They may end a sweep."""
        times = [case.verdict_at for case in (*new, *renamed) if case.verdict_at]
        if not times:
            return
        # With the condition of the only index by the verdict's time.
        is_near = col(Case.verdict_at).between(min(times) - SWEEP_SPAN, max(times) + SWEEP_SPAN)
        near = self._read(sa.text(REVIEWABLE), is_near, self._is_ours)
        if unindexed := {case.id for case in (*new, *renamed)} - {each.case_id for each in near}:
            near = sorted([*near, *self._read(col(Case.id).in_(unindexed))])
        self._note(near, {case.id for case in new}, {case.id for case in renamed}, timed)

    def note_all(self) -> None:
        """Every stored verdict, where no account's decisions have been counted yet."""
        decisions = self._read(self._is_ours, col(Case.verdict).is_not(None))
        self._note(decisions, {each.case_id for each in decisions}, (), timed=True)

    def settle(self) -> list[str]:
        """Save the team, and follow each account whose standing changed.

        Returns the names of those that no longer count as people.
        """
        counted = {account_key(each.name): each for each in Team(self._community.accounts).roster()}
        self._community.accounts = self.team.dump()
        marked = {
            key
            for key, each in counted.items()
            if each.mark != self.team.account(key).mark == "app"
        }
        changed = {
            key
            for key in (self._apps ^ self.team.apps()) | marked
            if key in counted and counted[key].decisions
        }
        if changed:
            names = self._session.exec(select(Case.verdict_by).where(self._is_ours).distinct())
            spellings = [name for name in names if name and account_key(name) in changed]
            self._follow_standing(self._read(self._is_ours, col(Case.verdict_by).in_(spellings)))
        return [counted[key].name for key in sorted(changed - self._apps)]

    @property
    def _is_ours(self) -> sa.ColumnElement[bool]:
        return col(Case.community) == self._community.name

    def _note(
        self, near: Sequence[Decided], new: Collection[int], renamed: Collection[int], timed: bool
    ) -> None:
        known = [each for each in near if each.case_id not in new]
        fresh = [each for each in near if each.case_id in new]
        members, hasty = bursts([*known, *fresh] if timed else ())
        members -= bursts(known if timed else ())[0]
        for each in near:
            if each.by and each.case_id in new:
                self.team.account(each.by).count(each.action)
            if each.by and each.case_id in members:
                self.team.account(each.by).count_burst(each.action)
        in_sweeps = swept(near, timed=timed)
        for each in near:
            was_swept = each.discount is Discount.SWEPT
            if each.case_id in in_sweeps:
                self._set(each, Discount.SWEPT)
            elif each.case_id in new or (was_swept and each.rule and each.case_id in renamed):
                self._set(each, self._unswept(each, hasty))

    def _follow_standing(self, decisions: Sequence[Decided]) -> None:
        # An account with no burst on record may have decisions whose times say nothing.
        _, hasty = bursts(e for e in decisions if e.by and self.team.account(e.by).in_bursts)
        for each in decisions:
            if self.due.get(each.case_id, each.discount) is not Discount.SWEPT:
                self._set(each, self._unswept(each, hasty))

    def _unswept(self, decided: Decided, hasty: Collection[int]) -> Discount | None:
        if not self.team.is_person(decided.by):
            return Discount.APP
        if decided.case_id in self._earlier:
            return Discount.EARLIER
        return Discount.HASTY if decided.case_id in hasty else None

    def _set(self, decided: Decided, discount: Discount | None) -> None:
        # An app's is due again, since what it counted against the bot may now be withdrawn.
        if discount is decided.discount and discount is not Discount.APP:
            self.due.pop(decided.case_id, None)
        else:
            self.due[decided.case_id] = discount

    def _read(self, *conditions: Any) -> list[Decided]:
        """Oldest first."""
        query = sa.select(*_DECIDED).outerjoin_from(Case, CaseText).where(*conditions)
        decisions = []
        for *fields, arrived_at in self._session.execute(query):
            decisions.append(each := Decided(*fields))
            # Only a caller can send an item that was decided already: a queue holds none.
            if each.item_id.startswith(API_PREFIX) and each.at < arrived_at - _WELL_BEFORE:
                self._earlier.add(each.case_id)
        return sorted(decisions)
