"""Moderators' decisions: they reveal blind proposals, feed the gate and become precedents."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial

from sqlmodel import Session, col, select

from bot.items import Action
from bot.judgement import NO_RULE
from bot.pipeline.discounts import Discounts
from bot.pipeline.inputs import Verdict
from bot.pipeline.jobs import add_jobs, drop_jobs, job_for
from bot.pipeline.relations import can_count
from bot.store.gates import StoredGate
from bot.store.tables import Case, Community, Decision, Discount, Event, Job, Outcome, Source
from bot.store.tables.cases import NOT_OF_THE_TEXT
from bot.team import Team
from rules import Rulebook

_BATCH = 500
_DOUBTFUL = (Discount.HASTY, Discount.APP)
# It names nobody, since it is repeated in modmail, which cannot be erased.
_APP_WITHDRAWN = (
    "An account that decided items no longer counts as a person, and the rest of the record is "
    "not enough."
)


def record_verdicts(stored: StoredGate, rulebook: Rulebook, verdicts: Sequence[Verdict]) -> None:
    """Apply verdicts, oldest first. Repeats and stale ones change nothing."""
    session, community = stored.session, stored.community
    versions = _versions(session, community.name, {each.item_id for each in verdicts})
    decisions = _decisions(session, [c for cases in versions.values() for c in cases])
    before = {case.id: case.verdict for cases in versions.values() for case in cases}
    discounts = Discounts(session, community)
    new: dict[int, Case] = {}
    repeated: dict[int, Case] = {}
    for verdict in verdicts:
        case = _judged_version(versions[verdict.item_id], verdict)
        if case is None or (case.verdict_at is not None and verdict.at < case.verdict_at):
            continue
        if _adds_nothing(case, verdict, discounts.team):
            repeated[case.id] = case
        else:
            if new.pop(case.id, None) and discounts.team.is_person(case.verdict_by):
                _weigh(stored, case, decisions[case.id], only_dissent=True)  # soon overruled
            if verdict.action is not case.verdict:
                case.verdict_reason = case.verdict_rule = None
                case.verdict_changed = case.verdict is not None
            case.verdict, case.verdict_by, case.verdict_discount = verdict.action, verdict.by, None
            new[case.id] = case
        case.verdict_at = verdict.at
        _name_rule(case, verdict.reason, rulebook)
        for version in versions[verdict.item_id][: versions[verdict.item_id].index(case) + 1]:
            for decision in decisions[version.id]:
                decision.hidden = False
                if version is not case:
                    count_reversal(stored, case, decision)

    discounts.note(new.values(), repeated.values(), timed=all(each.timed for each in verdicts))
    found_apps = discounts.settle()
    for case in new.values():
        case.verdict_discount = discounts.due.pop(case.id, None)
    if verdicts:
        apply_discounts(stored, discounts.due, found_apps, max(each.at for each in verdicts))
    for case in new.values():
        # The first verdict showed the bot's view, so agreeing after it vouches for nothing.
        _weigh(stored, case, decisions[case.id], only_dissent=before[case.id] is not None)
    # What was never a precedent stays unmarked, or it would crowd the real ones out at a start.
    touched = (new | repeated).values()
    mark_precedents_changed(community, (c for c in touched if before[c.id] or _is_of_the_text(c)))
    _line_up_audits(session, [c for c in new.values() if c.verdict is not before[c.id]], decisions)


def record_reasons(
    stored: StoredGate, rulebook: Rulebook, reasons: Mapping[str, str], now: datetime
) -> None:
    """Note the removal reasons, by item, that moderators gave after removing."""
    named = []
    for item_id, cases in _versions(stored.session, stored.community.name, reasons).items():
        if removed := [case for case in cases if case.verdict is Action.REMOVE]:
            _name_rule(removed[-1], reasons[item_id], rulebook)
            named.append(removed[-1])
    mark_precedents_changed(stored.community, filter(_is_of_the_text, named))
    discounts = Discounts(stored.session, stored.community)
    discounts.note((), [c for c in named if c.verdict_discount is Discount.SWEPT], timed=True)
    apply_discounts(stored, discounts.due, (), now)


def apply_discounts(
    stored: StoredGate,
    due: Mapping[int, Discount | None],
    found_apps: Iterable[str],
    now: datetime,
) -> None:
    """Change the discounts of earlier verdicts, and with them the evidence and the precedents."""
    session, community = stored.session, stored.community
    for name in found_apps:
        why = Team(community.accounts).account(name).ground.value
        session.add(
            Event(community=community.name, at=now, kind="counted_as_app", subject=name, reason=why)
        )
    # A sweep takes back three cases at most, which is less than an open bound may wander.
    lost_an_app = False
    ids = sorted(due)
    for start in range(0, len(ids), _BATCH):
        query = select(Case).where(col(Case.id).in_(ids[start : start + _BATCH]))
        cases = session.exec(query.order_by(col(Case.id))).all()
        decisions = _decisions(session, cases)
        changed = [c for c in cases if _is_of_the_text(c) == (due[c.id] in NOT_OF_THE_TEXT)]
        for case in cases:
            case.verdict_discount = due[case.id]
            for decision in decisions[case.id]:
                if case.verdict_discount is None:
                    _count_late(stored, case, decision, now)
                elif not _counts_against(stored, case, decision) and _withdraw(
                    stored, case, decision
                ):
                    lost_an_app |= case.verdict_discount is Discount.APP
                if decision.source is Source.MODERATOR and not _is_worth_auditing(case):
                    decision.current = False
        mark_precedents_changed(community, changed)
        _line_up_audits(session, changed, decisions)
    if lost_an_app:
        stored.keep(stored.gate.prove_again(_APP_WITHDRAWN), now)


def mark_precedents_changed(community: Community, cases: Iterable[Case]) -> None:
    """Call with the community locked, after changing a case's verdict, review or text."""
    community.precedent_revision += 1
    for case in cases:
        case.precedent_revision = community.precedent_revision


