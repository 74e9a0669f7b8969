from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import (
    History,
    archive_of,
    conduct,
    is_interactive,
    print_json,
    say,
    trial_options,
    with_history,
    with_settings,
)
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.settings import Settings

_PRICE = (
    "Saving shuts the gate in every community. To reopen, it needs moderators' decisions on new "
    "items, since the earlier ones chose this curve."
)


@click.command()
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write the reliability plot to this .html or .svg file.",
)
@click.option("--save", is_flag=True, help="Use the fit, if it is better. This shuts the gate.")
@trial_options(1000)
@with_history
@with_settings
def calibrate(
    settings: "Settings",
    history: History,
    out: Path | None,
    save: bool,
    cases: int,
    yes: bool,
    as_json: bool,
) -> None:
    """Fit the model's stability score to what moderators decided.

    \b
    Example:
      modgate calibrate --out calibration.html
    """
    from bot.calibration.trial import CalibrationTrial, save_calibration
    from bot.files import replacing
    from bot.store.ledger import real_time
    from bot.views.terminal import wrapped

    is_live = not (history.log_file or history.kept)
    if save and not is_live:
        raise ModgateError("Only a fit on the live store can be saved. Leave out --save.")
    if out and out.suffix.lower() not in (".html", ".htm", ".svg"):
        raise ModgateError(f"--out {out} must end in .html or .svg.")
    history.refuse_overwriting(out, settings)
    with archive_of(settings, history, needs_model="Calibration") as archive:
        with replacing(out) if out else nullcontext() as file:
            result = conduct(CalibrationTrial(archive, cases), yes)
            if out and file:
                file.write(result.svg() if out.suffix.lower() == ".svg" else result.html())
        can_save = is_live and result.is_better
        if not as_json:
            say("\n".join(result.lines()) + (f"\n\n{wrapped(_PRICE)}" if can_save else ""))
        asks = can_save and not as_json and is_interactive()
        saved = can_save and (save or (asks and click.confirm("Save it?", err=True)))
        if saved:
            fitted = result.curves["fitted"].calibration
            save_calibration(archive.store, result.model, fitted, real_time())
    if as_json:
        print_json(result.as_json() | {"saved": saved})
    else:
        say("Saved." if saved else "\nNothing was saved." + " --save does that." * can_save)
