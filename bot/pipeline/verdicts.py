"""Moderators' decisions: they reveal blind proposals, feed the gate and become precedents."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial

from sqlmodel import Session, col, select

from bot.items import Action
from bot.judgement import NO_RULE
from bot.pipeline.inputs import Verdict
from bot.pipeline.jobs import add_jobs, drop_jobs, job_for
from bot.pipeline.relations import can_count
from bot.store.gates import StoredGate
from bot.store.tables import Case, Community, Decision, Job, Outcome, Source
from rules import Rulebook


def record_verdicts(stored: StoredGate, rulebook: Rulebook, verdicts: Sequence[Verdict]) -> None:
    """Apply verdicts, oldest first. Repeats and stale ones change nothing."""
    session = stored.session
    versions = _versions(session, stored.community.name, {each.item_id for each in verdicts})
    decisions: dict[int, list[Decision]] = defaultdict(list)
    audited = [c.id for cases in versions.values() for c in cases if c.audited or c.live]
    for decision in session.exec(select(Decision).where(col(Decision.case_id).in_(audited))):
        decisions[decision.case_id].append(decision)
    decided = {}
    for verdict in verdicts:
        case = _judged_version(versions[verdict.item_id], verdict)
        if case is None or (case.verdict_at is not None and verdict.at < case.verdict_at):
            continue
        if verdict.action is not case.verdict:
            case.verdict_reason = case.verdict_rule = None
            decided[case.id] = case
        case.verdict, case.verdict_at, case.verdict_by = verdict.action, verdict.at, verdict.by
        _name_rule(case, verdict.reason, rulebook)
        mark_precedents_changed(stored.community, [case])
        for version in versions[verdict.item_id][: versions[verdict.item_id].index(case) + 1]:
            for decision in decisions[version.id]:
                decision.hidden = False
        for decision in decisions[case.id]:
            weigh_verdict(stored, case, decision)
    drop_jobs(session, decided.keys(), Source.MODERATOR)
    add_jobs(
        session,
        [job for c in decided.values() for d in decisions[c.id] for job in disagreement(c, d)],
    )


def record_reasons(
    session: Session, community: Community, rulebook: Rulebook, reasons: Mapping[str, str]
) -> None:
    """Note the removal reasons, by item, that moderators gave after removing."""
    for item_id, cases in _versions(session, community.name, reasons).items():
        if removed := [case for case in cases if case.verdict is Action.REMOVE]:
            _name_rule(removed[-1], reasons[item_id], rulebook)
            mark_precedents_changed(community, removed[-1:])


def mark_precedents_changed(community: Community, cases: Iterable[Case]) -> None:
    """Call with the community locked, after changing a case's verdict, review or text."""
    community.precedent_revision += 1
    for case in cases:
        case.precedent_revision = community.precedent_revision


def weigh_verdict(stored: StoredGate, case: Case, decision: Decision) -> None:
    """Tell the gate what the team's decision says about one of the bot's."""
    if case.verdict is None or case.verdict_at is None:
        return
    dissent = case.verdict is not decision.proposed
    at = max(case.verdict_at, decision.at)
    if dissent and decision.outcome is Outcome.ACTED:
        stored.reverse(decision, at)
    # The first verdict showed the bot's view, so a later one can add dissent but not take it back.
    is_news = decision.dissent is None or (dissent and not decision.dissent)
    if is_news and _is_evidence(stored, case, decision):
        gate = stored.gate
        first = partial(gate.record_verdict, dissent=dissent, fresh=decision.live)
        tell = first if decision.dissent is None else gate.revise_verdict
        since = proposed_at(case, decision)
        stored.keep(tell(decision.cell, relation=decision.relation, proposed_at=since, at=at), at)
        decision.dissent = dissent


def proposed_at(case: Case, decision: Decision) -> datetime:
    """For a case that was audited again, when it first came: it predates any later shutting."""
    return decision.at if decision.live else case.arrived_at


def _is_evidence(stored: StoredGate, case: Case, decision: Decision) -> bool:
    """A person's blind decision on an item that the bot saw waiting, and could have acted on."""
    was_tuned_on = case.id <= stored.community.tuned_through or (case.tried and not decision.live)
    return (
        can_count(case, decision)
        and case.verdict_discount is None
        and not was_tuned_on
        and stored.counts(decision)
    )


def disagreement(case: Case, decision: Decision) -> Iterable[Job]:
    """An audit of the moderator's decision, where it differs from the bot's."""
    is_own = decision.source is Source.BOT and decision.current
    if is_own and case.verdict is decision.proposed.opposite and case.erased_at is None:
        yield job_for(case, Source.MODERATOR, case.verdict, case.verdict_rule or NO_RULE)


def _versions(session: Session, community: str, item_ids: Iterable[str]) -> dict[str, list[Case]]:
    versions: dict[str, list[Case]] = defaultdict(list)
    query = select(Case).where(col(Case.item_id).in_(list(item_ids)))
    for case in sorted(session.exec(query), key=lambda case: case.id):
        if case.community == community:
            versions[case.item_id].append(case)
    return versions


def _judged_version(versions: list[Case], verdict: Verdict) -> Case | None:
    """The text that the moderator had before them."""
    for case in reversed(versions):
        # Reddit counts in seconds. In a tie, text that still waits was not the one decided.
        if (
            case.edited_at is None
            or case.edited_at < verdict.at
            or (case.edited_at == verdict.at and not case.waiting)
        ):
            return case
    return None


def _name_rule(case: Case, reason: str | None, rulebook: Rulebook) -> None:
    if reason and case.verdict is Action.REMOVE:
        rule = rulebook.find(reason)
        case.verdict_reason, case.verdict_rule = reason, rule.id if rule else None
