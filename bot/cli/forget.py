from typing import TYPE_CHECKING

import click

from bot.cli.common import json_option, print_json, say, with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.store import Store


@click.command()
@click.argument("user")
@click.option("--dry-run", is_flag=True, help="Only count what would be erased.")
@json_option
@with_settings
def forget(settings: "Settings", user: str, dry_run: bool, as_json: bool) -> None:
    """Erase one person's posts, comments and name from the store, for good.

    Counts and the gate's history stay. What they write later is moderated as usual.

    \b
    Example:
      modgate forget u/example
    """
    from bot.act.planning import clear_away
    from bot.erasure.forgetting import account_name, footprint_of, forget_user, marks_to_delete
    from bot.erasure.scrub import scrub
    from bot.store import Store
    from bot.store.ledger import real_time

    name, now = account_name(user), real_time()
    with Store.open(settings, create=False) as store:
        with store.read() as session:
            found = footprint_of(session, name)
        report: dict[str, object] = {"items": len(found.item_ids), "moderates": found.moderates}
        lines = [f"Posts and comments of u/{name} in the store: {len(found.item_ids):,}."]
        is_clean = True
        if not dry_run:
            erased, renamed = forget_user(store, name, now)
            clear_away(store, settings, [each.name for each in settings.community], now)
            left = _delete_marks(store, settings, found.item_ids)
            with store.read() as session:
                queued = len(marks_to_delete(session, found.item_ids))
            is_clean = scrub(store, now, at_once=True)
            report |= {
                "cases": erased.cases,
                "copies": erased.copies,
                "moderator_records": renamed,
                "deletions_queued": queued,
                "notes_left": left,
                "files_clean": is_clean,
            }
            remarks = (
                (erased, f"Erased: {erased.cases:,} as cases, {erased.copies:,} as context."),
                (renamed, f"Their name was replaced in {renamed:,} records of their moderating."),
                (queued, _QUEUED.format(queued)),
                (left, _LEFT.format(", ".join(left))),
                (is_clean and erased, "Backups, exports and kept replays still hold their copies."),
            )
            lines += [remark for applies, remark in remarks if applies]
    if found.moderates:
        lines.append(_KEPT.format(", ".join(f"r/{each}" for each in found.moderates)))
    if as_json:
        print_json(report)
    else:
        say("\n".join(lines))
    if not is_clean:
        raise ModgateError(
            "Old bytes remain in the store's files: another program is using it, or the disk is "
            "full. Run this again when that is over."
        )


_QUEUED = (
    "The bot has still to delete {:,} of its notes and comments on Reddit. "
    "A note keeps the name in the store until then, for 12 hours of running at most."
)
_LEFT = "The bot could not delete its mod notes on them ({}). Delete those by hand on Reddit."
_KEPT = (
    "They moderate {}, so their name stays on the team's list and on their decisions as a "
    "moderator. Run this again after they have left the team."
)


def _delete_marks(store: "Store", settings: "Settings", item_ids: frozenset[str]) -> list[str]:
    """Returns the codes of the notes that stay on Reddit."""
    from bot.erasure.forgetting import give_up_on_notes, marks_to_delete

    with store.read() as session:
        if not marks_to_delete(session, item_ids):
            return []
    from bot.service.deliver import deliver

    try:
        if not deliver(settings, store):
            return []  # a running bot will
    except ModgateError as error:
        click.echo(f"Error: {error}", err=True)
    return give_up_on_notes(store, item_ids)
