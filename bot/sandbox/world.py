"""What users, moderators, AutoModerator and admins do to posts, comments and modmail."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import Literal

from bot.sandbox.records import (
    ADMINS,
    AUTOMODERATOR,
    DEFAULT_MODERATOR,
    SITE_FILTER,
    Conversation,
    Event,
    Message,
    State,
    Thing,
)
from bot.sandbox.site import Site, atomic

DEFAULT_AUTHOR = "practice_user"


class World(Site):
    """Items are named by fullname (`t3_…`, `t1_…`) throughout."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__(clock)
        self.things: dict[str, Thing] = {}
        self.things_by_author: dict[str, list[Thing]] = defaultdict(list)
        self.deleted_accounts: set[str] = set()
        # The most recently updated comes last.
        self.conversations: dict[str, Conversation] = {}

    def item(self, name: str) -> Thing:
        return self.things[name]

    @atomic
    def queue(self, community: str) -> list[Thing]:
        """The mod queue, newest first, without the API's limit of depth."""
        listing = self.community(community).listings["modqueue"]
        return [self.things[name] for *_, name in reversed(listing)]

    @atomic
    def post(
        self,
        community: str,
        title: str,
        body: str = "",
        *,
        author: str = DEFAULT_AUTHOR,
        url: str | None = None,
        media: Literal["image", "video"] | None = None,
        flair: str | None = None,
        link_flair: str | None = None,
        created: datetime | None = None,
    ) -> str:
        """Submit a text post, or a link with `url`, or `media`. `flair` is the author's."""
        name, place = f"t3_{self.new_id()}", self.community(community)
        if media and not url:
            url = (
                f"https://i.redd.it/{name}.jpg" if media == "image" else f"https://v.redd.it/{name}"
            )
        thing = Thing(name, place, created or self.clock(), author, body, title, url, media)
        thing.author_flair, thing.link_flair = flair, link_flair
        return self._submit(thing, author)

    @atomic
    def comment(
        self,
        parent: str,
        body: str,
        *,
        author: str = DEFAULT_AUTHOR,
        flair: str | None = None,
        created: datetime | None = None,
    ) -> str:
        """Reply to a post or a comment."""
        above = self.things[parent]
        post = above.post or above
        thing = Thing(f"t1_{self.new_id()}", post.community, created or self.clock(), author, body)
        thing.post, thing.parent, thing.author_flair = post, parent, flair
        above.replies.append(thing)
        post.comment_count += 1
        return self._submit(thing, author)

    @atomic
    def report(self, name: str, reason: str | None = None, *, by: str | None = None) -> bool:
        """Report as a new anonymous user, or as `by`. Returns whether the report stuck."""
        thing = self.things[name]
        if by in thing.reporters or thing.state == "deleted":
            return False
        if by:
            thing.reporters.add(by)
        if thing.hidden:
            return False
        if by and (by == AUTOMODERATOR or thing.community.permits(by)):
            thing.mod_reports[by] = reason or ""
        else:
            thing.user_reports[reason] = thing.user_reports.get(reason, 0) + 1
        self._changed(thing, "report", by)
        return True

    def automod_report(self, name: str, reason: str = "") -> bool:
        return self.report(name, reason, by=AUTOMODERATOR)

    def automod_filter(self, name: str, reason: str = "", *, at: datetime | None = None) -> bool:
        return self._decide(name, "filtered", AUTOMODERATOR, reason or "remove", at)

    def automod_remove(self, name: str, reason: str = "", *, at: datetime | None = None) -> bool:
        return self._decide(name, "removed", AUTOMODERATOR, reason or "remove", at)

    def spam_filter(self, name: str, *, at: datetime | None = None) -> bool:
        return self._decide(name, "filtered", SITE_FILTER, "spam filter", at)

    def admin_remove(self, name: str, *, at: datetime | None = None) -> bool:
        return self._decide(name, "removed", ADMINS, "remove", at)

    @atomic
    def approve(
        self, name: str, *, by: str = DEFAULT_MODERATOR, at: datetime | None = None
    ) -> bool:
        """Like every verdict, returns False for a deleted item, which it leaves alone."""
        details = "unspam" if self.things[name].hidden else "confirm_ham"
        return self._decide(name, "approved", by, details, at)

    @atomic
    def remove(
        self,
        name: str,
        *,
        by: str = DEFAULT_MODERATOR,
        spam: bool = False,
        reason: str | None = None,
        at: datetime | None = None,
    ) -> bool:
        """`reason` is a removal reason's title."""
        details = ("confirm_spam" if self.things[name].hidden else "spam") if spam else "remove"
        done = self._decide(name, "spam" if spam else "removed", by, details, at)
        if done and reason:
            self.give_reason(name, reason, by=by, at=at)
        return done

    @atomic
    def give_reason(
        self,
        name: str,
        title: str | None,
        *,
        mod_note: str | None = None,
        by: str = DEFAULT_MODERATOR,
        at: datetime | None = None,
    ) -> None:
        thing = self.things[name]
        thing.reason_title, thing.reason_by, thing.mod_note = title, by, mod_note
        self._moderated(thing, "addremovalreason", by, at, description=title)

    @atomic
    def lock(self, name: str, *, by: str = DEFAULT_MODERATOR) -> None:
        self.things[name].locked = True
        self._moderated(self.things[name], "lock", by)

    @atomic
    def archive(self, post: str) -> None:
        """Age a post past replies."""
        self.things[post].archived = True

    @atomic
    def ignore_reports(self, name: str, *, by: str = DEFAULT_MODERATOR) -> None:
        self.things[name].ignore_reports = True
        self._moderated(self.things[name], "ignorereports", by)

    @atomic
    def distinguish(
        self, name: str, *, on: bool = True, sticky: bool = False, by: str = DEFAULT_MODERATOR
    ) -> None:
        thing = self.things[name]
        thing.distinguished, thing.stickied = on, on and sticky
        self._moderated(thing, "distinguish", by)

    @atomic
    def edit(self, name: str, body: str) -> None:
        thing = self.things[name]
        thing.body, thing.edited = body, self.clock()
        self._changed(thing, "edit", thing.author)

    @atomic
    def delete(self, name: str) -> None:
        thing = self.things[name]
        author, thing.author, thing.author_flair = thing.author, None, None
        thing.state, thing.body = "deleted", "[deleted]"
        thing.user_reports, thing.mod_reports = {}, {}
        self._changed(thing, "delete", author)

    @atomic
    def delete_account(self, author: str) -> None:
        """The account's items stay, with their text, and lose their author."""
        self.deleted_accounts.add(author.lower())
        for thing in self.things_by_author.pop(author.lower(), []):
            thing.author = thing.author_flair = None
            self._changed(thing, "delete_account", author)

    @atomic
    def send_modmail(
        self,
        community: str,
        subject: str,
        body: str,
        *,
        by: str = DEFAULT_MODERATOR,
        to: str | None = None,
    ) -> str:
        """Start a conversation. A moderator's, without `to`, is a mod discussion."""
        place = self.community(community)
        conversation = Conversation(
            self.new_id(), place.name, subject, to if place.permits(by) else by
        )
        self.conversations[conversation.id] = conversation
        self.reply_modmail(conversation.id, body, by=by)
        return conversation.id

    @atomic
    def reply_modmail(
        self,
        conversation_id: str,
        body: str,
        *,
        by: str = DEFAULT_MODERATOR,
        internal: bool = False,
    ) -> Message:
        """Reply as anyone; whether they moderate is recorded as of now."""
        conversation = self.conversations.pop(conversation_id)
        self.conversations[conversation_id] = conversation
        by_moderator = self.community(conversation.community).permits(by)
        internal = internal or conversation.participant is None
        message = Message(self.new_id(), self.clock(), by, body, internal, by_moderator)
        conversation.messages.append(message)
        conversation.archived = False
        return message

    @atomic
    def modmail(self, community: str | None = None) -> list[Conversation]:
        """Conversations in the order in which they began."""
        found = sorted(self.conversations.values(), key=lambda conversation: conversation.id)
        return [c for c in found if community is None or c.community.lower() == community.lower()]

    def _submit(self, thing: Thing, author: str) -> str:
        self.things[thing.name] = thing
        self.things_by_author[author.lower()].append(thing)
        thing.history.append(Event(thing.created, "submit", author))
        return thing.name

    @atomic
    def _decide(self, name: str, state: State, by: str, details: str, at: datetime | None) -> bool:
        thing = self.things[name]
        if thing.state == "deleted":
            return False
        thing.state, thing.decided_by, thing.decided_at = state, by, at or self.clock()
        thing.user_reports, thing.mod_reports = {}, {}
        if state == "approved":
            thing.reason_title = thing.reason_by = thing.mod_note = None
        verb = {"approved": "approve", "spam": "spam"}.get(state, "remove")
        self._moderated(thing, verb + thing.noun, by, thing.decided_at, details=details)
        return True

    def _moderated(
        self,
        thing: Thing,
        action: str,
        by: str,
        at: datetime | None = None,
        *,
        details: str | None = None,
        description: str | None = None,
    ) -> None:
        place = thing.community.name
        self.add_log_entry(
            place, action, by=by, target=thing, details=details, description=description, at=at
        )
        self._changed(thing, action, by, at)

    def _changed(
        self, thing: Thing, action: str, by: str | None, at: datetime | None = None
    ) -> None:
        thing.history.append(Event(at or self.clock(), action, by))
        position = thing.position
        for name, belongs in thing.listed_in().items():
            listing = thing.community.listings[name]
            index = bisect_left(listing, position)
            present = listing[index : index + 1] == [position]
            listing[index : index + present] = [position] if belongs else []
