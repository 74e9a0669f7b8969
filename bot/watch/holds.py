"""What, in an item's reports, author and history, sends it to a person."""

from collections.abc import Collection

from bot.audit.holds import content_holds
from bot.items import Action, Item
from bot.judgement import Hold
from bot.settings import CommunitySettings
from bot.team import is_human_moderator


def reports_by_others(item: Item, me: str) -> list[str]:
    by_moderators = [reason for reason, name in item.mod_reports if name.lower() != me.lower()]
    return [*item.user_reports, *by_moderators]


def item_holds(
    item: Item, settings: CommunitySettings, moderators: Collection[str], me: str
) -> tuple[Hold, ...]:
    """The holds that apply whichever action is proposed. `me` is the bot's account."""
    author, flair = (item.author or "").lower(), item.author_flair.strip().casefold()
    exempt = {name.lower().removeprefix("/").removeprefix("u/") for name in settings.exempt_users}
    holds = {
        Hold.MODERATOR: item.distinguished or author in {name.lower() for name in moderators},
        Hold.EXEMPT: author in exempt
        or (flair and flair in {each.strip().casefold() for each in settings.exempt_flairs}),
        Hold.ALREADY_DECIDED: _approved_as_it_reads(item, settings),
    }
    from_content = content_holds(item.content, reports_by_others(item, me), Action.REMOVE)
    return from_content + tuple(hold for hold, applies in holds.items() if applies)


def _approved_as_it_reads(item: Item, settings: CommunitySettings) -> bool:
    if item.approved_by is None or not is_human_moderator(item.approved_by, settings.other_bots):
        return False
    return item.edited_at is None or item.approved_at is None or item.approved_at >= item.edited_at
