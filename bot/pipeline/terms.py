"""The terms that a community's audits are made under. A change voids what it touches."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

import sqlalchemy as sa
from sqlmodel import Session, col, delete, func, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from bot.audit import score
from bot.audit.auditor import Auditor
from bot.audit.prompt import rules_digest
from bot.audit.stability import Calibration
from bot.model.ledger import CUT_OFF
from bot.pipeline.adopted import adopted_limits
from bot.pipeline.answering import Answering
from bot.pipeline.jobs import add_jobs, job_for
from bot.settings import GateSettings, Settings
from bot.store.calibrations import calibration_of
from bot.store.communities import set_problem
from bot.store.gates import StoredGate
from bot.store.rulebooks import Edition, describe_changes, edition
from bot.store.tables import Case, Community, DecisionText, Job, Source
from bot.store.tables.decisions import ALL_AUDITS
from rules import Kind

KINDS: tuple[Kind, ...] = get_args(Kind)
# A change to any of these touches all the evidence.
_CHANGES = {
    "auditor": "the model or its prompt",
    "calibration": "the calibration",
    "embedder": "the way precedents are found",
    "score": "the way decisions are ranked",
}
# The parts that come from a process's own settings, or from its release.
_SETTINGS = {part: _CHANGES[part] for part in ("auditor", "embedder", "score")} | {
    "output_limit": "model.max_output_tokens"
}
ANSWERS_PROBLEM = "answers"  # its key in `Community.problems`


@dataclass(frozen=True)
class Terms:
    edition: Edition
    calibration: Calibration
    human_only: frozenset[str]
    unknown_human_only: tuple[str, ...]  # names in the settings that match no rule
    limits: GateSettings
    auditor: str  # its name
    server: str  # a digest of the model's address, which may hold a password
    basis: dict[str, str]


def terms_of(
    session: Session, settings: Settings, community: str, auditor: Auditor, embedder: str
) -> Terms:
    latest = edition(session, community)
    calibration = calibration_of(session, auditor.name)
    named = {name: latest.rulebook.find(name) for name in settings.of(community).human_only_rules}
    human_only = frozenset(rule.id for rule in named.values() if rule)
    unknown = tuple(name for name, rule in named.items() if rule is None)
    basis: dict[str, str] = {
        "rules": str(latest.version),
        **{str(kind): rules_digest(latest.rulebook, kind) for kind in KINDS},
        "human_only": ",".join(sorted(human_only)),
        "unknown_human_only": ",".join(unknown),
        "auditor": auditor.basis,
        "calibration": f"{calibration.digest}/{settings.gate.min_stability}",
        "embedder": embedder,
        "score": str(score.VERSION),
        "output_limit": str(settings.model.max_output_tokens),
    }
    limits = settings.gate_of(community)
    server = hashlib.sha256(settings.model.base_url.encode()).hexdigest()[:16]
    return Terms(latest, calibration, human_only, unknown, limits, auditor.name, server, basis)


def other_settings(community: Community, terms: Terms) -> list[str]:
    """In words, how these settings differ from those that the community's record is kept under.

    New rules and a new calibration are no part of it: every process finds them in the store.
    """
    old, new = community.basis, terms.basis
    if not old:
        return []
    differs = {words: old.get(part, new[part]) != new[part] for part, words in _SETTINGS.items()}
    differs["the [gate] settings"] = adopted_limits(community) not in (None, terms.limits)
    names = ("human_only", "unknown_human_only")
    # Under new rules, the same names may match other rules.
    differs["human_only_rules"] = old["rules"] == new["rules"] and any(
        old.get(part, "") != new[part] for part in names
    )
    return [words for words, is_different in differs.items() if is_different]


def adopt(stored: StoredGate, terms: Terms, now: datetime) -> None:
    """Void the evidence that new terms touch, and put its cases in line to be audited again."""
    session, community = stored.session, stored.community
    old, new = community.basis, terms.basis
    if old == new:
        return
    if old.get("calibration") not in (None, new["calibration"]):
        community.tuned_through = session.exec(select(func.max(Case.id))).one() or 0
    set_problem(community, "human_only", _unknown_rule_problem(terms))
    community.basis = new
    if old.get("auditor") != new["auditor"]:
        community.answering = {}
        set_problem(community, ANSWERS_PROBLEM, None)
    if old.get("output_limit") != new["output_limit"]:
        _retry_cut_off(session, community)
    changed = [words for part, words in _CHANGES.items() if old.get(part) != new[part]]
    kinds = {kind for kind in KINDS if changed or old.get(kind) != new[kind]}
    rules = set(filter(None, old.get("human_only", "").split(","))) ^ terms.human_only
    if kinds or rules:
        reason = _reason(session, community.name, old, terms, changed, rules)
        void_and_audit_again(stored, terms, kinds, rules, reason, now)
    # While a name matched no rule, every item was held.
    if old.get("unknown_human_only", "") != new["unknown_human_only"]:
        waiting = session.exec(_audited_cases(community).where(col(Case.waiting)))
        add_jobs(session, [job_for(case, Source.BOT) for case in waiting])


def void_and_audit_again(
    stored: StoredGate, terms: Terms, kinds: set[Kind], rules: set[str], reason: str, now: datetime
) -> None:
    """Void the evidence on some kinds of item and some rules, and put its latest cases in line."""
    session, community = stored.session, stored.community
    community.start_epoch(kinds | rules)
    touches = None if kinds == set(KINDS) else lambda rule, kind: kind in kinds or rule in rules
    stored.keep(stored.gate.void(reason, touches), now)

    under_rules = _current_audits(community).where(
        ALL_AUDITS.source == Source.BOT,
        ALL_AUDITS.proposed_rule.in_(rules) | ALL_AUDITS.citation.in_(rules),
    )
    touched = or_(col(Case.kind).in_(kinds), col(Case.id).in_(under_rules) if rules else False)
    cases = select(Case.id).where(Case.community == community.name, touched)
    probes = delete(Job).where(col(Job.source) == Source.PROBE)
    session.exec(probes.where(col(Job.community) == community.name, col(Job.case_id).in_(cases)))
    readable = _audited_cases(community).where(touched)
    latest = readable.order_by(col(Case.arrived_at).desc()).limit(terms.limits.reaudit_cases)
    recent = session.exec(latest).all()
    waiting = session.exec(readable.where(col(Case.waiting))).all()
    add_jobs(session, [job_for(case, Source.BOT) for case in [*reversed(recent), *waiting]])


def _retry_cut_off(session: Session, community: Community) -> None:
    """The limit is part of a request's key, so the ledger will not serve the cut-off reply."""
    cut_off = (
        _current_audits(community)
        .join(DecisionText, col(DecisionText.decision_id) == ALL_AUDITS.id)
        .where(col(DecisionText.reasoning) == CUT_OFF)
    )
    readable = _audited_cases(community).where(col(Case.id).in_(cut_off))
    cases = {case.id: case for case in session.exec(readable)}
    asked = cut_off.add_columns(ALL_AUDITS.source, ALL_AUDITS.proposed, ALL_AUDITS.proposed_rule)
    jobs = [
        job_for(cases[id_], source, *(() if source is Source.BOT else given))
        for id_, source, *given in session.connection().execute(asked.order_by(ALL_AUDITS.case_id))
        if id_ in cases
    ]
    add_jobs(session, jobs)
    answering = Answering.model_validate(community.answering)
    answering.recent = [fault for fault in answering.recent if fault != CUT_OFF]
    community.answering = answering.dump()
    set_problem(community, ANSWERS_PROBLEM, answering.problem())


