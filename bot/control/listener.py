"""Reading the bot's mod discussions for commands."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta

import structlog
from sqlmodel import col, select

from bot.act.brakes import UNHEARD
from bot.act.mail import thread_of
from bot.control.commands import parse
from bot.control.obeying import Order
from bot.errors import (
    RedditAccessError,
    RedditBusyError,
    RedditUnavailableError,
)
from bot.reddit.client import Reddit
from bot.reddit.failures import TurnedDownError
from bot.reddit.values import Message
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import lock_community, set_problem
from bot.store.tables import Community, HeardMessage
from bot.team import is_human_moderator

log = structlog.get_logger()

# No action is begun on an older reading of modmail than this.
FRESH = timedelta(seconds=5)
# A reply puts a discussion back on the list, so one that is not listed is seldom worth a request.
_UNLISTED_REREAD = timedelta(minutes=10)


class Listener:
    """For the thread that owns `reddit`."""

    def __init__(
        self, settings: Settings, store: Store, reddit: Reddit, clock: Callable[[], datetime]
    ) -> None:
        self._settings, self._store, self._reddit, self._clock = settings, store, reddit, clock
        self._names = [each.name for each in settings.community if each.mode != "silent"]
        self._listened_at: datetime | None = None
        self._unread = set(self._names)
        self._reread_at: dict[str, datetime] = {}

    def listen(self, now: datetime) -> None:
        """Obey what is new. Costs 1, 1 for each discussion with news, and 1 if that is a command.

        A refusal is named in the community's problems, which turns its actions into traces.
        Any other failure is raised, and its actions wait.
        """
        self._unread = set(self._names)
        try:
            self._read_all(now)
        finally:
            self._listened_at = self._clock()

    def may_act(self, community: str, now: datetime) -> bool:
        """Whether a pause, if one had been sent, would be known by now."""
        if self._listened_at is None or abs(self._clock() - self._listened_at) > FRESH:
            try:
                self.listen(now)
            except RedditBusyError:
                raise
            except RedditUnavailableError as error:
                log.warning("Actions wait until modmail can be read.", why=str(error))
        return community not in self._unread

    def _read_all(self, now: datetime) -> None:
        with self._store.read() as session:
            threads = {name: id_ for name in self._names if (id_ := thread_of(session, name))}
        self._unread = set(threads)
        try:
            last = {each.id: each.last_message for each in self._reddit.conversations(threads)}
            is_listed = True
        except (RedditAccessError, TurnedDownError):
            last, is_listed = {}, False  # one community may be the cause, so each is tried alone
        with self._store.read() as session:
            ids = [message.id for message in last.values() if message]
            heard = set(session.exec(select(HeardMessage.id).where(col(HeardMessage.id).in_(ids))))
            problems = dict(session.exec(select(Community.name, Community.problems)).all())
        for name, thread in threads.items():
            found = problem = problems[name].get(UNHEARD)
            if thread in last:
                self._reread_at.pop(name, None)
                latest = last[thread]
                found = None if latest and latest.id in heard else self._read(name, thread, now)
            elif now >= self._reread_at.get(name, now) or not (problem or is_listed):
                found = self._read(name, thread, now)
                self._reread_at[name] = now + _UNLISTED_REREAD
            if found != problem:
                self._note(name, found)
            self._unread.discard(name)

    def _read(self, name: str, thread: str, now: datetime) -> str | None:
        """Returns why Reddit refuses, if it does."""
        try:
            self._obey(name, thread, self._reddit.messages(thread), now)
        except RedditAccessError as error:
            return f"The bot could not hear a `pause`, so it takes no automatic action. {error}"
        except TurnedDownError as error:
            if not error.missing:  # if the discussion is gone, the next message starts another
                raise RedditUnavailableError(str(error)) from None
        return None

    def _obey(self, name: str, thread: str, messages: list[Message], now: datetime) -> None:
        with self._store.read() as session:
            heard = set(
                session.exec(select(HeardMessage.id).where(HeardMessage.thread_id == thread))
            )
        new = [message for message in messages if message.id not in heard]
        bots = (self._reddit.me(), *self._settings.of(name).other_bots)
        commands = {m.id: parse(m.body) for m in new if is_human_moderator(m.author, bots)}
        team = self._team(name) if any(commands.values()) else {}
        for message in new:
            command, permissions = commands.get(message.id), team.get(message.author.lower())
            # The mark, the effect and the answer are one transaction: all of them once, or none.
            with self._store.write() as session:
                lock_community(session, name)
                if session.get(HeardMessage, message.id):
                    continue
                session.add(HeardMessage(id=message.id, thread_id=thread))
                if command and permissions is not None:
                    with self._store.read() as seen:
                        order = Order(self._settings, session, seen, name, message, now)
                        order.obey(command, permissions)
                    log.info("command by modmail", community=name, command=command.verb)

    def _team(self, name: str) -> Mapping[str, frozenset[str]]:
        return {member.lower(): may for member, may in self._reddit.moderators(name).items()}

    def _note(self, name: str, problem: str | None) -> None:
        if problem:
            log.warning(problem, community=name)
        with self._store.write() as session:
            set_problem(lock_community(session, name), UNHEARD, problem)
