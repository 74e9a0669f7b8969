"""Everything that the bot asks of Reddit."""

import json
import time
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal
from urllib.parse import quote

import rules
from bot.errors import RedditUnavailableError
from bot.escape import one_line
from bot.items import Item, LogEntry, kind_of
from bot.reddit import limits, listings, parse, rule_pages, shapes
from bot.reddit.failures import Purpose
from bot.reddit.pacing import Pacer
from bot.reddit.parse import shaped
from bot.reddit.scopes import SCOPES
from bot.reddit.transport import Transport
from bot.reddit.values import Conversation, Message, Note, OwnComment, Queue, RemovalReason
from bot.settings import RedditSettings

_NOTES = "/api/mod/notes"
_MODMAIL = "/api/mod/conversations/"
_MODACTIONS = "/api/v1/modactions/"


class Reddit:
    """Plain values out, and only the Reddit errors of bot.errors. For one thread.

    Only reads are retried. A write that raises RedditUnavailableError (but not
    RedditBusyError) may have taken effect: read it back first. Costs are in requests of the quota.
    """

    def __init__(
        self,
        settings: RedditSettings,
        *,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self._pacer = Pacer(clock, sleep)
        self._api = Transport(settings, self._pacer)
        self._queue = listings.QueueReader(self._api)
        self._me: str | None = None

    @property
    def requests_made(self) -> int:
        """Requests sent so far, answered or not. Logins are outside the quota and this count."""
        return self._pacer.requests_made

    @property
    def quota_remaining(self) -> int | None:
        """Requests left in Reddit's current window; None until a reply has said."""
        return self._pacer.remaining

    def wait_for_quota(self) -> None:
        """Sleep now for as long as the next request would, so that it goes at once. Costs 0."""
        self._pacer.wait()

    def save_up_quota(self, requests: int) -> None:
        """Sleep, for 1.5 seconds a request at most, so that this many go together. Costs 0."""
        self._pacer.save_up(requests)

    def me(self) -> str:
        """The account's name. Costs 1, once."""
        if self._me is None:
            reply = self._api.get("/api/v1/me", Purpose("learn its own name", "identity"))
            self._me = shaped(shapes.Named, reply).name
        return self._me

    def scopes(self) -> set[str]:
        """The login's scopes; `*` means all. Costs 0."""
        return self._api.scopes()

    def missing_scopes(self) -> set[str]:
        """The scopes that some part of the bot uses and the login lacks. Costs 0."""
        granted = self.scopes()
        return set() if "*" in granted else SCOPES.keys() - granted

    def moderators(self, community: str) -> dict[str, frozenset[str]]:
        """Each moderator's permissions, by name as Reddit spells it; `all` means all. Costs 1."""
        purpose = Purpose(f"list the moderators of r/{community}", "read")
        reply = listings.about(self._api, community, "about/moderators/", purpose)
        team = shaped(shapes.Thing[shapes.Moderators], reply).data.children
        return {member.name: frozenset(member.mod_permissions) for member in team}

    def queue(self, communities: Iterable[str]) -> Queue:
        """Whole queues, newest first. Raises RedditAccessError if every one is refused.

        Costs 1 for each 100 items of up to 50 communities together. A community that is refused,
        or has 500 items waiting, is read apart.
        """
        return self._queue.read(communities)

    def log(self, communities: Iterable[str], since: datetime) -> list[LogEntry]:
        """Every entry from the second of `since` on, oldest first.

        Costs 1 for up to 50 communities and under 50 entries, then 1 for each 500 entries.
        """
        return listings.read_log(self._api, communities, since)

    def items(self, ids: Iterable[str]) -> dict[str, Item]:
        """Posts and comments as they are now; unknown ids are left out. Costs 1 for each 100."""
        found: dict[str, Item] = {}
        for batch in listings.in_batches(ids, limits.PAGE):
            purpose = Purpose("read posts and comments", "read")
            entries, _ = parse.listing(self._api.get("/api/info/", purpose, id=",".join(batch)))
            found.update((item.id, item) for item in map(parse.item, entries) if item.id in batch)
        return found

    def rule_sources(self, community: str, wiki_pages: Iterable[str] = ()) -> list[rules.Source]:
        """The rules list, sidebar, text widgets, public wiki pages they link to, and `wiki_pages`.

        Wiki pages that do not exist are left out. Costs 3, 2 a linked page and 1 a named one.
        """
        return rule_pages.read_sources(self._api, community, wiki_pages)

    def remove(self, id: str, spam: bool = False) -> None:
        """Overwrites any earlier verdict. Costs 1."""
        purpose = Purpose("remove an item", "modposts", "posts")
        _acknowledged(self._api.post("/api/remove/", purpose, id=id, spam=spam))

    def approve(self, id: str) -> None:
        """Clears reports, and publishes what a filter holds. Costs 1."""
        purpose = Purpose("approve an item", "modposts", "posts")
        _acknowledged(self._api.post("/api/approve/", purpose, id=id))

    def report(self, id: str, reason: str) -> None:
        """Reddit keeps one report for each account, and none on a filtered item. Costs 1."""
        purpose = Purpose("report an item", "report")
        _acknowledged(self._api.post("/api/report/", purpose, id=id, reason=reason))

    def removal_reasons(self, community: str) -> list[RemovalReason]:
        """The team's removal reasons, in their order. Costs 1."""
        purpose = Purpose(f"read the removal reasons of r/{community}", "modcontributors", "posts")
        return parse.removal_reasons(self._api.get(f"/api/v1/{community}/removal_reasons", purpose))

    def add_removal_reason(self, id: str, reason_id: str | None, mod_note: str = "") -> None:
        """Label a removed item, for moderators only. Costs 1."""
        purpose = Purpose("add a removal reason", "modposts", "posts")
        fields = json.dumps({"item_ids": [id], "mod_note": mod_note, "reason_id": reason_id})
        _acknowledged(self._api.post(f"{_MODACTIONS}removal_reasons", purpose, json=fields) or {})

    def send_removal_notice(
        self, id: str, title: str, message: str, kind: Literal["comment", "modmail"]
    ) -> str | None:
        """Tell the author. Returns the comment's id, or the conversation's if given. Costs 1."""
        purpose = Purpose(
            "send a removal notice", "modposts", "posts" if kind == "comment" else "mail"
        )
        target = "link" if kind_of(id) == "post" else "comment"
        fields = {
            "item_id": [id],
            "message": message,
            "title": one_line(title, limits.REMOVAL_TITLE),
            "type": "public" if kind == "comment" else "private",
        }
        path = f"{_MODACTIONS}removal_{target}_message"
        reply = self._api.post(path, purpose, json=json.dumps(fields))
        if kind == "comment":
            return shaped(shapes.Named, reply).name
        _acknowledged(reply or {})
        match reply:
            case {"conversation": {"id": str(conversation_id)}}:
                return conversation_id
        return None

    def comment(self, parent_id: str, body: str) -> str:
        """Reply in public, and return the new comment's id. Costs 1."""
        purpose = Purpose("write a comment", "submit")
        reply = self._api.post("/api/comment/", purpose, thing_id=parent_id, text=body)
        return shaped(shapes.CreatedComment, reply).result.data.things[0].data.name

    def delete(self, id: str) -> None:
        """Delete one of the bot's own comments. Costs 1."""
        _acknowledged(self._api.post("/api/del/", Purpose("delete its comment", "edit"), id=id))

    def own_comments(self) -> list[OwnComment]:
        """The bot's latest 100 comments, newest first. Costs 1, after `me`."""
        purpose = Purpose("list its own comments", "history")
        reply = self._api.get(
            f"/user/{self.me()}/comments/", purpose, sort="new", limit=limits.PAGE
        )
        return [parse.own_comment(entry) for entry in parse.listing(reply)[0]]

    def add_note(self, community: str, user: str, item_id: str, text: str) -> str:
        """Put a mod note on an author, linked to an item, and return its id. Costs 1."""
        purpose = _note_purpose("write", community)
        reply = self._api.post(
            _NOTES, purpose, subreddit=community, user=user, reddit_id=item_id, note=text
        )
        return shaped(shapes.CreatedNote, reply).created.id

    def delete_note(self, community: str, user: str, note_id: str) -> None:
        """Costs 1."""
        params = {"subreddit": community, "user": user, "note_id": note_id}
        purpose = _note_purpose("delete", community)
        _acknowledged(self._api.request("DELETE", _NOTES, purpose, params=params) or {})

    def notes(self, community: str, user: str) -> list[Note]:
        """The latest 100 notes on a user, newest first. Costs 1."""
        purpose = _note_purpose("read", community)
        reply = self._api.get(
            _NOTES, purpose, subreddit=community, user=user, filter="NOTE", limit=limits.PAGE
        )
        return parse.notes(reply)

    def start_discussion(self, community: str, subject: str, body: str) -> str:
        """Open a modmail thread that only moderators see, and return its id. Costs 1."""
        purpose = Purpose(f"send modmail in r/{community}", "modmail", "mail")
        reply = self._api.post(
            _MODMAIL, purpose, srName=community, subject=subject, body=body, isAuthorHidden=False
        )
        return parse.thread(reply)[0]

    def reply(self, conversation_id: str, body: str, internal: bool = True) -> str:
        """Add to a modmail thread, and return the message's id. Costs 1."""
        purpose = Purpose("reply in modmail", "modmail", "mail")
        path = _MODMAIL + quote(conversation_id, safe="")
        reply = self._api.post(path, purpose, body=body, isInternal=internal, isAuthorHidden=False)
        _, messages = parse.thread(reply)
        # A moderator may have written in the same instant, so the last is only the second guess.
        ours = [message for message in messages if message.body.strip() == body.strip()]
        return (ours or messages)[-1].id

    def conversations(self, communities: Iterable[str], state: str = "mod") -> list[Conversation]:
        """The latest 100 threads of a modmail folder, most recently updated first. Costs 1.

        `mod` holds mod discussions, which `all` leaves out; removal notices go to `archived`.
        """
        if not (entity := ",".join(communities)):
            return []  # Reddit would answer for every community of the account
        purpose = Purpose("read modmail", "modmail", "mail")
        reply = self._api.get(
            _MODMAIL, purpose, entity=entity, state=state, sort="recent", limit=limits.PAGE
        )
        return parse.conversations(reply)

    def messages(self, conversation_id: str) -> list[Message]:
        """A modmail thread, oldest first. Costs 1."""
        purpose = Purpose("read modmail", "modmail", "mail")
        return parse.thread(self._api.get(_MODMAIL + quote(conversation_id, safe=""), purpose))[1]


def _note_purpose(verb: str, community: str) -> Purpose:
    return Purpose(f"{verb} mod notes in r/{community}", "modnote", "access")


def _acknowledged(reply: object) -> None:
    if not isinstance(reply, dict):
        raise RedditUnavailableError(parse.GARBLED)
