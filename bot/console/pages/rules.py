"""The rules: how ambiguous each is, their versions, and what changed between two."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Response
from sqlmodel import Session, col, select

from bot.console.marking import with_changes
from bot.console.visit import Visiting
from bot.reports.ambiguity import split_of
from bot.reports.scope import scope_of
from bot.store.rulebooks import find_edition
from bot.store.tables import Decision, Event, RulebookVersion
from bot.views.figures import Figures, Rate
from rules import Rule, RuleChange, diff

router = APIRouter()

_VERSIONS_SHOWN = 50
_NO_RULE = Rule(id="", title="")


@router.get("/r/{name}/rules")
def rules(visit: Visiting, name: str) -> Response:
    community = visit.community(name)
    scope = scope_of(visit.session, visit.settings, community)
    query = select(RulebookVersion.version, RulebookVersion.at)
    query = query.where(RulebookVersion.community == community.name)
    query = query.order_by(col(RulebookVersion.version).desc()).limit(_VERSIONS_SHOWN)
    versions = visit.session.exec(query).all()
    latest = versions[0][0] if versions else 0
    changes = select(Event.subject, Event.reason)
    changes = changes.where(Event.kind == "rules_changed", Event.community == community.name)

    def count(session: Session) -> Figures:
        return scope.figures(session, col(Decision.rulebook_version) == latest)

    # Precedent alone says nothing of a rule's wording.
    figures = Figures(()) if scope.estimate else visit.counted(community, ("rules", latest), count)
    cited = figures.by_citation() if figures else {}
    rated = [
        (rule, cited[rule.id].ambiguous if rule.id in cited else Rate(0, 0))
        for rule in scope.rulebook.rules
        if rule.id in cited or not rule.is_platform
    ]
    return visit.page(
        "rules.html",
        community,
        scope=scope,
        figures=figures,
        split=figures and split_of(figures),
        rules=sorted(rated, key=lambda each: -each[1].count),
        versions=versions,
        changes=dict(visit.session.exec(changes).all()),
        trials=visit.console.trials.of(community.name),
    )


@router.get("/r/{name}/rules/{version}")
def rules_version(
    visit: Visiting,
    name: str,
    version: Annotated[int, Path(ge=1, lt=2**31)],
    against: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Response:
    community = visit.community(name)
    edition = find_edition(visit.session, community.name, version)
    if edition is None:
        raise HTTPException(404)
    earlier = find_edition(visit.session, community.name, against or version - 1)
    return visit.page(
        "rules_version.html",
        community,
        edition=edition,
        against=earlier and earlier.version,
        changes=earlier and shown_changes(diff(earlier.rulebook, edition.rulebook)),
    )


def shown_changes(changes: list[RuleChange]) -> list[tuple[RuleChange, str, str]]:
    """Each change with its title and its text, marked where they differ."""
    sides = [(change, change.old or _NO_RULE, change.new or _NO_RULE) for change in changes]
    return [
        (change, with_changes(old.title, new.title), with_changes(old.text, new.text))
        for change, old, new in sides
    ]
