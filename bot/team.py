"""Whose decisions count as the team's view.

The bot defers to any account that may be human. It learns only from those that behave as people
do, or that the team has marked so.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Literal

from bot.items import Action
from bot.settings import Settings

SITE_FILTER = "reddit"  # what the log calls Reddit's own filters
# Reddit's own accounts, and moderation apps whose names do not say that they are bots.
_NOT_THE_TEAM = frozenset(
    {
        "",
        "[ redacted ]",
        "[redacted]",
        "a",
        "anti-evil operations",
        "automoderator",
        "bot-bouncer",
        "botdefense",
        "comment-nuke",
        "evasion-guard",
        "flair_helper",
        "flairassistant",
        "floodassistant",
        "hive-protect",
        "magic_eye_bot",
        "modcodeofconduct",
        SITE_FILTER,
        "reddit legal",
        "safestbot",
        "spam-buster",
        "trust & safety",
    }
)
# "RepostSleuthBot" and "mod-bot2", but not "Talbot".
_BOT_NAME = re.compile(r"(Bot|BOT|[-_]bot|(?i:modbot))[-_]?\d*$")
# Reddit's apps act under the name of their package, such as "queue-pruner". So may a person.
_APP_SLUG = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)+")
_ENOUGH_TO_TELL = 10
_NEARLY_ALL = 0.9

Mark = Literal["person", "app", "own"]


def may_be_human(name: str, bots: Collection[str] = ()) -> bool:
    """False for admins, Reddit's filters, known bots, and the accounts named in `bots`."""
    key = account_key(name)
    return key not in _NOT_THE_TEAM and key not in map(account_key, bots)


def is_named_like_a_bot(name: str) -> bool:
    return bool(_BOT_NAME.search(name))


def is_human_moderator(name: str, bots: Collection[str] = ()) -> bool:
    """As far as the name alone can tell."""
    return may_be_human(name, bots) and not is_named_like_a_bot(name)


def account_key(name: str) -> str:
    """The same for `Name`, `name` and `u/name`."""
    return name.strip().casefold().removeprefix("/").removeprefix("u/")


class Ground(StrEnum):
    """Why an account does or does not count as a person, in words for moderators."""

    MARKED_PERSON = "The team has listed it as a person."
    NO_SIGN_OF_AN_APP = "Nothing in its name or its decisions suggests an app."
    PROVEN = "Its name is like an app's, but it has both removed and approved at a person's pace."
    OWN = "It is this bot's own account."
    KNOWN_APP = "It is one of Reddit's own accounts, or a well-known app."
    MARKED_APP = "The team has listed it as an app."
    BOT_NAME = "Its name says that it is a bot."
    ONLY_BURSTS = "It always decides the same way, and faster than anyone can read."
    UNPROVEN = "Its name is like an app's, and it has yet to remove and approve at a person's pace."

    @property
    def is_person(self) -> bool:
        return self in (Ground.MARKED_PERSON, Ground.NO_SIGN_OF_AN_APP, Ground.PROVEN)

    @property
    def is_guess_of_app(self) -> bool:
        """Whether listing the account as a person would change it."""
        return self in (Ground.BOT_NAME, Ground.ONLY_BURSTS, Ground.UNPROVEN)


@dataclass(slots=True)
class Account:
    """How one account has decided items. `burst_…` counts those made several at once."""

    name: str
    mark: Mark | None = None
    removals: int = 0
    approvals: int = 0
    burst_removals: int = 0
    burst_approvals: int = 0

    @property
    def decisions(self) -> int:
        return self.removals + self.approvals

    @property
    def in_bursts(self) -> int:
        return self.burst_removals + self.burst_approvals

    @property
    def ground(self) -> Ground:
        if not may_be_human(self.name):
            return Ground.KNOWN_APP
        if self.mark is not None:
            return _MARKED[self.mark]
        if is_named_like_a_bot(self.name):
            return Ground.BOT_NAME
        is_rushing = self.in_bursts >= _NEARLY_ALL * max(self.decisions, 1)
        is_one_way = not (self.removals and self.approvals)
        if is_rushing and is_one_way and self.decisions >= _ENOUGH_TO_TELL:
            return Ground.ONLY_BURSTS
        if not _APP_SLUG.fullmatch(self.name):
            return Ground.NO_SIGN_OF_AN_APP
        did_both = self.removals > self.burst_removals and self.approvals > self.burst_approvals
        return Ground.PROVEN if did_both and not is_rushing else Ground.UNPROVEN

    def count(self, action: Action) -> None:
        self.removals += action is Action.REMOVE
        self.approvals += action is Action.APPROVE

    def count_burst(self, action: Action) -> None:
        """One of the decisions already counted proves to be part of a burst."""
        self.burst_removals += action is Action.REMOVE
        self.burst_approvals += action is Action.APPROVE


_MARKED = {"person": Ground.MARKED_PERSON, "app": Ground.MARKED_APP, "own": Ground.OWN}


class Team:
    """A community's accounts, loaded from `Community.accounts` and saved to it with `dump`."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        known = (Account(**fields) for fields in stored.get("known", ()))
        self._accounts = {account_key(account.name): account for account in known}

    def dump(self) -> dict[str, Any]:
        accounts = self._accounts.values()
        return {"known": [asdict(each) for each in accounts if each.mark or each.decisions]}

    def account(self, name: str) -> Account:
        account = self._accounts.setdefault(account_key(name), Account(name))
        if not account.decisions:
            account.name = name  # the settings may spell it otherwise, and capitals are a sign
        return account

    def is_person(self, name: str | None) -> bool:
        """A decision that names nobody comes from the team's own sheet, so it is a person's."""
        return name is None or self.account(name).ground.is_person

    def apps(self) -> set[str]:
        """The keys of the accounts that do not count as people."""
        return {key for key, each in self._accounts.items() if not each.ground.is_person}

    def mark(self, settings: Settings, community: str, me: str | None = None) -> None:
        """Follow the team's lists. `me` is the bot's account; None leaves that as it was."""
        # A process that was not told of the community must not wipe the lists of one that was.
        if all(each.name != community for each in settings.community):
            return
        for account in self._accounts.values():
            if account.mark != "own" or me:
                account.mark = None
        lists: dict[Mark, Iterable[str]] = {
            "person": settings.of(community).people,
            "app": settings.of(community).other_bots,  # later, so that it outranks `people`
            "own": [me] if me else [],
        }
        for mark, names in lists.items():
            for name in names:
                account = self._accounts.setdefault(account_key(name), Account(name))
                account.mark = "own" if account.mark == "own" else mark

    def forget(self, name: str) -> bool:
        """Returns whether there was such an account."""
        return self._accounts.pop(account_key(name), None) is not None

    def roster(self, moderators: Iterable[str] = ()) -> list[Account]:
        """Every account that has decided, is listed or is among `moderators`, by name."""
        for name in moderators:
            self.account(name)
        return [self._accounts[key] for key in sorted(self._accounts)]
