from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import (
    community_option,
    existing_store,
    json_option,
    print_json,
    say,
    store_option,
    with_settings,
)

if TYPE_CHECKING:
    from bot.settings import Settings

_FEW_COMMUNITIES = 3
_COHORTS_EACH = 2


@click.command()
@community_option
@store_option
@json_option
@with_settings
def status(settings: "Settings", community: str | None, kept: Path | None, as_json: bool) -> None:
    """Show how much of the queue the bot can take, and what the rest lacks.

    \b
    Example:
      modgate status --community books
    """
    from bot.store.communities import choose_communities
    from bot.store.ledger import real_time, spent_on_day
    from bot.views.payoff import TOLERANCES, payoff_of
    from bot.views.status import status_of
    from bot.views.terminal import status_lines

    now = real_time()
    with existing_store(settings, kept) as store, store.read() as session:
        chosen = choose_communities(session, community)
        is_brief = len(chosen) > _FEW_COMMUNITIES and not as_json
        others = () if is_brief else TOLERANCES
        shown = [
            (
                status_of(session, settings, each, now),
                payoff_of(session, settings, each, now, others),
            )
            for each in chosen
        ]
        spent = spent_on_day(session, now)
    if as_json:
        communities = [each.as_json() | {"payoff": payoff.as_json()} for each, payoff in shown]
        print_json({"spent_today": spent, "communities": communities})
        return
    most = _COHORTS_EACH if is_brief else None
    say("\n\n".join("\n".join(status_lines(*each, most)) for each in shown))
    if most:
        say("\nFor all about one community, add --community NAME.")
    if settings.model.name and not kept:
        say(f"\nModel spend today: ${spent:.2f} of ${settings.model.daily_spend_cap:.2f}.")
