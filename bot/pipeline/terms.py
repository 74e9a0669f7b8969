"""The terms that a community's audits are made under. A change voids what it touches."""

from dataclasses import dataclass
from datetime import datetime
from typing import get_args

import sqlalchemy as sa
from sqlmodel import Session, col, delete, func, or_, select

from bot.audit import score
from bot.audit.auditor import Auditor
from bot.audit.prompt import rules_digest
from bot.audit.stability import Calibration
from bot.pipeline.jobs import add_jobs, job_for
from bot.settings import Settings
from bot.store.calibrations import calibration_of
from bot.store.communities import set_problem
from bot.store.gates import StoredGate
from bot.store.rulebooks import Edition, describe_changes, edition
from bot.store.tables import Case, Community, Decision, Job, Source
from rules import Kind

KINDS: tuple[Kind, ...] = get_args(Kind)
# A change to any of these touches all the evidence.
_CHANGES = {
    "auditor": "the model or its prompt",
    "calibration": "the calibration",
    "embedder": "the way precedents are found",
    "score": "the way decisions are ranked",
}


@dataclass(frozen=True)
class Terms:
    edition: Edition
    calibration: Calibration
    human_only: frozenset[str]
    unknown_human_only: tuple[str, ...]  # names in the settings that match no rule
    link_removals: bool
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
    }
    link_removals = settings.gate_of(community).link_removals
    return Terms(latest, calibration, human_only, unknown, link_removals, basis)


def adopt(stored: StoredGate, terms: Terms, reaudit_cases: int, now: datetime) -> None:
    """Void the evidence that new terms touch, and put its cases in line to be audited again."""
    session, community = stored.session, stored.community
    old, new = community.basis, terms.basis
    if old == new:
        return
    if old.get("calibration") not in (None, new["calibration"]):
        community.tuned_through = session.exec(select(func.max(Case.id))).one() or 0
    set_problem(community, "human_only", _unknown_rule_problem(terms))
    community.basis = new
    changed = [words for part, words in _CHANGES.items() if old.get(part) != new[part]]
    kinds = {kind for kind in KINDS if changed or old.get(kind) != new[kind]}
    rules = set(filter(None, old.get("human_only", "").split(","))) ^ terms.human_only
    # While a name matched no rule, every item was held.
    were_held = old.get("unknown_human_only", "") != new["unknown_human_only"]
    if kinds or rules:
        community.epoch += 1
        community.voided = community.voided | dict.fromkeys(kinds | rules, community.epoch)
        reason = _reason(session, community.name, old, terms, changed, rules)
        is_everything = kinds == set(KINDS)
        touches = None if is_everything else lambda rule, kind: kind in kinds or rule in rules
        stored.keep(stored.gate.void(reason, touches), now)
    _audit_again(session, community, kinds, rules, reaudit_cases, all_waiting=were_held)


def _reason(
    session: Session,
    community: str,
    old: dict[str, str],
    terms: Terms,
    changed: list[str],
    rules: set[str],
) -> str:
    if old and any(old.get(kind) not in (None, terms.basis[kind]) for kind in KINDS):
        earlier = edition(session, community, int(old["rules"])).rulebook
        changed = [f"the rules ({describe_changes(earlier, terms.edition.rulebook)})", *changed]
    if rules:
        changed = [*changed, "the list of rules kept for people"]
    return f"There was a change to {' and '.join(changed)}, so the record that it touches is void."


def _audit_again(
    session: Session,
    community: Community,
    kinds: set[Kind],
    rules: set[str],
    most: int,
    *,
    all_waiting: bool,
) -> None:
    audits = sa.inspect(Decision, raiseerr=True).local_table.c  # the bare table hides nothing
    under_rules = sa.select(audits.case_id).where(
        audits.community == community.name,
        audits.proposed_rule.in_(rules) | audits.citation.in_(rules),
    )
    touched = or_(col(Case.kind).in_(kinds), col(Case.id).in_(under_rules) if rules else False)
    cases = select(Case.id).where(Case.community == community.name, touched)
    probes = delete(Job).where(col(Job.source) == Source.PROBE)
    session.exec(probes.where(col(Job.community) == community.name, col(Job.case_id).in_(cases)))
    readable = select(Case).where(
        Case.community == community.name,
        col(Case.audited),
        col(Case.erased_at).is_(None),
        or_(col(Case.current), col(Case.verdict).is_not(None)),
    )
    latest = readable.where(touched).order_by(col(Case.arrived_at).desc()).limit(most)
    recent = session.exec(latest).all()
    waiting = session.exec(readable.where(col(Case.waiting), or_(touched, all_waiting))).all()
    add_jobs(session, [job_for(case, Source.BOT) for case in [*reversed(recent), *waiting]])


def _unknown_rule_problem(terms: Terms) -> str | None:
    if not terms.unknown_human_only:
        return None
    return (
        f"human_only_rules names “{terms.unknown_human_only[0]}”, which matches no rule, so every "
        "item goes to a person. Use a title from `modgate rules show`."
    )
