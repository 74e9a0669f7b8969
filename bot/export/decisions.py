"""Every audited decision with its trace, a row at a time."""

import csv
import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, TextIO

from sqlalchemy import select
from sqlmodel import Session, col

from bot.escape import for_spreadsheet, for_terminal
from bot.judgement import NO_RULE
from bot.store.references import code_of, link_of
from bot.store.rulebooks import editions
from bot.store.tables import Case, CaseText, Community, Decision, DecisionText, Source

_STORED: dict[str, Any] = {
    "community": Decision.community,
    "id": Case.item_id,
    "kind": Case.kind,
    "arrived_at": Case.arrived_at,
    "source": Decision.source,
    "current": Decision.current,
    "audited_at": Decision.at,
    "auditor": Decision.auditor,
    "rules_version": Decision.rulebook_version,
    "proposed": Decision.proposed,
    "proposed_rule": Decision.proposed_rule,
    "p_remove": Decision.p_remove,
    "settled": Decision.settled,
    "rule": Decision.citation,
    "level": Decision.level,
    "inverse": Decision.inverse,
    "precedent_weight": Decision.precedent_weight,
    "level_log_confidence": Decision.level_log_confidence,
    "citation_entropy": Decision.citation_entropy,
    "inverse_probability": Decision.inverse_probability,
    "stability": Decision.stability,
    "clear": Decision.clear,
    "doubts": Decision.doubts,
    "held": Decision.holds,
    "score": Decision.score,
    "tier": Decision.tier,
    "relation": Decision.relation,
    "would_act": Decision.would_act,
    "gate_reason": Decision.gate_reason,
    "outcome": Decision.outcome,
    "outcome_reason": Decision.outcome_reason,
    "reversed_at": Decision.reversed_at,
    "blind": Case.blind,
    "human": Case.verdict,
    "human_at": Case.verdict_at,
    "human_by": Case.verdict_by,
    "human_reason": Case.verdict_reason,
    "review": Case.review,
    "precedents": Decision.precedents,
    "erased_at": Case.erased_at,
}
_WORDS: dict[str, Any] = {
    "automod_reason": Case.automod_reason,  # can hold the text that it matched
    "title": CaseText.title,
    "text": CaseText.body,
    "url": CaseText.url,
    "post": CaseText.post,
    "parent": CaseText.parent,
    "evidence": DecisionText.evidence,
    "reasoning": DecisionText.reasoning,
}
_TIMES = [name for name in _STORED if name.endswith("_at")]

Row = dict[str, Any]


def column_names(*, with_text: bool) -> list[str]:
    return [*_STORED, "code", "link", "rule_title", *(_WORDS if with_text else ())]


def decision_rows(session: Session, community: Community, *, with_text: bool) -> Iterator[Row]:
    """Oldest first. Use a session from `Store.read`, which hides blind proposals."""
    rulebooks = {each.version: each.rulebook for each in editions(session, community.name)}
    dated, names = community.origin != "undated log", column_names(with_text=with_text)
    columns = _STORED | (_WORDS if with_text else {})
    query = select(*columns.values(), col(Case.post_id), col(Decision.case_id))
    query = query.select_from(Decision).join(Case).where(col(Case.community) == community.name)
    if with_text:
        query = query.outerjoin(CaseText).outerjoin(DecisionText)
    query = query.order_by(col(Decision.case_id), col(Decision.id))
    for found in session.execute(query.execution_options(yield_per=1000)):
        row = dict.fromkeys(names) | dict(zip(columns, found, strict=False))
        rule = rulebooks[found.rulebook_version].by_id.get(found.citation)
        row |= {name: _time(row[name]) if dated else None for name in _TIMES}
        row |= {name: None for name in ("rule", "proposed_rule") if row[name] == NO_RULE}
        if found.score is None:
            row["tier"] = None
        if found.source is not Source.BOT:
            row["relation"] = None
        if with_text and found.erased_at:
            row |= dict.fromkeys(_WORDS)
        yield row | {
            "code": code_of(found.case_id),
            "link": link_of(found),  # type: ignore[arg-type]  # it has a Case's two ids
            "rule_title": rule.title if rule else None,
            "precedents": [code_of(case_id) for case_id, _ in found.precedents],
        }


def write_jsonl(rows: Iterable[Row], file: TextIO) -> int:
    count = 0
    for row in rows:
        file.write(f"{json.dumps(row)}\n")
        count += 1
    return count


def write_csv(rows: Iterable[Row], names: list[str], file: TextIO) -> int:
    # All text is quoted, so that a spreadsheet that splits at semicolons starts no cell inside it.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(names)
    count = 0
    for row in rows:
        writer.writerow([_cell(row[name]) for name in names])
        count += 1
    return count


def _cell(value: object) -> object:
    if isinstance(value, str):
        return for_spreadsheet(for_terminal(value))
    if isinstance(value, bool):
        return "true" if value else "false"
    return " ".join(value) if isinstance(value, list) else value


def _time(value: datetime | None) -> str | None:
    return value.isoformat() if value else None