def weigh_verdict(stored: StoredGate, case: Case, decision: Decision) -> None:
    """Tell the gate what the team's decision says about one of the bot's."""
    if case.verdict is None or case.verdict_at is None:
        return
    count_reversal(stored, case, decision)
    dissent = case.verdict is not decision.proposed
    at = max(case.verdict_at, decision.at)
    # The first verdict showed the bot's view, so a later one can add dissent but not take it back.
    is_news = decision.dissent is None or (dissent and not decision.dissent)
    if is_news and _is_evidence(stored, case, decision):
        gate = stored.gate
        first = partial(gate.record_verdict, dissent=dissent, fresh=decision.live)
        tell = first if decision.dissent is None else gate.revise_verdict
        since = proposed_at(case, decision)
        stored.keep(tell(decision.cell, relation=decision.relation, proposed_at=since, at=at), at)
        decision.dissent = dissent


def count_reversal(stored: StoredGate, case: Case, decision: Decision) -> None:
    """`case` is the version that the bot acted on, or any later one. No discount applies."""
    is_opposite = case.verdict is decision.proposed.opposite
    if is_opposite and case.verdict_at and decision.outcome is Outcome.ACTED:
        stored.reverse(decision, max(case.verdict_at, decision.at))


def proposed_at(case: Case, decision: Decision) -> datetime:
    """For a case that was audited again, when it first came: it predates any later shutting."""
    return decision.at if decision.live else case.arrived_at


def _is_evidence(stored: StoredGate, case: Case, decision: Decision) -> bool:
    """A person's blind decision on an item that the bot saw waiting, and could have acted on."""
    is_tried = case.tried and not decision.live and decision.dissent is None
    was_tuned_on = case.id <= stored.community.tuned_through or is_tried
    return (
        can_count(case, decision)
        and (case.verdict_discount is None or _counts_against(stored, case, decision))
        and not was_tuned_on
        and stored.counts(decision)
    )


