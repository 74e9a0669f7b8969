from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import (
    History,
    archive_of,
    community_option,
    conduct,
    json_option,
    print_json,
    say,
    show_result,
    trial_options,
    with_history,
    with_settings,
)
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.store.rulebooks import Edition
    from bot.trials.draft_rules import Missing
    from rules import Rule


@click.group()
def rules() -> None:
    """Show the rulebook and its changes, or try a draft.

    \b
    Example:
      modgate rules show sidebar.md
    """


@rules.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--version", type=int, help="An earlier version from the store.")
@click.option("--draft", is_flag=True, help="Print Markdown to edit, for `rules try`.")
@community_option
@json_option
@with_settings
def show(
    settings: "Settings",
    files: tuple[Path, ...],
    version: int | None,
    draft: bool,
    community: str | None,
    as_json: bool,
) -> None:
    """List the rules in the store, or those found in files.

    Several files, such as a rules list and a sidebar, are merged as the bot would merge them.

    \b
    Example:
      modgate rules show rules.json sidebar.md
    """
    from bot.files import read_rules
    from rules import build_rulebook, to_markdown

    if files:
        rulebook = build_rulebook([read_rules(file) for file in files])
    else:
        rulebook = _editions(settings, community, version)[-1].rulebook
    listed = rulebook.community_rules if files else rulebook.rules
    if as_json:
        print_json([_as_json(rule) for rule in listed])
    elif draft:
        say(to_markdown(rulebook))
    else:
        say("\n\n".join(map(_as_text, listed)) or "No rules were found.")


@rules.command()
@community_option
@json_option
@with_settings
def history(settings: "Settings", community: str | None, as_json: bool) -> None:
    """List the versions of the rules, and what each changed.

    \b
    Example:
      modgate rules history --community books
    """
    from bot.store.rulebooks import describe_changes
    from bot.views.terminal import when, wrapped

    known = _editions(settings, community)
    changes = [
        describe_changes(old.rulebook, new.rulebook)
        if old
        else f"first read, with {len(new.rulebook.community_rules)} community rules"
        for old, new in zip([None, *known], known, strict=False)
    ]
    rows = list(zip(known, changes, strict=True))
    if as_json:
        print_json([{"version": e.version, "at": e.at.isoformat(), "changes": c} for e, c in rows])
    else:
        say("\n".join(wrapped(c, f"Version {e.version:<3} {when(e.at)}  ") for e, c in rows))


@rules.command()
@click.argument("old", type=int, required=False)
@click.argument("new", type=int, required=False)
@community_option
@json_option
@with_settings
def diff(
    settings: "Settings", old: int | None, new: int | None, community: str | None, as_json: bool
) -> None:
    """Show what changed between two versions: by default, the last two.

    \b
    Example:
      modgate rules diff 1 3
    """
    import rules as rulebooks
    from bot.escape import one_line

    later = _editions(settings, community, new)[-1]
    earlier = _editions(settings, community, max(later.version - 1, 1) if old is None else old)[-1]
    changes = rulebooks.diff(earlier.rulebook, later.rulebook)
    if as_json:
        print_json([_as_json(c.rule) | {"change": c.kind, "diff": c.text_diff} for c in changes])
        return
    if not changes:
        say(f"Nothing changed between version {earlier.version} and version {later.version}.")
    for change in changes:
        say(f"{change.kind.capitalize()}: {one_line(change.rule.title)}\n{change.text_diff}\n")


@rules.command("try")
@click.argument("draft", type=click.Path(path_type=Path), required=False)
@click.option("--suggest", metavar="RULE", help="Have the model rewrite this rule, and test that.")
@click.option("--out", type=click.Path(path_type=Path), help="Save the suggestion as a draft.")
@click.option(
    "--missing",
    type=click.Choice(["keep", "delete"]),
    help="Rules that DRAFT leaves out.  [default: keep if they are half or more, else delete]",
)
@trial_options(200)
@with_history
@with_settings
def try_draft(
    settings: "Settings",
    history: History,
    draft: Path | None,
    suggest: str | None,
    out: Path | None,
    missing: "Missing | None",
    cases: int,
    yes: bool,
    as_json: bool,
) -> None:
    """Audit past decisions under today's rules and under a draft.

    It needs a model, states the cost first, and never edits the subreddit's rules.

    \b
    Example:
      modgate rules show --draft > draft.md
      modgate rules try draft.md
      modgate rules try --suggest "Be civil" --out draft.md
    """
    from bot.files import read_rules
    from bot.trials.draft import DraftTrial
    from bot.views.terminal import wrapped

    # With --suggest there is no DRAFT, so a lone file is the LOG.
    if suggest is not None and not history.log_file and (history.rule_files or not draft):
        _suggest(settings, replace(history, log_file=draft), suggest, out, cases, yes, as_json)
        return
    if not draft or suggest is not None:
        raise ModgateError("Give either a DRAFT, or --suggest RULE.")
    if out:
        raise ModgateError("--out saves a suggestion. Add --suggest RULE, or leave it out.")
    source = read_rules(draft)
    with archive_of(settings, history, needs_model="Trying a draft") as archive:
        place = archive.store, archive.embedder, archive.community
        trial = DraftTrial(
            settings,
            *place,
            source.text,
            cases,
            name=source.name,
            missing=missing,
            batching=archive.batching,
        )
        click.echo(wrapped(trial.understood), err=True)
        result = conduct(trial, yes)
    show_result(result, as_json)


def _suggest(
    settings: "Settings",
    history: History,
    rule: str,
    out: Path | None,
    cases: int,
    yes: bool,
    as_json: bool,
) -> None:
    from bot.files import replacing
    from bot.trials.suggestion import SuggestionTrial
    from rules import to_markdown

    if out and out.is_file():  # it may be a draft that someone has worked on
        raise ModgateError(f"--out would overwrite {out}. Choose another name.")
    with (
        replacing(out) if out else nullcontext() as file,
        archive_of(settings, history, needs_model="Suggesting a rewrite") as archive,
    ):
        suggestion = conduct(SuggestionTrial(archive, rule, cases), yes)
        if file:
            file.write(to_markdown(suggestion.test.draft.rulebook))
    show_result(suggestion, as_json)


def _editions(
    settings: "Settings", community: str | None, version: int | None = None
) -> list["Edition"]:
    """Every stored version, or just the one named."""
    from bot.store import Store
    from bot.store.communities import choose_community
    from bot.store.rulebooks import edition, editions

    with Store.open(settings, create=False) as store, store.read() as session:
        name = choose_community(session, community).name
        if version is not None and version.bit_length() > 30:
            raise ModgateError(f"There is no version {version}. See `modgate rules history`.")
        chosen = edition(session, name, version)
        return editions(session, name) if version is None else [chosen]


def _as_json(rule: "Rule") -> dict[str, str]:
    fields = ("id", "title", "text", "source", "covers")
    return {field: getattr(rule, field) for field in fields}


def _as_text(rule: "Rule") -> str:
    from bot.views.terminal import wrapped

    covers = "" if rule.covers == "all" else f"; {rule.covers}s only"
    heading = wrapped(f"{rule.title}  [{rule.source}{covers}]", f"{rule.id:<4} ")
    body = [wrapped(line, " " * 7) for line in rule.detail.splitlines() if line.strip()]
    return "\n".join([heading, *body])
