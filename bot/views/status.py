"""Where a community stands: its mode, its health, and what each cohort still lacks."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from bot.gate import Gate, Standing
from bot.judgement import PRECEDENT_AUDITOR, Cell, Relation
from bot.settings import Settings
from bot.store.gates import gate_of
from bot.store.rulebooks import find_edition
from bot.store.tables import Case, Community, Job
from bot.store.tables.decisions import ALL_AUDITS, CELL_COLUMNS


@dataclass(frozen=True)
class CohortStatus:
    label: str  # holds a rule's title: escape it
    standing: Standing

    def as_json(self) -> dict[str, Any]:
        return {"label": self.label} | self.standing.as_json()


@dataclass(frozen=True)
class Status:
    community: str
    mode: str
    paused_by: str | None
    auditor: str | None
    rules_version: int | None
    waiting: int
    audits_to_do: int
    last_poll_at: datetime | None
    last_item_at: datetime | None
    problems: list[str]
    cohorts: list[CohortStatus]

    @property
    def is_estimate(self) -> bool:
        """Whether the figures come from precedent alone, with no reading of the rules."""
        return self.auditor == PRECEDENT_AUDITOR

    @property
    def open_cohorts(self) -> list[CohortStatus]:
        return [cohort for cohort in self.cohorts if cohort.standing.open]

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "last_poll_at": self.last_poll_at and self.last_poll_at.isoformat(),
            "last_item_at": self.last_item_at and self.last_item_at.isoformat(),
            "estimated_from_precedent": self.is_estimate,
            "cohorts": [cohort.as_json() for cohort in self.cohorts],
        }


def status_of(session: Session, settings: Settings, community: Community, now: datetime) -> Status:
    name = community.name
    latest = find_edition(session, name)
    if community.origin != "live":
        now = community.last_item_at or now
    standings = gate_as_shown(session, settings, community).standings(now)
    if community.origin == "undated log":
        standings = [replace(s, wait=s.wait and replace(s.wait, days=None)) for s in standings]
    waiting = select(func.count()).where(Case.community == name, col(Case.waiting).is_(True))
    auditor = auditor_of(community)
    if auditor == PRECEDENT_AUDITOR:
        standings = [replace(standing, di=None) for standing in standings]
    return Status(
        community=name,
        mode=settings.of(name).mode if community.origin == "live" else "replay",
        paused_by=community.paused_by,
        auditor=auditor,
        rules_version=latest.version if latest else None,
        waiting=session.exec(waiting).one(),
        audits_to_do=session.exec(select(func.count()).where(Job.community == name)).one(),
        last_poll_at=community.last_poll_at,
        last_item_at=community.last_item_at,
        problems=list(community.problems.values()),
        cohorts=[CohortStatus(s.cohort.label(latest.rulebook), s) for s in standings if latest],
    )


def auditor_of(community: Community) -> str | None:
    return community.basis.get("auditor", "").rpartition("@")[0] or None


def gate_as_shown(session: Session, settings: Settings, community: Community) -> Gate:
    """Without the blind cases in the queue: a cohort's count going up would tell the proposal."""
    gate = gate_of(community, settings)
    waiting = select(Case.id).where(Case.community == community.name, col(Case.waiting).is_(True))
    audits = ALL_AUDITS
    query = sa.select(
        *CELL_COLUMNS, audits.level, audits.inverse, audits.clear, audits.at, audits.epoch
    )
    query = query.add_columns(audits.probe_failed).where(
        audits.case_id.in_(waiting), audits.hidden, audits.relation != Relation.COPY
    )
    for row in session.connection().execute(query):
        cell = Cell(*row[: len(CELL_COLUMNS)])
        if not community.counts(row.epoch, cell):
            continue
        gate.withhold(
            cell, defensible=row.level < 3, ambiguous=row.inverse, clear=row.clear, at=row.at
        )
        if row.probe_failed is not None:
            gate.withhold_probe(failed=row.probe_failed)
    return gate
