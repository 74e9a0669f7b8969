"""The terms that a community's audits are made under. When they change, the evidence is void."""

from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, delete, func, or_, select

from bot.audit.auditor import Auditor
from bot.audit.stability import Calibration
from bot.pipeline.jobs import add_jobs, job_for
from bot.settings import Settings
from bot.store.calibrations import calibration_of
from bot.store.communities import set_problem
from bot.store.gates import StoredGate
from bot.store.rulebooks import Edition, edition
from bot.store.tables import Case, Job, Source

_CHANGES = {
    "rules": "the rules",
    "human_only": "the list of rules kept for people",
    "auditor": "the model or its prompt",
    "calibration": "the calibration",
    "embedder": "the way precedents are found",
}


@dataclass(frozen=True)
class Terms:
    edition: Edition
    calibration: Calibration
    human_only: frozenset[str]
    unknown_human_only: tuple[str, ...]  # names in the settings that match no rule
    basis: dict[str, str]


def terms_of(
    session: Session, settings: Settings, community: str, auditor: Auditor, embedder: str
) -> Terms:
    latest = edition(session, community)
    calibration = calibration_of(session, auditor.name)
    named = {name: latest.rulebook.find(name) for name in settings.of(community).human_only_rules}
    human_only = frozenset(rule.id for rule in named.values() if rule)
    unknown = tuple(name for name, rule in named.items() if rule is None)
    basis = {
        "rules": str(latest.version),
        "human_only": ",".join([*sorted(human_only), *unknown]),
        "auditor": auditor.basis,
        "calibration": f"{calibration.digest}/{settings.gate.min_stability}",
        "embedder": embedder,
    }
    return Terms(latest, calibration, human_only, unknown, basis)


def adopt(stored: StoredGate, terms: Terms, reaudit_cases: int, now: datetime) -> None:
    """Shut the gate, and put recent and waiting cases in line to be audited again."""
    session, community = stored.session, stored.community
    if community.basis == terms.basis:
        return
    changed = [
        words for part, words in _CHANGES.items() if community.basis.get(part) != terms.basis[part]
    ]
    reason = f"There was a change to {' and '.join(changed)}, so the earlier record is void."
    if community.basis.get("calibration") not in (None, terms.basis["calibration"]):
        community.tuned_through = session.exec(select(func.max(Case.id))).one() or 0
    community.basis = terms.basis
    community.epoch += 1
    stored.keep(stored.gate.rebase(str(community.epoch), reason=reason, at=now), now)
    set_problem(community, "human_only", _unknown_rule_problem(terms))

    probes = delete(Job).where(col(Job.source) == Source.PROBE)
    session.exec(probes.where(col(Job.community) == community.name))
    readable = select(Case).where(
        Case.community == community.name,
        col(Case.audited),
        col(Case.erased_at).is_(None),
        or_(col(Case.current), col(Case.verdict).is_not(None)),
    )
    recent = session.exec(readable.order_by(col(Case.arrived_at).desc()).limit(reaudit_cases)).all()
    waiting = session.exec(readable.where(col(Case.waiting))).all()
    add_jobs(session, [job_for(case, Source.BOT) for case in [*reversed(recent), *waiting]])


def _unknown_rule_problem(terms: Terms) -> str | None:
    if not terms.unknown_human_only:
        return None
    return (
        f"human_only_rules names “{terms.unknown_human_only[0]}”, which matches no rule, so every "
        "item goes to a person. Use a title from `modgate rules show`."
    )
