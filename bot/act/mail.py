"""The bot's one mod discussion in each community."""

from datetime import datetime

from sqlmodel import Session, col, select

from bot.act.outbox import enqueue, find_row
from bot.reddit.limits import MODMAIL_BODY
from bot.store.communities import lock_community
from bot.store.tables import OutboxRow, WriteKind, WriteState

SUBJECT = "modgate: reports and commands"


def post(session: Session, community: str, key: str, body: str, now: datetime) -> bool:
    """Queue Markdown for the moderators, in as many messages as it needs.

    Returns False, and queues nothing, if `key` was posted before. Modmail cannot be deleted, so
    `body` must not quote users. In silent mode the message is dropped.
    """
    lock_community(session, community)
    if find_row(session, community, f"mail:{key}:0"):
        return False
    for number, part in enumerate(split(body)):
        enqueue(session, community, f"mail:{key}:{number}", WriteKind.MODMAIL, now, body=part)
    return True


def sent_at(session: Session, community: str, key: str) -> datetime | None:
    """When the message posted under `key` began to be sent."""
    row = find_row(session, community, f"mail:{key}:0")
    return row.sent_at if row else None


def thread_of(session: Session, community: str) -> str | None:
    """The discussion's conversation id; None until its first message has been sent."""
    query = select(OutboxRow.thread_id).where(
        OutboxRow.community == community,
        OutboxRow.kind == WriteKind.MODMAIL,
        col(OutboxRow.sent_at).is_not(None),
        OutboxRow.state == WriteState.DONE,
    )
    latest = query.order_by(col(OutboxRow.sent_at).desc(), col(OutboxRow.id).desc())
    return session.exec(latest.limit(1)).first()


def split(body: str, limit: int = MODMAIL_BODY) -> list[str]:
    """Parts within the limit, cut at line ends, or else between words so that links stay whole."""
    parts, start = [], 0
    while start < len(body):
        end = start + limit
        if end < len(body):
            cuts = (body.rfind(gap, start + 1, end + 1) for gap in ("\n", " "))
            end = next((cut for cut in cuts if cut > 0), end)
        parts.append(body[start:end].strip())
        start = end
    return [part for part in parts if part]
