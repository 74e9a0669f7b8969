"""Records as Reddit's JSON, in the view that the bot's account gets."""

from datetime import datetime
from html import escape
from urllib.parse import urlsplit
from zlib import crc32

from bot.sandbox.api.calls import Json
from bot.sandbox.records import (
    ADMINS,
    AUTOMODERATOR,
    BOT,
    SITE_FILTER,
    Community,
    LogEntry,
    Thing,
)

WEB = "https://www.reddit.com"
_ACCOUNTS_CREATED = 1_500_000_000.0


def seconds(moment: datetime) -> float:
    """Reddit keeps whole seconds, so times collide."""
    return float(int(moment.timestamp()))


def html(text: str) -> str:
    return f'<div class="md"><p>{escape(text)}</p>\n</div>'


def account_id(name: str) -> str:
    return f"{crc32(name.lower().encode()):x}"


def account(name: str) -> Json:
    return {
        "name": name,
        "id": account_id(name),
        "created_utc": _ACCOUNTS_CREATED,
        "link_karma": 1,
        "comment_karma": 1,
    }


def listing(children: list[Json], after: str | None = None, before: str | None = None) -> Json:
    data = {"children": children, "after": after, "before": before, "dist": len(children)}
    return {"kind": "Listing", "data": data}


def subreddit(community: Community) -> Json:
    data = {
        "id": community.id,
        "name": f"t5_{community.id}",
        "display_name": community.name,
        "display_name_prefixed": f"r/{community.name}",
        "title": community.name,
        "url": f"/r/{community.name}/",
        "description": community.sidebar,
        "public_description": "",
        "subreddit_type": "public",
        "subscribers": 1,
        "over18": False,
        "wiki_enabled": community.wiki_enabled,
        "user_is_moderator": community.permits(BOT),
        "created_utc": seconds(community.created),
    }
    return {"kind": "t5", "data": data}


def item(thing: Thing, *, with_link: bool = False) -> Json:
    """Queues and profiles add the post's title to a comment (`with_link`); /api/info does not."""
    community = thing.community
    moderates = community.permits(BOT, "posts")
    body = thing.body
    if thing.hidden and thing.decided_by == ADMINS:
        body = "[ Removed by Reddit ]"
    elif thing.hidden and not moderates and thing.author != BOT:
        body = "[removed]"
    data = {
        "id": thing.id,
        "name": thing.name,
        "author": thing.author or "[deleted]",
        "author_flair_text": thing.author_flair,
        "author_flair_css_class": None,
        "subreddit": community.name,
        "subreddit_id": f"t5_{community.id}",
        "subreddit_name_prefixed": f"r/{community.name}",
        "created_utc": seconds(thing.created),
        "edited": seconds(thing.edited) if thing.edited else False,
        "permalink": thing.permalink,
        "score": 1,
        "archived": (thing.post or thing).archived,
        "locked": thing.locked,
        "stickied": thing.stickied,
        "distinguished": "moderator" if thing.distinguished else None,
        "can_mod_post": moderates,
        **(_moderation(thing) if moderates else _NO_MODERATION),
        **(_comment(thing, thing.post, body, with_link) if thing.post else _post(thing, body)),
    }
    if thing.author:
        data["author_fullname"] = f"t2_{account_id(thing.author)}"
    return {"kind": thing.name[:2], "data": data}


_NO_MODERATION: Json = {
    **dict.fromkeys(("banned_by", "banned_at_utc", "approved_by", "approved_at_utc")),
    **dict.fromkeys(("num_reports", "mod_reason_title", "mod_reason_by", "mod_note")),
    "user_reports": [],
    "mod_reports": [],
}


def _moderation(thing: Thing) -> Json:
    approved = thing.state == "approved"
    at = int(thing.decided_at.timestamp()) if thing.decided_at else None
    remover = True if thing.decided_by == SITE_FILTER else thing.decided_by
    return {
        "banned_by": remover if thing.hidden else None,
        "banned_at_utc": at if thing.hidden else None,
        "approved_by": thing.decided_by if approved else None,
        "approved_at_utc": at if approved else None,
        "approved": approved,
        "removed": thing.state == "removed",
        "spam": thing.state == "spam",
        "ignore_reports": thing.ignore_reports,
        "num_reports": thing.report_count,
        "user_reports": [[reason, count] for reason, count in thing.user_reports.items()],
        "mod_reports": [[reason, by] for by, reason in thing.mod_reports.items()],
        "mod_reason_title": thing.reason_title,
        "mod_reason_by": thing.reason_by,
        "mod_note": thing.mod_note,
    }


def _comment(thing: Thing, post: Thing, body: str, with_link: bool) -> Json:
    data: Json = {
        "body": body,
        "body_html": html(body),
        "link_id": post.name,
        "parent_id": thing.parent,
        "is_submitter": thing.author is not None and thing.author == post.author,
        "replies": "",
    }
    if with_link:
        data |= {
            "link_title": post.title,
            "link_author": post.author or "[deleted]",
            "link_permalink": WEB + post.permalink,
            "link_url": post.url or WEB + post.permalink,
            "num_comments": post.comment_count,
            "over_18": False,
        }
    return data


def _post(thing: Thing, body: str) -> Json:
    data: Json = {
        "title": thing.title,
        "selftext": body,
        "selftext_html": html(body) if body else None,
        "is_self": thing.url is None,
        "url": thing.url or WEB + thing.permalink,
        "domain": urlsplit(thing.url).hostname if thing.url else f"self.{thing.community.name}",
        "is_video": thing.media == "video",
        "is_reddit_media_domain": thing.media is not None,
        "media": {"reddit_video": {"fallback_url": thing.url}} if thing.media == "video" else None,
        "link_flair_text": thing.link_flair,
        "num_comments": thing.comment_count,
        "over_18": False,
        "spoiler": False,
        "removed_by_category": _removal_category(thing),
    }
    if thing.media:
        data["post_hint"] = "image" if thing.media == "image" else "hosted:video"
    return data


def _removal_category(thing: Thing) -> str | None:
    if thing.state == "deleted":
        return "deleted"
    if thing.state == "filtered":
        return "automod_filtered" if thing.decided_by == AUTOMODERATOR else "reddit"
    if thing.hidden:
        return "anti_evil_ops" if thing.decided_by == ADMINS else "moderator"
    return None


def log_entry(entry: LogEntry) -> Json:
    target = entry.target
    data = {
        "id": entry.id,
        "created_utc": seconds(entry.at),
        "action": entry.action,
        "mod": entry.moderator,
        "mod_id36": account_id(entry.moderator),
        "subreddit": entry.community.name,
        "subreddit_name_prefixed": f"r/{entry.community.name}",
        "sr_id36": entry.community.id,
        "details": entry.details,
        "description": entry.description,
        # The target as it is now, which need not be what the moderator saw.
        "target_fullname": target.name if target else None,
        "target_author": (target.author or "[deleted]") if target else "",
        "target_title": (target.title or None) if target else None,
        "target_body": (target.body or None) if target else None,
        "target_permalink": target.permalink if target else None,
    }
    return {"kind": "modaction", "data": data}
