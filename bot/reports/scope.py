"""Which decisions a report counts, and how it points at a case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ColumnElement, String, cast
from sqlmodel import Session, col, select

from bot.escape import one_line
from bot.judgement import PRECEDENT_AUDITOR, Doubt
from bot.pipeline.permissions import Permissions
from bot.settings import Settings
from bot.store.references import code_of, link_of
from bot.store.rulebooks import find_edition
from bot.store.tables import Case, CaseText, Community, Decision, Source
from bot.views.figures import Figures, figures_of, of_source
from rules import Rulebook

EXAMPLES = 3
_EXCERPT = 160

Conditions = list[ColumnElement[bool]]


@dataclass(frozen=True)
class Example:
    label: str  # its code, or for a replay its id in the log
    item_id: str
    link: str | None
    excerpt: str = field(repr=False)  # a user's words: for a page, never for modmail or JSON


@dataclass(frozen=True)
class Scope:
    """A community's cases that arrived from `since` and before `until`."""

    community: Community
    rulebook: Rulebook
    permissions: Permissions
    human_only: frozenset[str]
    console: str | None
    estimate: bool  # audited from precedent alone
    since: datetime | None
    until: datetime | None

    @property
    def period(self) -> Conditions:
        arrived = col(Decision.arrived_at)
        return [
            *([arrived >= self.since] if self.since else []),
            *([arrived < self.until] if self.until else []),
        ]

    def decisions(self, source: Source = Source.BOT) -> Conditions:
        """Estimates are never mixed with a model's audits. Human-only rules are left out."""
        estimated = col(Decision.auditor) == PRECEDENT_AUDITOR
        cited = (Decision.citation, Decision.proposed_rule) if self.human_only else ()
        return [
            *of_source(self.community.name, source),
            *self.period,
            estimated if self.estimate else ~estimated,
            *(col(rule).not_in(self.human_only) for rule in cited),
        ]

    def figures(self, session: Session, *conditions: ColumnElement[bool]) -> Figures:
        return figures_of(session, self.permissions, *self.decisions(), *conditions)

    def examples(self, session: Session, case_ids: Sequence[int]) -> list[Example]:
        query = select(Case, CaseText).outerjoin(CaseText).where(col(Case.id).in_(case_ids))
        found = {case.id: self._example(case, text) for case, text in session.exec(query)}
        return [found[case_id] for case_id in case_ids]

    def _example(self, case: Case, text: CaseText | None) -> Example:
        code = code_of(case.id)
        return Example(
            label=code if self.community.origin == "live" else one_line(case.item_id, 40),
            item_id=case.item_id,
            link=f"{self.console}/c/{code[1:]}" if self.console else link_of(case),
            excerpt=one_line(text.content(case).text, _EXCERPT) if text else "",
        )


def scope_of(
    session: Session,
    settings: Settings,
    community: Community,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Scope:
    edition = find_edition(session, community.name)
    rulebook = edition.rulebook if edition else Rulebook(rules=())
    # A kept replay remembers its human-only rules, whatever the settings say today.
    names = [*settings.of(community.name).human_only_rules]
    if community.origin != "live":
        names += [id for id in community.basis.get("human_only", "").split(",") if id]
    latest = select(Decision.auditor).where(*of_source(community.name))
    if until:
        latest = latest.where(col(Decision.arrived_at) < until)
    auditor = session.exec(latest.order_by(col(Decision.arrived_at).desc()).limit(1)).first()
    return Scope(
        community=community,
        rulebook=rulebook,
        permissions=Permissions.of(settings, community.name, rulebook),
        human_only=frozenset(rule.id for name in names if (rule := rulebook.find(name))),
        console=settings.console.public_url if community.origin == "live" else None,
        estimate=(auditor or community.basis.get("auditor", "")).split("@")[0] == PRECEDENT_AUDITOR,
        since=since,
        until=until,
    )


def doubted(doubt: Doubt) -> ColumnElement[bool]:
    return cast(Decision.doubts, String).contains(doubt.value)


def answered() -> ColumnElement[bool]:
    """A refusal or an invalid reply is stored as level 3, but says nothing of the decision."""
    return ~doubted(Doubt.NO_ANSWER)
