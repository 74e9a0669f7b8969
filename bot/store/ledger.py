"""Paid model replies, so that none is paid for twice, and what they cost."""

from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime, timedelta

from sqlmodel import Session, col, func, select, update

from bot.judgement import ModelIdentity
from bot.model.batch_book import Answered
from bot.model.ledger import Reply
from bot.model.request import Beside
from bot.store.communities import lock_community
from bot.store.database import Store
from bot.store.tables import Case, CaseText, Job, ModelBatch, ModelCall

_CALLS_AT_ONCE = 1000
_RECENT = timedelta(seconds=30)
_COST = select(func.sum(ModelCall.cost))
_FORGET = (
    update(ModelCall).values(key=None, reply=None).execution_options(synchronize_session=False)
)


def real_time() -> datetime:
    return datetime.now(UTC)


class StoreLedger:
    """Safe to call from the model's threads: each call is its own short transaction."""

    def __init__(self, store: Store, clock: Callable[[], datetime] = real_time) -> None:
        self._store = store
        self._clock = clock
        self._earlier: tuple[datetime | None, float] = None, 0.0

    def lookup(self, key: str) -> Reply | None:
        with self._store.read() as session:
            reply = session.exec(select(ModelCall.reply).where(ModelCall.key == key)).first()
        return Reply.model_validate(reply) if reply else None

    def record(
        self,
        key: str,
        reply: Reply,
        *,
        case_id: int | None,
        model: str,
        beside: Beside | None = None,
    ) -> None:
        with self._store.write() as session:
            if case := session.get(Case, case_id) if case_id else None:
                lock_community(session, case.community)  # an erasure comes wholly before or after
                if beside and is_erased_since(session, case.id, beside):
                    at = self._clock()
                    session.add(
                        ModelCall(key=None, model=model, at=at, cost=reply.cost, reply=None)
                    )
                    return
            add_calls(session, [(key, reply, case_id)], model, self._clock())

    def spent_today(self) -> float:
        """Asked before every call, so all but the last seconds is summed only now and then."""
        now = self._clock()
        midnight = _midnight(now)
        cut = max(midnight, now - (now - midnight) % _RECENT - _RECENT)
        with self._store.read() as session:
            summed_to, earlier = self._earlier
            if summed_to != cut:
                before = _COST.where(col(ModelCall.at) >= midnight, col(ModelCall.at) < cut)
                earlier = session.exec(before).one() or 0.0
                self._earlier = cut, earlier
            return earlier + _spent_since(session, cut, midnight)


def is_erased_since(session: Session, case_id: int, beside: Beside) -> bool:
    """Whether any text that a prompt showed beside this case has gone from the store."""
    if beside.post or beside.parent:
        context = select(CaseText.post, CaseText.parent).where(CaseText.case_id == case_id)
        post, parent = session.exec(context).first() or ("", "")
        if (beside.post and not post) or (beside.parent and not parent):
            return True
    if not beside.precedents:
        return False
    shown = select(Case.erased_at).where(col(Case.id).in_(beside.precedents))
    return any(session.exec(shown))


def add_calls(session: Session, calls: Sequence[Answered], model: str, at: datetime) -> None:
    for start in range(0, len(calls), _CALLS_AT_ONCE):
        some = calls[start : start + _CALLS_AT_ONCE]
        ids = {case_id for _, _, case_id in some}
        # A case may have been erased while the model was thinking.
        gone = select(Case.id).where(col(Case.id).in_(ids), col(Case.erased_at).is_not(None))
        erased = set(session.exec(gone))
        queued = set(session.exec(select(Job.case_id).where(col(Job.case_id).in_(ids))))
        session.add_all(
            ModelCall(
                key=None if case_id in erased else key,
                case_id=case_id,
                unfiled=case_id not in queued,
                model=model,
                at=at,
                cost=reply.cost,
                reply=None if case_id in erased else reply.model_dump(mode="json"),
            )
            for key, reply, case_id in some
        )


def forget_replies(session: Session, keys: Collection[str]) -> None:
    """These requests will be asked again. What they cost stays counted."""
    session.exec(_FORGET.where(col(ModelCall.key).in_(keys)))


def forget_other_models(session: Session, asked_for: str, identity: ModelIdentity) -> None:
    """Forget each reply, given under a model's name, that is not known to be from `identity`."""
    reply = col(ModelCall.reply)
    is_other = reply["model"].as_string().is_distinct_from(identity.name)
    if identity.gives_probabilities is not None:
        is_other |= reply["gave_probabilities"].as_boolean() != identity.gives_probabilities
    kept = col(ModelCall.key).is_not(None)
    session.exec(_FORGET.where(col(ModelCall.model) == asked_for, kept, is_other))


def spent_on_day(session: Session, now: datetime) -> float:
    """US dollars since midnight, UTC, with what is set aside for batches sent since then."""
    return _spent_since(session, _midnight(now), _midnight(now))


def _midnight(now: datetime) -> datetime:
    return now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


def _spent_since(session: Session, since: datetime, midnight: datetime) -> float:
    total = _COST.where(col(ModelCall.at) >= since)
    held = select(func.sum(ModelBatch.held)).where(col(ModelBatch.at) >= midnight)
    both = select(total.scalar_subquery(), held.scalar_subquery())
    return sum((dollars or 0.0 for dollars in session.exec(both).one()), 0.0)
