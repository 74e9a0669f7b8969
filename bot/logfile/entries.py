"""What one record says: who did what, to which words."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import lru_cache

from bot.items import AUTOMODERATOR, Action, Content, Context, kind_of
from bot.logfile.fields import Record
from bot.logfile.problems import LogError, quoted
from bot.logfile.words import DECISIONS, IGNORING, REMOVAL_REASON, is_known_action, word_of
from bot.team import account_key, is_human_moderator, may_be_human
from rules import Kind

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("post", "link", "submission", "t3"), "post"),
    **dict.fromkeys(("comment", "reply", "t1"), "comment"),
}
# What Reddit leaves in place of text, and a spreadsheet in place of text it ran as a formula.
_GONE = re.compile(
    r"\[ ?(deleted|removed)( by [\w ]{1,20})?( on account of .{1,120})? ?\]"
    r"|#(NAME\?|VALUE!|REF!|ERROR!)",
    re.IGNORECASE,
)
_NO_VALUE = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null", "\\n"})
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_DRESSED_ID = re.compile(r"'(.+)|(\d+)\.0")
_CLOCK_ONLY = re.compile(r"\d\d?:\d\d")
_NO_CONTEXT = Context()


class Skip(StrEnum):
    """Why a row of the file is not a row of the log."""

    NOT_AN_ENTRY = "notes, totals or repeated headers"
    OTHER_COMMUNITY = "from another subreddit"
    OTHER_ACTION = "not a removal or approval"
    UNDECIDED = "no decision given"
    NOT_THE_TEAM = "done by Reddit or another bot"
    NO_TEXT = "text deleted or missing"
    SAME_ITEM = "further entries for the same item"


@dataclass(slots=True)
class Entry:
    """A decision, a removal by a filter or a bot, or a removal reason."""

    place: str
    from_reddit: bool
    id: str
    content: Content | None  # None where the text is gone
    context: Context
    human: Action | None
    rule: str | None
    automod_reason: str | None
    permalink: str
    time: str
    moderator: str
    author: str
    ignores_reports: bool
    by_outsider: bool  # a removal by Reddit or another bot, which only says that it was hidden
    at: datetime | None = None


def read_entry(record: Record, bots: tuple[str, ...], people: tuple[str, ...]) -> Entry | Skip:
    word = word_of(_given(record, "action"))
    # Reddit keeps adding actions, but its words for a decision are known.
    if word and not record.from_reddit and not is_known_action(word):
        raise LogError(
            f"{quoted(record.values['action'])} in {record.place} is not a known action. "
            "Change it to remove or approve, or leave it empty to skip the row."
        )
    human = DECISIONS.get(word)
    rule = _given(record, "rule")
    automod_reason = _given(record, "automod_reason") or None
    moderator = _name(record, "moderator")
    by_outsider = False
    # A blank is an unnamed teammate in a team's own sheet, but never in Reddit's log.
    names_its_author = moderator or (record.from_reddit and "moderator" in record.values)

    if word == REMOVAL_REASON:
        rule = rule or _given(record, "description")
    elif word and not human:
        return Skip.OTHER_ACTION
    elif not word and automod_reason is None:
        return Skip.UNDECIDED

    if human is Action.REMOVE and moderator.casefold() == AUTOMODERATOR.casefold():
        details = _given(record, "details")
        automod_reason = automod_reason or (
            "" if word_of(details) in DECISIONS else details or rule
        )
        human, rule = None, ""
    elif word and names_its_author and not _is_of_the_team(moderator, bots, people):
        if not (record.from_reddit and human is Action.REMOVE):
            return Skip.NOT_THE_TEAM
        human, rule, automod_reason, by_outsider = None, "", None, True

    content, context, permalink = _item(record, word)
    return Entry(
        place=record.place,
        from_reddit=record.from_reddit,
        id=_id(record),
        content=content,
        context=context,
        human=human,
        rule=rule if rule and word_of(rule) not in ("remove", "confirmspam") else None,
        automod_reason=automod_reason,
        permalink=permalink,
        time=_time(record),
        moderator=moderator,
        author=_name(record, "author") if _text(record, "author") else "",
        ignores_reports=word in IGNORING,
        by_outsider=by_outsider,
    )


@lru_cache(maxsize=1024)
def _is_of_the_team(name: str, bots: tuple[str, ...], people: tuple[str, ...]) -> bool:
    is_listed = account_key(name) in map(account_key, people)
    return may_be_human(name, bots) if is_listed else is_human_moderator(name, bots)


def _name(record: Record, field: str) -> str:
    return _given(record, field).removeprefix("/").removeprefix("u/")


def _given(record: Record, field: str) -> str:
    value = record.values.get(field, "")
    return "" if value.casefold() in _NO_VALUE else value


def _text(record: Record, field: str) -> str:
    value = record.values.get(field, "")
    return "" if _GONE.fullmatch(value) else value


def _id(record: Record) -> str:
    value = _given(record, "id")
    if _ROUNDED_ID.fullmatch(value):
        raise LogError(
            f"the id {quoted(value)} in {record.place} was rounded by a spreadsheet. "
            "Use the original export, or import its id column as text."
        )
    if dressed := _DRESSED_ID.fullmatch(value):
        return dressed[1] or dressed[2]
    if value.startswith("ModAction_"):  # names the entry, not the item
        return _given(record, "permalink") or value
    return value or record.place.replace(" ", "-")


def _time(record: Record) -> str:
    date, time = _given(record, "date"), _given(record, "time")
    return f"{date} {time}" if date and _CLOCK_ONLY.match(time) else time or date


def _kind(record: Record, action: str) -> Kind:
    stated = word_of(_given(record, "kind"))
    if stated in _KINDS:
        return _KINDS[stated]
    if stated not in ("", "modaction"):
        raise LogError(
            f"the kind {quoted(record.values['kind'])} in {record.place} is not post or comment. "
            "Correct it, or rename the column if it means something else."
        )
    item_id = record.values.get("id", "")
    if item_id.startswith(("t1_", "t3_")):
        return kind_of(item_id)
    if action.endswith("comment"):
        return "comment"
    return "post" if action.endswith(("link", "post")) or _given(record, "title") else "comment"


def _item(record: Record, action: str) -> tuple[Content | None, Context, str]:
    body, title = _text(record, "text"), _given(record, "title") and _text(record, "title")
    post, parent = _text(record, "post"), _text(record, "parent")
    url, permalink = _given(record, "url"), _given(record, "permalink")
    kind = _kind(record, action)
    if kind == "comment":  # its title is its post's, and its address is its own
        post, permalink, title, url = post or title, permalink or url, "", ""
    elif permalink and url.endswith(permalink):  # a text post points at itself
        url = ""
    flair = _given(record, "flair") if kind == "post" else ""
    content = Content(kind, body, title, url, flair=flair) if body or title else None
    return content, Context(post, parent) if post or parent else _NO_CONTEXT, permalink
