"""The `modgate` command. Each subcommand is one module, which imports its work only when run."""

import atexit
import gc
import importlib
import pkgutil
from pathlib import Path
from typing import Any

import click

from bot.errors import ModgateError
from bot.escape import one_line


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "common"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(importlib.import_module(f"bot.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.exceptions.Exit, click.exceptions.NoArgsIsHelpError):
            raise
        except click.UsageError as error:
            path = (error.ctx or ctx).command_path
            raise click.UsageError(f"{error.format_message()} See `{path} --help`.") from None
        except _mistakes() as error:
            raise click.ClickException(one_line(str(error))) from None


def _mistakes() -> tuple[type[Exception], ...]:
    """Called only once something has failed, which keeps the import out of --help."""
    from rules import RulesError

    return ModgateError, RulesError


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    help="The settings file.  [default: config.toml]",
)
@click.version_option(package_name="modgate")
@click.pass_context
def main(ctx: click.Context, config: Path | None) -> None:
    """A Reddit moderation bot that proves itself before it acts.

    \b
    Example:
      modgate demo
    """
    ctx.obj = config
    # Searching the libraries' objects for garbage, on import and on exit, costs a command 0.3 s.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
