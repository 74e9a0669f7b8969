"""Turning arrivals into cases. Seeing an item again changes nothing; an edit starts a new case."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from sqlmodel import Session, col, select

from bot.audit.links import domains_of
from bot.items import Action, Context
from bot.judgement import Hold
from bot.pipeline.inputs import Arrival
from bot.pipeline.jobs import add_jobs, drop_jobs, job_for
from bot.store.tables import Case, CaseText, ErasedItem, Job, Source


def current_cases(session: Session, community: str, item_ids: Iterable[str]) -> dict[str, Case]:
    # Filtered here, since given the community SQLite may scan all of its cases.
    query = select(Case).where(col(Case.item_id).in_(list(item_ids)))
    cases = session.exec(query)
    return {case.item_id: case for case in cases if case.current and case.community == community}


def is_new(arrival: Arrival, case: Case | None) -> bool:
    """Whether this is text that we have not met."""
    if case is None:
        return True
    if case.erased_at is not None:
        return arrival.edited_at is not None and arrival.edited_at > case.erased_at
    return case.digest != arrival.content.digest


def admit(
    session: Session,
    community: str,
    arrivals: Sequence[Arrival],
    fingerprints: Mapping[str, bytes],
    embedder: str,
) -> list[Case]:
    """Each arrival's case, with the audits that it still needs put in line."""
    arrivals = _without_erased_context(session, arrivals)
    cases = current_cases(session, community, (arrival.item_id for arrival in arrivals))
    new = [arrival for arrival in arrivals if is_new(arrival, cases.get(arrival.item_id))]
    edited = [cases[arrival.item_id] for arrival in new if arrival.item_id in cases]
    for case in edited:
        case.current = case.waiting = False
    drop_jobs(session, [case.id for case in edited])
    for arrival in new:
        cases[arrival.item_id] = _case(community, arrival, cases.get(arrival.item_id))
        session.add(cases[arrival.item_id])
    session.flush()
    session.add_all(
        _text(cases[arrival.item_id], arrival, fingerprints[arrival.item_id], embedder)
        for arrival in new
    )
    add_jobs(session, [job for each in arrivals for job in _follow(cases[each.item_id], each)])
    return [cases[arrival.item_id] for arrival in arrivals]


def mark_departed(session: Session, community: str, still_waiting: Collection[str]) -> None:
    """Note what left the queue. That says nothing of why: only the log gives a verdict."""
    waiting = session.exec(select(Case).where(Case.community == community, col(Case.waiting)))
    departed = [case for case in waiting if not (case.item_id in still_waiting or case.from_api)]
    for case in departed:
        case.waiting = False
    drop_jobs(session, [case.id for case in departed if case.verdict is None], Source.BOT)


def storable(text: str) -> str:
    """Without NUL and unpaired surrogates, which databases and tokenizers refuse."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def _without_erased_context(session: Session, arrivals: Sequence[Arrival]) -> list[Arrival]:
    above = {name for each in arrivals for name in (each.post_id, each.parent_id) if name}
    erased = set(session.exec(select(ErasedItem.item_id).where(col(ErasedItem.item_id).in_(above))))
    kept = []
    for each in arrivals:
        if each.post_id in erased:
            each = replace(each, context=Context(parent=each.context.parent), post_author=None)
        if each.parent_id in erased:
            each = replace(each, context=Context(post=each.context.post), parent_author=None)
        if erased.intersection((each.post_id, each.parent_id)):
            each = replace(each, holds=(*each.holds, Hold.NO_CONTEXT))
        kept.append(each)
    return kept


def _case(community: str, arrival: Arrival, earlier: Case | None) -> Case:
    return Case(
        community=community,
        item_id=arrival.item_id,
        kind=arrival.content.kind,
        post_id=arrival.post_id,
        parent_id=arrival.parent_id,
        digest=arrival.content.digest,
        edited_at=arrival.edited_at,
        arrived_at=arrival.at,
        holds=[],
        # Moderators who saw a trace on the earlier text are not blind to this one.
        blind=False if earlier and earlier.blind is False else None,
    )


def _text(case: Case, arrival: Arrival, fingerprint: bytes, embedder: str) -> CaseText:
    return CaseText(
        case_id=case.id,
        author=arrival.author,
        title=storable(arrival.content.title),
        body=storable(arrival.content.body),
        url=storable(arrival.content.url),
        has_media=arrival.content.has_media,
        flair=storable(arrival.content.flair),
        domains=storable(" ".join(domains_of(arrival.content))),
        queued_by=storable(arrival.queued_by),
        post=storable(arrival.context.post),
        post_author=arrival.post_author,
        parent=storable(arrival.context.parent),
        parent_author=arrival.parent_author,
        embedder=embedder,
        fingerprint=fingerprint,
    )


def _follow(case: Case, arrival: Arrival) -> Iterable[Job]:
    """Bring the case up to date, and yield the audits that it lacks."""
    if arrival.live and case.verdict is None and not case.live:
        case.live = True
    if arrival.waiting and not case.waiting:
        case.waiting = True
    if set(arrival.holds) - set(case.holds):
        case.holds = sorted({*case.holds, *arrival.holds})
    if case.erased_at is not None:
        return
    if arrival.propose and not case.audited:
        yield job_for(case, Source.BOT)
    if arrival.automod_reason is not None and case.automod_reason is None:
        case.automod_reason = storable(arrival.automod_reason)
        yield job_for(case, Source.AUTOMOD, Action.REMOVE)