def _current_audits(community: Community) -> sa.Select[tuple[int]]:
    """Their cases' ids."""
    return sa.select(ALL_AUDITS.case_id).where(
        ALL_AUDITS.community == community.name, ALL_AUDITS.current
    )


def _audited_cases(community: Community) -> SelectOfScalar[Case]:
    """Those whose text is still there, and still stands or was judged."""
    return select(Case).where(
        Case.community == community.name,
        col(Case.audited),
        col(Case.erased_at).is_(None),
        or_(col(Case.current), col(Case.verdict).is_not(None)),
    )


def _reason(
    session: Session,
    community: str,
    old: dict[str, str],
    terms: Terms,
    changed: list[str],
    rules: set[str],
) -> str:
    today = terms.edition.rulebook
    if old and any(old.get(kind) not in (None, terms.basis[kind]) for kind in KINDS):
        earlier = edition(session, community, int(old["rules"])).rulebook
        changed = [f"the rules ({describe_changes(earlier, today)})", *changed]
    if rules:
        titles = ", ".join(f"“{rule.title}”" for rule in today.rules if rule.id in rules)
        changed = [*changed, "the list of rules kept for people" + (titles and f" ({titles})")]
    return f"There was a change to {' and '.join(changed)}, so the record that it touches is void."


def _unknown_rule_problem(terms: Terms) -> str | None:
    if not terms.unknown_human_only:
        return None
    return (
        f"human_only_rules names “{terms.unknown_human_only[0]}”, which matches no rule, so every "
        "item goes to a person. Use a title from `modgate rules show`."
    )
