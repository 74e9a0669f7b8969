"""What the bot's account wrote on Reddit and the outbox does not know, as after a restore."""

from collections import Counter
from collections.abc import Collection, Sequence

from sqlmodel import Session, col, func, select

from bot.items import LOGGED_ACTIONS, Action
from bot.store.tables import Decision, LogRow, OutboxRow, WriteKind


def items_with_lost_verdicts(
    session: Session, community: str, account: str, *, after_row: int
) -> list[str]:
    """Of the items that the account has removed or approved since that row of the log."""
    own = select(LogRow.item_id).where(
        LogRow.id > after_row,
        LogRow.community == community,
        func.lower(LogRow.moderator) == account.lower(),
        col(LogRow.kind).in_(LOGGED_ACTIONS),
    )
    items = set(session.exec(own))
    if items:
        # The outbox files the hiding of a trace comment under the item that it replies to.
        hidden = select(OutboxRow.result_id).where(
            OutboxRow.community == community, OutboxRow.kind == WriteKind.HIDE_COMMENT
        )
        items.difference_update(session.exec(hidden))
    return sorted(item for item in items if has_lost_verdict(session, item, account))


def has_lost_verdict(session: Session, item_id: str, account: str) -> bool:
    """An attempt is stored before its request is sent, so a crash loses none."""
    logged = Counter[Action | None](
        LOGGED_ACTIONS[entry.kind]
        for entry in _verdicts(session, item_id)
        if _is_by(entry, account)
    )
    for row in session.exec(select(OutboxRow).where(OutboxRow.item_id == item_id)):
        logged[row.action] -= row.attempts
    return any(count > 0 for count in logged.values())


def count_reversed(session: Session, item_ids: Collection[str], account: str) -> int:
    """On how many the account's verdict was later turned round, by a moderator or by an undo."""
    return sum(_is_reversed(_verdicts(session, item_id), account) for item_id in item_ids)


def latest_known_reversals(session: Session, community: str, actions: int) -> set[str | None]:
    """The items that were reversed, among that many of the latest actions in the outbox."""
    query = (
        select(OutboxRow.item_id, Decision.reversed_at)
        .join(Decision, col(Decision.id) == OutboxRow.decision_id)
        .where(OutboxRow.community == community, OutboxRow.kind == WriteKind.ACTION)
        .where(col(OutboxRow.sent_at).is_not(None))
        .order_by(col(OutboxRow.sent_at).desc())
    )
    return {item_id for item_id, reversed_at in session.exec(query.limit(actions)) if reversed_at}


def _is_reversed(log: Sequence[LogRow], account: str) -> bool:
    made: set[Action] = set()
    for entry in log:
        action, is_own = LOGGED_ACTIONS[entry.kind], _is_by(entry, account)
        if action.opposite in made and (entry.human or is_own):
            return True
        if is_own:
            made.add(action)
    return False


def _verdicts(session: Session, item_id: str) -> Sequence[LogRow]:
    query = select(LogRow).where(LogRow.item_id == item_id, col(LogRow.kind).in_(LOGGED_ACTIONS))
    return session.exec(query.order_by(col(LogRow.id))).all()


def _is_by(entry: LogRow, account: str) -> bool:
    return entry.moderator.lower() == account.lower()
