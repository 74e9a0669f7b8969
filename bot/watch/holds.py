"""What, in an item's reports, author and history, sends it to a person."""

from collections.abc import Collection

from bot.audit.holds import content_holds
from bot.items import Action, Item
from bot.judgement import Hold
from bot.settings import CommunitySettings
from bot.team import account_key, may_be_human


def reports_by_others(item: Item, me: str) -> list[str]:
    by_moderators = [reason for reason, name in item.mod_reports if name.lower() != me.lower()]
    return [*item.user_reports, *by_moderators]


def item_holds(
    item: Item, settings: CommunitySettings, moderators: Collection[str], me: str
) -> tuple[Hold, ...]:
    """The holds that apply whichever action is proposed. `me` is the bot's account."""
    author, flair = account_key(item.author or ""), item.author_flair.strip().casefold()
    exempt = set(map(account_key, settings.exempt_users))
    holds = {
        Hold.MODERATOR: item.distinguished or author in map(account_key, moderators),
        Hold.EXEMPT: author in exempt
        or (flair and flair in {each.strip().casefold() for each in settings.exempt_flairs}),
        Hold.ALREADY_DECIDED: _approved_as_it_reads(item, settings),
    }
    from_content = content_holds(item.content, reports_by_others(item, me), Action.REMOVE)
    return from_content + tuple(hold for hold, applies in holds.items() if applies)


def _approved_as_it_reads(item: Item, settings: CommunitySettings) -> bool:
    if item.approved_by is None or not may_be_human(item.approved_by, settings.other_bots):
        return False
    return item.edited_at is None or item.approved_at is None or item.approved_at >= item.edited_at
