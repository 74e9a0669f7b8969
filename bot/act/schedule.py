"""Which rows go next: the urgent first, and communities in turn."""

from collections import deque
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from itertools import count

import sqlalchemy as sa
from sqlmodel import Session, col, func, or_, select

from bot.act.outbox import UNFINISHED
from bot.act.steps.step import Step, Urgency
from bot.store.tables import OutboxRow, WriteKind, WriteState

_ROUND = 200
_MINUTE = timedelta(minutes=1)
# Reddit has a limit of its own for mod notes, and a 429 there would hold up everything.
_NOTE_CALLS_A_MINUTE = 28


class Schedule:
    def __init__(self, steps: Mapping[WriteKind, Step]) -> None:
        self._steps = steps
        self._ticket = count(1)
        self._last_served: dict[str, int] = {}
        self._resting: dict[tuple[str, WriteKind], datetime] = {}
        self._note_calls: deque[datetime] = deque(maxlen=_NOTE_CALLS_A_MINUTE)

    def served(self, row: OutboxRow) -> None:
        self._last_served[row.community] = next(self._ticket)

    def called(self, row: OutboxRow, at: datetime) -> None:
        if self._steps[row.kind].uses_notes:
            self._note_calls.append(at)

    def rest(self, row: OutboxRow, until: datetime) -> None:
        """Spend no requests on writes of this kind in this community for a while."""
        self._resting[row.community, row.kind] = until

    def allows(self, row: OutboxRow, now: datetime) -> bool:
        is_resting = self._resting.get((row.community, row.kind), now) > now
        return not is_resting and row.kind not in self._limited_kinds(now)

    def next_round(
        self, session: Session, communities: Collection[str], now: datetime
    ) -> list[OutboxRow]:
        state, kind = col(OutboxRow.state), col(OutboxRow.kind)
        urgency = sa.case(
            (state == WriteState.SENDING, int(Urgency.REPAIR)),
            *((kind == each, int(step.urgency)) for each, step in self._steps.items()),
        )
        place = func.row_number().over(
            partition_by=(col(OutboxRow.community), urgency), order_by=col(OutboxRow.id)
        )
        # Modmail goes strictly in order: the first message makes the thread for the rest.
        next_mail = (
            select(func.min(OutboxRow.id))
            .where(state.in_(UNFINISHED), kind == WriteKind.MODMAIL)
            .group_by(col(OutboxRow.community).concat(""))
        )
        resting = [lane for lane, until in self._resting.items() if until > now]
        due = (
            select(col(OutboxRow.id), urgency.label("urgency"), place.label("place"))
            .where(state.in_(UNFINISHED), col(OutboxRow.due_at) <= now)
            # As an expression, so that SQLite searches by state and not through finished rows.
            .where(col(OutboxRow.community).concat("").in_(communities))
            .where(or_(kind != WriteKind.MODMAIL, col(OutboxRow.id).in_(next_mail)))
            .where(kind.not_in(self._limited_kinds(now)))
            .where(*(or_(OutboxRow.community != name, kind != each) for name, each in resting))
            .order_by("urgency", "place")
            .limit(_ROUND + len(communities))
        )
        ranks = {row_id: rank for row_id, *rank in session.exec(due)}
        rows = session.exec(select(OutboxRow).where(col(OutboxRow.id).in_(ranks))) if ranks else ()
        return sorted(
            rows, key=lambda row: (ranks[row.id], self._last_served.get(row.community, 0), row.id)
        )

    def _limited_kinds(self, now: datetime) -> list[WriteKind]:
        calls = self._note_calls
        if len(calls) < _NOTE_CALLS_A_MINUTE or now - calls[0] > _MINUTE:
            return []
        return [kind for kind, step in self._steps.items() if step.uses_notes]
