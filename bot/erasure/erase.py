"""Taking texts and names out of the store. Every count and figure stays."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, delete, or_, select, update

from bot.erasure.echoes import Writing, erase_echoes, erase_unfiled_replies, shown_as_precedent
from bot.judgement import Hold
from bot.pipeline.jobs import drop_jobs
from bot.pipeline.verdicts import mark_precedents_changed
from bot.store import Store
from bot.store.communities import all_communities, lock_community
from bot.store.tables import (
    Case,
    CaseText,
    Decision,
    DecisionText,
    ErasedItem,
    ModelCall,
    OutboxRow,
    Scrub,
    WriteState,
)

# For one transaction: few enough that the bot is not kept waiting.
BATCH = 1000
# A shorter text might be there by chance, as a rule's title is.
_SHORTEST_IN_MAIL = 30


@dataclass(frozen=True, slots=True)
class Erased:
    cases: int = 0
    copies: int = 0  # posts and parents that were kept beside other cases

    def __add__(self, other: "Erased") -> "Erased":
        return Erased(self.cases + other.cases, self.copies + other.copies)

    def __bool__(self) -> bool:
        return bool(self.cases or self.copies)


def erase_items(store: Store, item_ids: Collection[str], now: datetime) -> Erased:
    """Every version of these items, for good, wherever they are kept."""
    erased, ordered = Erased(), sorted(item_ids)
    for start in range(0, len(ordered), BATCH):
        batch = set(ordered[start : start + BATCH])
        with store.write() as session:
            _lock_all(session)
            cases = session.exec(select(Case).where(col(Case.item_id).in_(batch))).all()
            erased += _erase(session, [case for case in cases if not case.erased_at], batch, now)
            known = select(ErasedItem.item_id).where(col(ErasedItem.item_id).in_(batch))
            session.add_all(ErasedItem(item_id=id_) for id_ in batch - set(session.exec(known)))
    return erased


def erase_cases(store: Store, case_ids: Collection[int], now: datetime) -> Erased:
    """Up to BATCH cases. Later versions of their items stay."""
    with store.write() as session:
        _lock_all(session)
        query = select(Case).where(col(Case.id).in_(case_ids), col(Case.erased_at).is_(None))
        cases = session.exec(query).all()
        return _erase(session, cases, {case.item_id for case in cases if case.current}, now)


def _lock_all(session: Session) -> None:
    for name in [community.name for community in all_communities(session)]:
        lock_community(session, name)
    session.expire_all()  # they were read before the locks were held


def _erase(session: Session, cases: Sequence[Case], item_ids: set[str], now: datetime) -> Erased:
    by_id = {case.id: case for case in cases}
    writings = {
        text.case_id: Writing(text.content(by_id[text.case_id]).text, text.author)
        for text in session.exec(select(CaseText).where(col(CaseText.case_id).in_(by_id)))
    }
    _erase_own(session, cases, now)
    copies = _erase_copies(session, item_ids)
    erased = Erased(len(cases), sum(map(len, copies.values())))
    if not erased:
        return erased
    shown = shown_as_precedent(session, cases, writings)
    for case_id in shown.keys() | copies.keys():
        erase_echoes(session, case_id, {*shown.get(case_id, ()), *copies.get(case_id, ())})
    everything = {*writings.values(), *(copy for each in copies.values() for copy in each)}
    erase_unfiled_replies(session, everything)
    _erase_from_unsent_mail(session, everything)
    session.add(Scrub())
    return erased


def _erase_own(session: Session, cases: Sequence[Case], now: datetime) -> None:
    ids = [case.id for case in cases]
    audits = select(Decision.id).where(col(Decision.case_id).in_(ids))
    for statement in (
        delete(CaseText).where(col(CaseText.case_id).in_(ids)),
        delete(DecisionText).where(col(DecisionText.decision_id).in_(audits)),
        update(ModelCall).where(col(ModelCall.case_id).in_(ids)).values(key=None, reply=None),
    ):
        session.exec(statement.execution_options(synchronize_session=False))
    drop_jobs(session, ids)
    for case in cases:
        case.digest, case.erased_at = None, now
        case.automod_reason = case.automod_reason and ""  # it may hold the words that matched
    for name in {case.community for case in cases}:
        own = [case for case in cases if case.community == name]
        mark_precedents_changed(lock_community(session, name), own)


def _erase_copies(session: Session, item_ids: set[str]) -> dict[int, list[Writing]]:
    """Returns what each reply had kept of these items."""
    replies = select(Case, CaseText).join(CaseText)
    replies = replies.where(or_(col(Case.post_id).in_(item_ids), col(Case.parent_id).in_(item_ids)))
    copies: dict[int, list[Writing]] = {}
    for case, text in session.exec(replies).all():
        kept = []
        if case.post_id in item_ids and (text.post or text.post_author):
            kept.append(Writing(text.post, text.post_author))
            text.post, text.post_author = "", None
        if case.parent_id in item_ids and (text.parent or text.parent_author):
            kept.append(Writing(text.parent, text.parent_author))
            text.parent, text.parent_author = "", None
        if kept:
            copies[case.id] = kept
            case.holds = sorted({*case.holds, Hold.NO_CONTEXT})  # for any audit still to come
    return copies


def _erase_from_unsent_mail(session: Session, writings: Collection[Writing]) -> None:
    """The bot's mail is written to quote nobody. This is the second lock on that door."""
    words = {each.text for each in writings if len(each.text) >= _SHORTEST_IN_MAIL}
    words |= {f"u/{each.author}" for each in writings if each.author}
    unsent = select(OutboxRow).where(OutboxRow.state == WriteState.QUEUED, OutboxRow.body != "")
    for row in session.exec(unsent):
        for each in sorted(words, key=len, reverse=True):
            row.body = row.body.replace(each, "(erased)")
