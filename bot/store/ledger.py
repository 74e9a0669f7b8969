"""Paid model replies, so that none is paid for twice, and what they cost."""

from collections.abc import Callable
from datetime import UTC, datetime

from sqlmodel import Session, col, func, select

from bot.model.ledger import Reply
from bot.store.database import Store
from bot.store.tables import Case, Job, ModelCall


def real_time() -> datetime:
    return datetime.now(UTC)


class StoreLedger:
    """Safe to call from the model's threads: each call is its own short transaction."""

    def __init__(self, store: Store, clock: Callable[[], datetime] = real_time) -> None:
        self._store = store
        self._clock = clock

    def lookup(self, key: str) -> Reply | None:
        with self._store.read() as session:
            reply = session.exec(select(ModelCall.reply).where(ModelCall.key == key)).first()
        return Reply.model_validate(reply) if reply else None

    def record(self, key: str, reply: Reply, *, case_id: int | None, model: str) -> None:
        with self._store.write() as session:
            # The case may have been erased while the model was thinking.
            erased = session.exec(select(Case.erased_at).where(Case.id == case_id)).first()
            job = session.exec(select(Job.id).where(Job.case_id == case_id)).first()
            session.add(
                ModelCall(
                    key=None if erased else key,
                    case_id=case_id,
                    unfiled=job is None,
                    model=model,
                    at=self._clock(),
                    cost=reply.cost,
                    reply=None if erased else reply.model_dump(mode="json"),
                )
            )

    def spent_today(self) -> float:
        with self._store.read() as session:
            return spent_on_day(session, self._clock())


def spent_on_day(session: Session, now: datetime) -> float:
    """US dollars since midnight, UTC."""
    midnight = now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    total = select(func.sum(ModelCall.cost)).where(col(ModelCall.at) >= midnight)
    return session.exec(total).one() or 0.0
