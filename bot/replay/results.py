"""What a replay found: a row for each decision, and a summary."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlmodel import Session, col

from bot.judgement import NO_RULE
from bot.logfile import Log
from bot.pipeline.permissions import Permissions
from bot.settings import Settings
from bot.store.rulebooks import edition
from bot.store.tables import Case, Community, Decision, Source
from bot.views.figures import (
    PERMISSION_COLUMNS,
    Figures,
    figures_of,
    is_permitted,
    of_source,
    percent,
)
from bot.views.payoff import Payoff, payoff_of
from bot.views.status import Status, status_of
from bot.views.terminal import ESTIMATE, cohort_lines, payoff_lines, wrapped

_AUTOMOD_ONLY = "only AutoModerator acted"
_COHORTS_SHOWN = 5
_TOO_FEW = 100


def result_rows(session: Session, settings: Settings, community: str) -> Iterator[dict[str, Any]]:
    """`would_act` needs both the gate and the team's settings to allow it."""
    permissions = Permissions.of(settings, community, edition(session, community).rulebook)
    columns: dict[str, Any] = {
        "id": Case.item_id,
        "human": Case.verdict,
        "proposed": Decision.proposed,
        "p_remove": Decision.p_remove,
        "rule": Decision.citation,
        "level": Decision.level,
        "inverse": Decision.inverse,
        "stability": Decision.stability,
        "clear": Decision.clear,
        "would_act": Decision.would_act,
        "held": Decision.holds,
    }
    query = (
        select(*PERMISSION_COLUMNS, *columns.values())
        .select_from(Decision)
        .join(Case)
        .where(col(Decision.community) == community, col(Decision.source) == Source.BOT)
        .where(col(Decision.current))
        .order_by(col(Case.id))
    )
    for values in session.execute(query.execution_options(yield_per=1000)):
        row = dict(zip(columns, values[len(PERMISSION_COLUMNS) :], strict=True))
        yield row | {
            "rule": None if row["rule"] == NO_RULE else row["rule"],
            "would_act": row["would_act"] and is_permitted(permissions, values),
        }


@dataclass(frozen=True)
class Summary:
    decisions: int
    skipped: Counter[str]
    payoff: Payoff
    figures: Figures
    automod: Figures
    status: Status
    names_rules: bool

    def as_json(self) -> dict[str, Any]:
        figures = self.figures
        return {
            "community": self.status.community,
            "payoff": self.payoff.as_json(),
            "auditor": self.status.auditor,
            "estimated_from_precedent": self.status.is_estimate,
            "decisions": self.decisions,
            "skipped": self.skipped.total(),
            "skipped_by_reason": dict(self.skipped),
            "di": figures.di,
            "ai": figures.ai,
            "f1": figures.f1,
            "coverage": self.payoff.take.taken.share,
            "automod": {"audited": self.automod.total, "di": self.automod.di},
            "cohorts": [cohort.as_json() for cohort in self.status.cohorts],
        }

    def lines(self) -> Iterator[str]:
        status = self.status
        yield from payoff_lines(self.payoff)
        yield ""
        yield f"Replayed {self.decisions:,} decisions by the moderators of r/{status.community}."
        if self.skipped:
            reasons = "; ".join(f"{why}: {count:,}" for why, count in self.skipped.most_common())
            yield wrapped(f"Left out {self.skipped.total():,} rows ({reasons}).")
        yield wrapped(ESTIMATE if status.is_estimate else f"Audits were made by {status.auditor}.")
        yield from (wrapped(problem, "PROBLEM: ") for problem in status.problems)
        if self.decisions < _TOO_FEW:
            yield wrapped("The bot needs hundreds to prove itself, so read all this as a hint.")
        yield ""
        yield from self._figure_lines()
        yield ""
        yield "Where the bot could act alone, group by group:"
        yield from cohort_lines(status.cohorts, _COHORTS_SHOWN)
        if status.is_estimate and not self.names_rules:
            yield ""
            yield wrapped(
                "This log names no rule for its removals, so precedent alone can never make one "
                "clear. Set a model in the config to have the written rules read."
            )

    def _figure_lines(self) -> Iterator[str]:
        figures = self.figures
        f1 = "n/a" if figures.f1 is None else f"{figures.f1:.2f}"
        rows = {
            "Defensible": (figures.di, "of its proposals could be defended from the written rules"),
            "Clear": (figures.clear / (figures.total or 1), "left the auditor in no doubt"),
            "Agreement": (
                figures.agreed / (figures.decided or 1),
                f"matched what moderators did (F1 on removals: {f1})",
            ),
        }
        for name, (value, meaning) in rows.items() if figures.total else ():
            if value is not None:
                yield wrapped(meaning, f"  {name:<11}{percent(value):>6}  ")
        if self.automod.total:
            removals = f"AutoModerator's {self.automod.total:,} removals"
            yield wrapped(
                f"It takes a model to check {removals} against the rules."
                if self.automod.di is None
                else f"Of {removals}, {percent(self.automod.di)} could be defended from the rules.",
                "  ",
            )


def summary_of(session: Session, settings: Settings, name: str, log: Log) -> Summary:
    community = session.get_one(Community, name)
    permissions = Permissions.of(settings, name, edition(session, name).rulebook)
    decisions = sum(row.human is not None for row in log.rows)
    return Summary(
        decisions=decisions,
        skipped=log.skipped + Counter({_AUTOMOD_ONLY: len(log.rows) - decisions}),
        payoff=payoff_of(session, settings, community, community.since),
        figures=figures_of(session, permissions, *of_source(name)),
        automod=figures_of(session, permissions, *of_source(name, Source.AUTOMOD)),
        status=status_of(session, settings, community, community.since),
        names_rules=any(row.rule for row in log.rows),
    )
