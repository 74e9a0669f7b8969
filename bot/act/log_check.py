"""Reading the bot's writes back from the mod log, to find a moderator who got there first.

Reddit has no conditional write, so one can act in the seconds after the bot's re-read. Only the
log, which keeps the order, shows it.
"""

from datetime import datetime, timedelta

from sqlmodel import col, func, select, update

from bot.act.brakes import is_ruling_on
from bot.act.outbox import (
    NOTICES,
    UNFINISHED,
    Turn,
    is_unforeseen_hiding,
    rows_on,
    same_account,
    turn_of,
    verdicts_on,
)
from bot.act.outcomes import PAST, confirm_verdict, count_reversal, finish_removal, retract_notice
from bot.items import LOGGED_ACTIONS, Action
from bot.settings import Settings
from bot.store import Store
from bot.store.tables import LogRow, OutboxRow, WriteKind, WriteState

VERDICTS = (WriteKind.ACTION, WriteKind.RESTORE, WriteKind.UNDO, WriteKind.CLEAR_REPORT)
_APPROVALS = [kind for kind, action in LOGGED_ACTIONS.items() if action is Action.APPROVE]
# How long after a write must have landed its row may still turn up in the log.
_LOG_DELAY = timedelta(minutes=10)


def check_verdicts(store: Store, settings: Settings, now: datetime) -> None:
    watched = select(OutboxRow).where(
        col(OutboxRow.watched).is_(True), col(OutboxRow.kind).in_(VERDICTS)
    )
    with store.read() as session:
        news = [
            row
            for row in session.exec(watched).all()
            if _is_overdue(row, now)
            or _own_entry(row, verdicts_on(session, row.item_id, row.log_mark))
        ]
    for row in news:
        with turn_of(store, settings, row, now) as turn:
            _check(turn)


def _is_overdue(row: OutboxRow, now: datetime) -> bool:
    return row.state not in UNFINISHED and now > (row.lands_by or now) + _LOG_DELAY


def _own_entry(row: OutboxRow, log: list[LogRow]) -> LogRow | None:
    ours = (entry for entry in log if same_account(entry.moderator, row.account))
    return next((entry for entry in ours if LOGGED_ACTIONS[entry.kind] is row.action), None)


def _check(turn: Turn) -> None:
    row = turn.row
    log = verdicts_on(turn.session, row.item_id, row.log_mark)
    own = _own_entry(row, log)
    if own is None and row.state is WriteState.DONE:
        turn.follow_up(WriteKind.VERIFY)
        return
    row.watched = False
    if own is None or _is_superseded(turn):
        return
    row.log_id = own.id
    if row.state is not WriteState.DONE:
        confirm_verdict(turn)
    place = log.index(own)
    later = [entry for entry in log[place:] if not same_account(entry.moderator, row.account)]
    overridden = [entry for entry in log[:place] if _should_stand(turn, entry)]
    rulings = [entry for entry in (*overridden, *later) if entry.human]
    is_reversed = any(LOGGED_ACTIONS[entry.kind] is not row.action for entry in rulings)
    if is_reversed and row.kind is WriteKind.ACTION:
        count_reversal(turn)
    if later:
        return
    if overridden:
        _give_way(turn, overridden[-1])
    else:
        finish_removal(turn)


def _is_superseded(turn: Turn) -> bool:
    """Whether this write was given up, and a later one of the bot's explains the log's entry."""
    row = turn.row
    return row.state is WriteState.DROPPED and any(
        other.id > row.id
        and other.kind in VERDICTS
        and other.action is row.action
        and other.sent_at
        for other in rows_on(turn.session, row.item_id)
    )


def _should_stand(turn: Turn, entry: LogRow) -> bool:
    """Whether a verdict logged just before the bot's is one that it must not override."""
    if entry.human:
        return is_ruling_on(turn.case, entry)
    # An approval must not publish what an admin, a filter or another bot has just hidden.
    return turn.row.action is Action.APPROVE and is_unforeseen_hiding(turn.row, entry)


def _give_way(turn: Turn, theirs: LogRow) -> None:
    action, spam = LOGGED_ACTIONS[theirs.kind], theirs.kind.startswith("spam")
    who = "A moderator" if theirs.human else "A filter, an admin or another bot"
    what = f"{who} had {PAST[action]} it{' as spam' if spam else ''} a moment before the bot wrote."
    if turn.row.kind is WriteKind.ACTION:
        turn.decision.outcome_reason += f" {what}"
    if action is not turn.row.action or spam != turn.row.spam:
        reason = f"{what} That decision was put back."
        turn.follow_up(WriteKind.RESTORE, action=action, spam=spam, reason=reason)


def check_reports(store: Store, settings: Settings, now: datetime) -> None:
    """A report that lands just after an approval puts the item back in the queue."""
    watched = (col(OutboxRow.watched).is_(True), col(OutboxRow.kind) == WriteKind.REPORT)
    near_approval = (
        select(LogRow.id)
        .where(LogRow.item_id == OutboxRow.item_id, col(LogRow.id) > OutboxRow.log_mark)
        .where(col(LogRow.human), col(LogRow.kind).in_(_APPROVALS))
        .where(col(LogRow.at) <= OutboxRow.lands_by)
        .exists()
    )
    is_past = col(OutboxRow.lands_by) < now - _LOG_DELAY
    with store.read() as session:
        suspects = session.exec(select(OutboxRow).where(*watched, near_approval)).all()
        any_past = session.exec(select(OutboxRow.id).where(*watched, is_past).limit(1)).first()
    for row in suspects:
        if row.state is not WriteState.SENDING:
            with turn_of(store, settings, row, now) as turn:
                turn.row.watched = False
                reason = "A moderator had approved it a moment before the bot's report requeued it."
                if turn.config.mode == "enforce":
                    turn.follow_up(WriteKind.CLEAR_REPORT, action=Action.APPROVE, reason=reason)
    if any_past:
        with store.write() as session:
            stop = update(OutboxRow).where(*watched, is_past, ~near_approval).values(watched=False)
            session.exec(stop.execution_options(synchronize_session=False))


def check_notices(store: Store, settings: Settings, now: datetime, after: int) -> int:
    """Retract the notices on what moderators have approved since that row of the log.

    Returns the row to go on from. Going over the same rows again does no harm.
    """
    with store.read() as session:
        newest = session.exec(select(func.max(LogRow.id))).one() or 0
        approved = select(LogRow.item_id).where(
            LogRow.id > after, col(LogRow.human), col(LogRow.kind).in_(_APPROVALS)
        )
        # The kind as an expression, so that SQLite searches by the item instead.
        notices = select(OutboxRow).where(
            col(OutboxRow.item_id).in_(approved),
            col(OutboxRow.kind).concat("").in_(NOTICES),
            col(OutboxRow.result_id).is_not(None),
        )
        found = session.exec(notices).all() if newest > after else ()
    for row in found:
        with turn_of(store, settings, row, now) as turn:
            retract_notice(turn.at(turn.parent))
    return newest
