"""The bot's stored decisions, read back to be counted or put through a gate again.

Use a session from `Store.read`, which hides blind proposals.
"""

from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Any

from sqlalchemy import ColumnElement, Row, select
from sqlmodel import Session, col

from bot.items import Action
from bot.judgement import Cell, Doubt, Hold
from bot.pipeline.permissions import Permissions, Unpermitted
from bot.pipeline.relations import Origin
from bot.store.tables import Case, CaseText, Community, Decision, Discount, Source
from bot.store.tables.cases import NOT_OF_THE_TEXT
from bot.views.figures import PERMISSION_COLUMNS
from bot.views.gate_runs import Judged, with_relations

_COLUMNS: tuple[Any, ...] = (
    *PERMISSION_COLUMNS,
    *(Decision.case_id, Decision.arrived_at, Decision.epoch, Decision.live, Decision.relation),
    *(Decision.proposed_rule, Decision.tier, Decision.kind, Decision.level, Decision.inverse),
    *(Decision.clear, Decision.doubts, Decision.holds, Decision.probe_failed),
    *(Decision.would_act, Decision.dissent, Case.verdict_changed),
    *(Case.verdict, Case.verdict_at, Case.verdict_rule, Case.verdict_discount, Case.blind),
)


@dataclass(frozen=True, slots=True)
class PastDecision:
    case_id: int
    judged: Judged
    auditor: str
    citation: str
    was_put_to_gate: bool  # not so under a rule kept for people, or without a usable audit
    was_allowed: bool  # by the gate, at the time
    reasons: tuple[Doubt | Hold, ...]  # why it goes to a person, whatever the gate says
    forbidden: tuple[Unpermitted | Hold, ...]  # by today's settings
    agreed: bool | None  # by a person who read it without seeing the bot's view; None if none did
    discount: Discount | None
    is_unwritten: bool  # moderators removed it, and the audit of that found no support

    @property
    def is_clear_and_unheld(self) -> bool:
        return self.was_put_to_gate and self.judged.clear and not self.judged.held


def past_decisions(
    session: Session,
    community: Community,
    permissions: Permissions,
    *conditions: ColumnElement[bool],
    most: int | None = None,
) -> list[PastDecision]:
    """The latest, oldest first, without those that an edit or a change of terms has voided."""
    query = select(*_COLUMNS).join(Case).where(*_latest(community, Source.BOT), *conditions)
    query = query.where(col(Case.current) | col(Case.verdict).is_not(None))
    query = query.order_by(col(Decision.arrived_at).desc(), col(Decision.id).desc()).limit(most)
    rows = session.execute(query).all()[::-1]
    if not rows:
        return []
    unwritten = _unsupported_by_moderators(session, community, rows[0], rows[-1])
    kept = [row for row in rows if row.epoch is None or community.counts(row.epoch, _cell(row))]
    if len(kept) < len(rows):
        # Those never put to the gate cannot be voided, so the old ones would swell their share.
        kept = list(dropwhile(lambda row: row.epoch is None, kept))
    return [_past(row, permissions, unwritten) for row in kept]


def as_if_live(session: Session, history: list[PastDecision]) -> list[PastDecision]:
    """Backfilled decisions, as if the bot had seen each wait. Erased ones are left out."""
    columns: list[Any] = [Case.id, Case.post_id, CaseText.author, CaseText.fingerprint]
    query = select(*columns).join(CaseText).where(col(Case.id).in_([d.case_id for d in history]))
    texts = {row.id: row for row in session.execute(query)}
    readable = [each for each in history if each.case_id in texts]
    readable.sort(key=lambda each: each.judged.verdict_at or each.judged.at)
    played, origins = [], []
    for each in readable:
        at, text = each.judged.verdict_at or each.judged.at, texts[each.case_id]
        counts_against = each.judged.dissent and each.discount is not Discount.SWEPT
        is_evidence = each.discount in (None, Discount.EARLIER) or counts_against
        played.append(replace(each.judged, at=at, is_evidence=is_evidence, live=True))
        origins.append(Origin.of(text.author, text.post_id, text.fingerprint, at))
    pairs = zip(readable, with_relations(played, origins), strict=True)
    return [replace(each, judged=judged) for each, judged in pairs]


def _latest(community: Community, source: Source) -> tuple[ColumnElement[bool], ...]:
    whose = col(Decision.community) == community.name, col(Decision.source) == source
    return *whose, col(Decision.current).is_(True)


def _unsupported_by_moderators(
    session: Session, community: Community, first: Row[Any], last: Row[Any]
) -> set[int]:
    """The cases in which a moderator's removal, against the bot's view, has no support."""
    query = select(col(Decision.case_id), col(Decision.doubts)).where(
        *_latest(community, Source.MODERATOR),
        col(Decision.arrived_at).between(first.arrived_at, last.arrived_at),
        col(Decision.proposed) == Action.REMOVE,
        col(Decision.level) == 3,
    )
    return {id_ for id_, doubts in session.execute(query) if Doubt.NO_ANSWER not in doubts}


def _cell(row: Row[Any]) -> Cell:
    return Cell(row.proposed, row.proposed_rule, row.tier, row.kind, row.has_link)


def _agreed(row: Row[Any]) -> bool | None:
    """As for the gate, dissent is never taken back, and a discount only takes agreement away."""
    if row.dissent:
        return False
    if not (row.verdict and row.blind) or row.verdict_discount in NOT_OF_THE_TEXT:
        return None
    if row.verdict is not row.proposed:
        return False
    return None if row.verdict_changed or row.verdict_discount is Discount.HASTY else True


def _past(row: Row[Any], permissions: Permissions, unwritten: set[int]) -> PastDecision:
    # Where the bot agreed, the audit of its own proposal is the audit of the removal.
    is_unsupported = row.level == 3 if row.proposed is Action.REMOVE else row.case_id in unwritten
    is_unsupported &= row.verdict_rule not in permissions.human_only
    return PastDecision(
        case_id=row.case_id,
        judged=Judged(
            _cell(row),
            row.arrived_at,
            defensible=row.level < 3,
            ambiguous=row.inverse,
            clear=row.clear,
            held=bool(row.holds),
            probe_failed=row.probe_failed,
            verdict=row.verdict,
            verdict_at=row.verdict_at,
            is_evidence=row.dissent is not None,  # the pipeline sets it on evidence alone
            live=row.live,
            relation=row.relation,
        ),
        auditor=row.auditor,
        citation=row.citation,
        was_put_to_gate=row.epoch is not None,
        was_allowed=row.would_act,
        reasons=(*map(Hold, row.holds), *map(Doubt, row.doubts)),
        forbidden=tuple(permissions.against(*row[: len(PERMISSION_COLUMNS)])),
        agreed=_agreed(row),
        discount=row.verdict_discount,
        is_unwritten=row.verdict is Action.REMOVE and is_unsupported,
    )
