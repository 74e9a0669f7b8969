import time
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import click

from bot.cli.common import TERMINAL, community_option, json_option, print_json, say, with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.act.undo import Undoable
    from bot.control.undoing import Result
    from bot.settings import Settings
    from bot.store import Store


@click.command()
@click.argument("reference", metavar="[ID-OR-URL]", required=False)
@click.option("--since", metavar="TIME", help="Undo a range: 30m, 2h, 1d, or a date and time.")
@click.option("--until", metavar="TIME", help="The range's end.  [default: now]")
@click.option("--dry-run", is_flag=True, help="Only show what would be undone.")
@click.option("--yes", "-y", is_flag=True, help="Undo a range without asking.")
@click.option("--publish", is_flag=True, help="Also publish what a filter had hidden, unasked.")
@click.option(
    "--wait",
    type=click.IntRange(0),
    default=90,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for a running bot to do it.",
)
@community_option
@json_option
@with_settings
def undo(
    settings: "Settings",
    reference: str | None,
    since: str | None,
    until: str | None,
    dry_run: bool,
    yes: bool,
    publish: bool,
    wait: int,
    community: str | None,
    as_json: bool,
) -> None:
    """Take back one automatic action, or those of a time range.

    Only what the bot did, and nobody has touched since, is reversed. Give a code without its #,
    an id or an address. A time without an offset is in the community's timezone. The exit status
    is 0 only if all that was asked for is undone.

    \b
    Examples:
      modgate undo k3f9
      modgate undo --since 2h --dry-run
      modgate undo --since "2027-01-05 09:00" --until "2027-01-05 11:30"
    """
    from bot.control.undoing import ask_to_undo
    from bot.store import Store
    from bot.store.ledger import real_time

    if bool(reference) == bool(since) or (until and not since):
        raise click.UsageError("Name either one item, or a range with --since.")
    with Store.open(settings, create=False) as store:
        if reference:
            found = _action_on(store, reference, community)
        else:
            found = _actions_between(store, settings, since or "", until, community)
        if not as_json:
            _show(found, settings)
        chosen = [] if dry_run else _confirmed(found, bool(reference) or yes, publish, as_json)
        with store.write() as session:
            ask_to_undo(session, settings, chosen, by=TERMINAL, now=real_time(), publish=True)
        results = _results(store, settings, chosen, wait) if chosen else {}
    undone = sum(result.state == "undone" for result in results.values())
    if as_json:
        rows = [_as_json(action, results.get(action.id)) for action in found]
        print_json({"undone": undone, "actions": rows})
    elif found:
        for result in results.values():
            say(f"{result.code}: {result.state}. {result.detail}")
        say(f"Undone: {undone:,} of {len(found):,}.")
        if not all(result.is_final for result in results.values()):
            say("The rest stays queued, and `modgate run` carries it out.")
    if undone < len(found) and not dry_run:
        raise SystemExit(1)


def _action_on(store: "Store", reference: str, community: str | None) -> list["Undoable"]:
    from bot.act.undo import find_undoable
    from bot.control.undoing import why_nothing_to_undo
    from bot.store.communities import choose_community
    from bot.store.references import code_of, find_case

    with store.read() as session:
        case = find_case(
            session, reference, community and choose_community(session, community).name
        )
        if case is None:
            raise ModgateError(
                f"The bot has not met {reference}. Give a code, an id or a full address."
            )
        if found := find_undoable(session, case.community, case_id=case.id):
            return found
        why = why_nothing_to_undo(session, case)
    raise ModgateError(f"Nothing to undo for {code_of(case.id)}. {why}")


def _actions_between(
    store: "Store", settings: "Settings", since: str, until: str | None, community: str | None
) -> list["Undoable"]:
    from bot.act.undo import find_undoable
    from bot.store.communities import choose_community

    with store.read() as session:
        name = choose_community(session, community).name
        zone = ZoneInfo(settings.of(name).timezone)
        start, end = _moment(since, zone), _moment(until, zone) if until else None
        if end and end < start:
            raise ModgateError("--until is earlier than --since. Swap them.")
        return find_undoable(session, name, since=start, until=end)


def _moment(text: str, zone: ZoneInfo) -> datetime:
    from bot.control.commands import span_of
    from bot.store.ledger import real_time

    if (span := span_of(text)) is not None:
        return real_time() - span
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(ZoneInfo("UTC"))
    except (ValueError, OverflowError):
        raise ModgateError(
            f'“{text}” is not a time. Write 30m, 2h, 1d, or a date such as "2027-01-05 09:00".'
        ) from None


def _show(actions: Sequence["Undoable"], settings: "Settings") -> None:
    from bot.act.outcomes import PAST

    say("To undo:" if actions else "No automatic action of that time still stands untouched.")
    for each in actions:
        at = each.at.astimezone(ZoneInfo(settings.of(each.community).timezone))
        hidden = "  (a filter had hidden it)" if each.publishes else ""
        where = each.link or each.item_id
        say(f"  {each.code} {PAST[each.action]} {at:%Y-%m-%d %H:%M %Z}  {where}{hidden}")


def _confirmed(
    actions: list["Undoable"], is_sure: bool, publish: bool, as_json: bool
) -> list["Undoable"]:
    if actions and not is_sure and not _agrees(f"Undo these {len(actions):,}?", "--yes", as_json):
        return []
    hidden = sum(action.publishes for action in actions)
    question = f"Publish {hidden:,} that a filter had hidden before the bot's removal?"
    if publish or not hidden or _agrees(question, "--publish", as_json):
        return actions
    return [action for action in actions if not action.publishes]


def _agrees(question: str, option: str, as_json: bool) -> bool:
    if as_json:
        raise ModgateError(f"Nothing was undone. {question} Add {option} to say yes.")
    try:
        return click.confirm(question)
    except click.Abort:
        raise ModgateError(f"Nothing was undone. Answer, or add {option} to say yes.") from None


def _results(
    store: "Store", settings: "Settings", actions: Sequence["Undoable"], wait: int
) -> dict[int, "Result"]:
    from bot.control.undoing import result_of
    from bot.service.deliver import deliver

    try:
        if deliver(settings, store):
            wait = 0
        elif wait:
            click.echo("Waiting for the running bot to do it…", err=True)
    except ModgateError as error:
        wait = 0
        click.echo(f"Error: {error}", err=True)  # some may be done, so the results follow
    deadline = time.monotonic() + wait
    while True:
        with store.read() as session:
            results = {action.id: result_of(session, action.id) for action in actions}
        if all(each.is_final for each in results.values()) or time.monotonic() >= deadline:
            return results
        time.sleep(0.5)


def _as_json(action: "Undoable", result: "Result | None") -> dict[str, object]:
    return {
        "code": action.code,
        "id": action.item_id,
        "community": action.community,
        "link": action.link,
        "action": action.action,
        "at": action.at.isoformat(),
        "publishes": action.publishes,
        "state": result.state if result else "not asked",
        "detail": result.detail if result else "",
    }
