from typing import TYPE_CHECKING

import click

from bot.cli.common import (
    History,
    archive_of,
    conduct,
    show_result,
    trial_options,
    with_history,
    with_settings,
)

if TYPE_CHECKING:
    from bot.settings import Settings

_AUDITED_FOR_A_GATE = 500
_STORED_FOR_A_GATE = 20_000


@click.group()
def study() -> None:
    """Run the paper's experiments on your own decisions.

    Each reads the live store, a kept replay (--store) or a LOG, and changes no decision.

    \b
    Example:
      modgate study gate modlog.csv --rules rules.json
    """


@study.command()
@trial_options(200)
@with_history
@with_settings
def tiers(settings: "Settings", history: History, cases: int, yes: bool, as_json: bool) -> None:
    """Audit the same decisions under titles only, the sidebar and the wiki.

    \b
    Example:
      modgate study tiers --cases 100
    """
    from bot.studies.tiers import TiersStudy

    with archive_of(settings, history, needs_model="This study") as archive:
        result = conduct(TiersStudy(archive, cases), yes)
    show_result(result, as_json)


@study.command()
@click.option(
    "--temperature",
    "temperatures",
    type=click.FloatRange(0, 2),
    multiple=True,
    default=(0.0, 0.3, 0.7, 1.0),
    show_default=True,
    help="Repeat it for several.",
)
@click.option(
    "--repeats",
    type=click.IntRange(1, 100),
    default=5,
    show_default=True,
    help="Audits of each case at each temperature.",
)
@trial_options(50)
@with_history
@with_settings
def stability(
    settings: "Settings",
    history: History,
    temperatures: tuple[float, ...],
    repeats: int,
    cases: int,
    yes: bool,
    as_json: bool,
) -> None:
    """See how often a repeated audit flips, and whether that was foreseen.

    \b
    Example:
      modgate study stability --cases 30 --temperature 0.7
    """
    from bot.studies.stability import StabilityStudy

    if not all(each >= 0 for each in temperatures):  # click's range lets "nan" in
        raise click.BadParameter("--temperature must be a number from 0 to 2.")
    with archive_of(settings, history, needs_model="This study") as archive:
        result = conduct(StabilityStudy(archive, cases, temperatures, repeats), yes)
    show_result(result, as_json)


@study.command()
@trial_options(200)
@with_history
@with_settings
def grounding(settings: "Settings", history: History, cases: int, yes: bool, as_json: bool) -> None:
    """Plant false rules, quotations and actions, and see what is caught.

    The checks made by code need no model.

    \b
    Example:
      modgate study grounding modlog.csv --rules rules.json
    """
    from bot.studies.grounding import GroundingStudy

    with archive_of(settings, history) as archive:
        result = conduct(GroundingStudy(archive, cases), yes)
    show_result(result, as_json)


@study.command()
@trial_options(None, f"{_STORED_FOR_A_GATE}, or {_AUDITED_FOR_A_GATE} of a LOG with a model")
@with_history
@with_settings
def gate(
    settings: "Settings", history: History, cases: int | None, yes: bool, as_json: bool
) -> None:
    """Compare the paper's gate with this one, as the limits vary.

    It needs no model, and calls one only to audit a LOG.

    \b
    Example:
      modgate study gate modlog.csv --rules rules.json
    """
    from bot.studies.gate import GateStudy

    afresh = bool(history.log_file)
    cases = cases or (_AUDITED_FOR_A_GATE if afresh and settings.model.name else _STORED_FOR_A_GATE)
    with archive_of(settings, history) as archive:
        result = conduct(GateStudy(archive, cases, afresh=afresh), yes)
    show_result(result, as_json)