def _counts_against(stored: StoredGate, case: Case, decision: Decision) -> bool:
    """Dissent counts though it was hasty, or its account only looks like an app.

    A team that removes one by one, and keeps in bulk, would otherwise seem always to agree.
    """
    if case.verdict is decision.proposed or case.verdict_discount not in _DOUBTFUL:
        return False
    ground = Team(stored.community.accounts).account(case.verdict_by or "").ground
    return ground.is_person or ground.is_guess_of_app


def disagreement(case: Case, decision: Decision) -> Iterable[Job]:
    """An audit of the moderator's decision, where it differs from the bot's."""
    is_own = decision.source is Source.BOT and decision.current
    if is_own and case.verdict is decision.proposed.opposite and _is_worth_auditing(case):
        yield job_for(case, Source.MODERATOR, case.verdict, case.verdict_rule or NO_RULE)


def _is_of_the_text(case: Case) -> bool:
    """Whether the verdict is a person's view of these words."""
    return case.verdict_discount not in NOT_OF_THE_TEXT


def _is_worth_auditing(case: Case) -> bool:
    names_a_rule = case.verdict_discount is Discount.SWEPT and case.verdict_rule is not None
    return case.erased_at is None and (_is_of_the_text(case) or names_a_rule)


def _adds_nothing(case: Case, verdict: Verdict, team: Team) -> bool:
    """The same decision again: by the same account, or by an app after a person."""
    is_echo = team.is_person(case.verdict_by) and not team.is_person(verdict.by)
    return verdict.action is case.verdict and (verdict.by == case.verdict_by or is_echo)


def _weigh(
    stored: StoredGate, case: Case, decisions: Iterable[Decision], *, only_dissent: bool
) -> None:
    for decision in decisions:
        if not only_dissent or case.verdict is not decision.proposed:
            weigh_verdict(stored, case, decision)


def _withdraw(stored: StoredGate, case: Case, decision: Decision) -> bool:
    """Take back what the case's verdict told the gate. Returns whether that was agreement."""
    dissent = case.verdict is not decision.proposed
    # What differs from this verdict was told by an earlier one, and stays.
    if decision.dissent != dissent or not stored.counts(decision):
        return False
    stored.gate.withdraw_verdict(
        decision.cell,
        dissent=dissent,
        fresh=decision.live,
        relation=decision.relation,
        proposed_at=proposed_at(case, decision),
    )
    decision.dissent = None
    return not dissent


def _count_late(stored: StoredGate, case: Case, decision: Decision, now: datetime) -> None:
    """A verdict that has lost its discount is evidence after all, but no fresh case."""
    if decision.dissent is None and _is_evidence(stored, case, decision):
        decision.dissent = case.verdict is not decision.proposed
        changes = stored.gate.record_verdict(
            decision.cell,
            dissent=decision.dissent,
            fresh=False,
            relation=decision.relation,
            proposed_at=proposed_at(case, decision),
            at=now,
        )
        stored.keep(changes, now)


def _line_up_audits(
    session: Session, cases: Collection[Case], decisions: Mapping[int, list[Decision]]
) -> None:
    """After a change of verdict. History that says nothing of its text is not audited at all."""
    drop_jobs(session, [case.id for case in cases], Source.MODERATOR)
    unwanted = [c.id for c in cases if not (c.live or c.waiting or _is_worth_auditing(c))]
    drop_jobs(session, unwanted, Source.BOT)
    add_jobs(session, [job for c in cases for d in decisions[c.id] for job in disagreement(c, d)])


def _decisions(session: Session, cases: Iterable[Case]) -> dict[int, list[Decision]]:
    decisions: dict[int, list[Decision]] = defaultdict(list)
    audited = [case.id for case in cases if case.audited or case.live]
    for decision in session.exec(select(Decision).where(col(Decision.case_id).in_(audited))):
        decisions[decision.case_id].append(decision)
    return decisions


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
