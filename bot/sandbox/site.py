"""The communities and their configuration, and the state that everything else shares."""

import threading
from bisect import insort
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import wraps
from itertools import count
from typing import Concatenate, ParamSpec, TypeVar
from uuid import UUID

from bot.sandbox.records import (
    BOT,
    DEFAULT_MODERATOR,
    Community,
    ListedRule,
    LogEntry,
    RemovalReason,
    Thing,
    WikiPage,
)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
AnySite = TypeVar("AnySite", bound="Site")


def atomic(
    method: Callable[Concatenate[AnySite, Arguments], Result],
) -> Callable[Concatenate[AnySite, Arguments], Result]:
    @wraps(method)
    def locked(site: AnySite, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with site.mutex:
            return method(site, *args, **kwargs)

    return locked


def base36(number: int) -> str:
    higher, digit = divmod(number, 36)
    return (base36(higher) if higher else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]


class Site:
    def __init__(self, clock: Callable[[], datetime]) -> None:
        self.clock = clock
        self.mutex = threading.RLock()
        self.communities: dict[str, Community] = {}
        self.log_entries: dict[str, LogEntry] = {}
        self._serials = count(36**5)

    def new_id(self) -> str:
        return base36(next(self._serials))

    def new_uuid(self) -> UUID:
        return UUID(int=next(self._serials))

    def community(self, name: str) -> Community:
        return self.communities[name.lower()]

    @atomic
    def add_community(
        self,
        name: str,
        *,
        rules: Iterable[ListedRule | str] = (),
        sidebar: str = "",
        widgets: Mapping[str, str] | None = None,
        wiki: Mapping[str, str] | None = None,
        restricted_wiki: Mapping[str, str] | None = None,
        removal_reasons: Mapping[str, str] | None = None,
        moderators: Mapping[str, Iterable[str]] | None = None,
        bot_permissions: Iterable[str] | None = ("all",),
    ) -> Community:
        """Mappings go from title or name to text. With `bot_permissions=None` the bot is no mod."""
        now = self.clock()
        place = Community(name, self.new_id(), now, _listed(rules), sidebar, dict(widgets or {}))
        self.communities[name.lower()] = place
        for pages, restricted in ((wiki, False), (restricted_wiki, True)):
            for page, text in (pages or {}).items():
                place.wiki[page.lower()] = WikiPage(text, restricted, now)
        team = {DEFAULT_MODERATOR: ("all",)} if moderators is None else moderators
        place.moderators = {account: tuple(held) for account, held in team.items()}
        if bot_permissions is not None:
            place.moderators[BOT] = tuple(bot_permissions)
        for title, message in (removal_reasons or {}).items():
            self.add_removal_reason(name, title, message)
        return place

    @atomic
    def set_rules(
        self, community: str, rules: Iterable[ListedRule | str], *, by: str = DEFAULT_MODERATOR
    ) -> None:
        place = self.community(community)
        old = {rule.title: rule for rule in place.rules}
        place.rules = _listed(rules)
        new = {rule.title: rule for rule in place.rules}
        for title in old | new:
            if old.get(title) != new.get(title):
                verb = "create" if title not in old else "edit" if title in new else "delete"
                self.add_log_entry(community, f"{verb}rule", by=by, details=title)
        if [title for title in old if title in new] != [title for title in new if title in old]:
            self.add_log_entry(community, "reorderrules", by=by)

    @atomic
    def set_sidebar(self, community: str, text: str, *, by: str = DEFAULT_MODERATOR) -> None:
        self.community(community).sidebar = text
        self.add_log_entry(community, "editsettings", by=by, details="description")

    @atomic
    def set_widgets(
        self, community: str, widgets: Mapping[str, str], *, by: str = DEFAULT_MODERATOR
    ) -> None:
        self.community(community).widgets = dict(widgets)
        self.add_log_entry(community, "community_widgets", by=by, details="edited_widget")

    @atomic
    def set_wiki_page(
        self,
        community: str,
        page: str,
        text: str | None,
        *,
        restricted: bool = False,
        by: str = DEFAULT_MODERATOR,
    ) -> None:
        """Write a page, or with None take it away."""
        wiki, page = self.community(community).wiki, page.lower()
        old = wiki.pop(page, None)
        if text is not None:
            wiki[page] = WikiPage(text, restricted, self.clock())
        if old is None or old.text != text:
            self.add_log_entry(community, "wikirevise", by=by, details=f"Page {page} edited")
        if old and old.restricted != restricted:
            self.add_log_entry(community, "wikipermlevel", by=by, description=f"Page {page}")

    @atomic
    def add_removal_reason(self, community: str, title: str, message: str = "") -> str:
        reason = RemovalReason(self.new_id(), title, message)
        self.community(community).removal_reasons[reason.id] = reason
        return reason.id

    @atomic
    def set_moderator(
        self,
        community: str,
        account: str,
        permissions: Iterable[str] | None = ("all",),
        *,
        by: str = DEFAULT_MODERATOR,
    ) -> None:
        """Appoint a moderator (the bot is one too), change permissions, or with None dismiss."""
        team = self.community(community).moderators
        if permissions is None:
            del team[account]
            action = "removemoderator"
        else:
            action = "setpermissions" if account in team else "addmoderator"
            team[account] = tuple(permissions)
        self.add_log_entry(community, action, by=by, description=account)

    @atomic
    def add_log_entry(
        self,
        community: str,
        action: str,
        *,
        by: str = DEFAULT_MODERATOR,
        target: Thing | None = None,
        details: str | None = None,
        description: str | None = None,
        at: datetime | None = None,
    ) -> None:
        place, uuid, at = self.community(community), self.new_uuid(), at or self.clock()
        entry = LogEntry(f"ModAction_{uuid}", at, place, action, by, target, details, description)
        self.log_entries[entry.id] = entry
        insort(place.listings["log"], (at.timestamp(), uuid.int, entry.id))

    @atomic
    def log(self, community: str) -> list[LogEntry]:
        """The whole mod log, oldest first."""
        return [self.log_entries[id_] for *_, id_ in self.community(community).listings["log"]]


def _listed(rules: Iterable[ListedRule | str]) -> list[ListedRule]:
    return [ListedRule(rule) if isinstance(rule, str) else rule for rule in rules]
