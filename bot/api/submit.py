"""Taking in an item, and auditing it while the caller waits."""

import re
from dataclasses import replace

from fastapi import HTTPException
from sqlmodel import Session, col, select

from bot.api.engine import Call, named_rule
from bot.api.requests import Submission
from bot.errors import ModelUnavailableError
from bot.items import Action, Context, Item
from bot.judgement import NO_RULE, Hold
from bot.pipeline import intake
from bot.pipeline.inputs import Arrival
from bot.pipeline.jobs import add_jobs, job_for
from bot.store.communities import lock_community
from bot.store.tables import Case, Community, Decision, ErasedItem, Job, Source
from bot.watch.context import CONTEXT_LIMIT
from bot.watch.holds import item_holds

_REDDIT_ID = re.compile(r"t[13]_[a-z0-9]+")
# An audit is thrown away if the rules or the model change while the model thinks.
_TRIES = 3


def submit(call: Call, sent: Submission) -> Case:
    """The item's case, audited. It is stored first, so a failing model loses nothing."""
    call.refuse_future("edited_at", sent.edited_at)
    terms, proposal = call.terms(), sent.proposal
    rule = named_rule(terms.edition.rulebook, proposal.rule if proposal else None)
    [fingerprint] = call.engine.pipeline.briefer.fingerprints([sent.content.text])
    with call.store.write() as session:
        case = _admit(call, session, sent, fingerprint, terms.basis["embedder"])
    _finish(call, case, Source.BOT)
    # After the bot's own, which settles whether this audit too must stay hidden.
    if proposal:
        cited = rule.id if rule and proposal.action is Action.REMOVE else NO_RULE
        with call.store.write() as session:
            _propose(call, session, case.id, proposal.action, cited)
        _finish(call, case, Source.CALLER)
    return case


def _admit(
    call: Call, session: Session, sent: Submission, fingerprint: bytes, embedder: str
) -> Case:
    community = lock_community(session, call.community)
    if _REDDIT_ID.fullmatch(sent.id) and call.engine.is_watched(community):
        raise HTTPException(
            409, "The bot reads this community's Reddit items itself, and would count this twice."
        )
    versions = call.versions(session, sent.id)
    latest = versions[-1] if versions else None
    arrival = _arrival(call, community, sent)
    if latest is None and session.get(ErasedItem, arrival.item_id) is not None:
        raise HTTPException(409, "That item was erased before it arrived, so it is not stored.")
    if latest and not intake.is_new(arrival, latest):
        arrival = replace(arrival, waiting=False)  # a repeat puts nothing back in the queue
    elif latest and (earlier := _superseded(sent, versions)):
        return earlier
    else:
        arrival = replace(arrival, edited_at=(sent.edited_at or call.now) if latest else None)
    holds = latest.holds if latest else []
    # Reports outlast an edit, but a caller that hears only of the edit will not send them again.
    arrival = replace(arrival, holds=(*arrival.holds, *map(Hold, holds)))
    [case] = intake.admit(
        session, call.community, [arrival], {arrival.item_id: fingerprint}, embedder
    )
    if case is not latest:
        community.last_item_at = call.now
        session.add(call.event("caller_submitted", case))
    elif case.holds != holds:
        session.add(call.event("caller_submitted", case, "With a new reason to ask a person."))
    return case


def _superseded(sent: Submission, versions: list[Case]) -> Case | None:
    """The earlier version that this request repeats, if it is no new edit."""
    edited_at = versions[-1].edited_at
    if sent.edited_at and (edited_at is None or sent.edited_at > edited_at):
        return None
    digest = sent.content.digest
    earlier = next((case for case in reversed(versions) if case.digest == digest), None)
    if earlier is None and sent.edited_at:
        raise HTTPException(409, "edited_at: an edit as late as this one is stored already.")
    return earlier


def _arrival(call: Call, community: Community, sent: Submission) -> Arrival:
    item = Item(
        id=call.stored_id(sent.id),
        community=community.name,
        content=sent.content,
        created_at=call.now,
        author=sent.author,
        author_flair=sent.author_flair,
        user_reports=tuple(sent.reports),
        distinguished=sent.author_is_moderator,
    )
    return Arrival(
        item_id=item.id,
        content=item.content,
        at=call.now,
        context=Context(sent.context.post[:CONTEXT_LIMIT], sent.context.parent[:CONTEXT_LIMIT]),
        waiting=True,
        live=True,
        automod_reason=sent.filter_reason,
        holds=item_holds(item, call.settings.of(community.name), community.moderators, me=""),
        edited_at=sent.edited_at,
        author=sent.author,
        post_id=sent.context.post_id and call.stored_id(sent.context.post_id),
        post_author=sent.context.post_author,
        parent_id=sent.context.parent_id and call.stored_id(sent.context.parent_id),
        parent_author=sent.context.parent_author,
    )


def _propose(call: Call, session: Session, case_id: int, action: Action, rule: str) -> None:
    """Put the caller's proposal in line, unless it is there already or has been audited."""
    lock_community(session, call.community)
    case = session.get_one(Case, case_id)
    if case.erased_at or not case.current:
        return
    queued = select(Job.action, Job.rule).where(Job.case_id == case.id, Job.source == Source.CALLER)
    audited = select(Decision.proposed, Decision.proposed_rule).where(
        Decision.case_id == case.id, Decision.source == Source.CALLER, col(Decision.current)
    )
    if (session.exec(queued).first() or session.exec(audited).first()) != (action, rule):
        add_jobs(session, [job_for(case, Source.CALLER, action, rule)])
        session.add(call.event("caller_proposed", case, f"To {action} it."))


def _finish(call: Call, case: Case, source: Source) -> None:
    for _ in range(_TRIES):
        with call.store.read() as session:
            query = select(Job).where(Job.case_id == case.id, Job.source == source)
            jobs = session.exec(query).all()
        if not jobs:
            return
        call.engine.pipeline.do(jobs, call.now)
    raise ModelUnavailableError("The rules kept changing during an audit.")
