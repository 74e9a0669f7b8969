"""What the sender needs to know about one kind of write."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum

from bot.act.outbox import Turn, finish, log_of, same_account
from bot.items import Item
from bot.reddit.client import Reddit
from bot.store import Store
from bot.store.tables import OutboxRow, WriteState

# Makes the one request, and returns the id of what it made, if anything.
Write = Callable[[], str | None]
# Reddit's clock and ours may differ.
_CLOCK_SLACK = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class StandDown:
    reason: str


@dataclass(frozen=True, slots=True)
class Later:
    delay: timedelta = timedelta(seconds=10)


@dataclass(frozen=True, slots=True)
class Landed:
    result_id: str | None = None


Plan = Write | StandDown | Later | Landed


class Urgency(IntEnum):
    AT_ONCE = 0  # even after the deadline
    REPAIR = 1
    MODMAIL = 2
    ACTION = 3
    FOLLOW_UP = 4
    TRACE = 5
    TIDYING = 6


class Step:
    urgency = Urgency.FOLLOW_UP
    rereads = True  # the item must have been read in the last few seconds
    watched = False  # checked against the log from the moment it is sent
    uses_notes = False
    patience: int | None = 8  # failed tries before giving up

    def __init__(self, store: Store, reddit: Reddit) -> None:
        self.store = store
        self.reddit = reddit

    def fetch(self, row: OutboxRow, now: datetime) -> None:
        """Ask Reddit for whatever `prepare` needs besides the item."""

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        """Decide, from the store and the fresh item alone, what to do now."""
        raise NotImplementedError

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | StandDown | None:
        """Whether an unanswered write took effect: None if not, StandDown if there is no telling.

        The default is for writes that do no harm when repeated.
        """
        return None

    def log_kinds(self, row: OutboxRow) -> Collection[str]:
        """What the mod log calls this write, if it shows it."""
        return ()

    def is_in_log(self, row: OutboxRow) -> bool:
        """Asks Reddit itself, because the stored log may be behind. Costs 1, if it is logged."""
        kinds = self.log_kinds(row)
        if not kinds or row.sent_at is None:
            return False
        with self.store.read() as session:
            stored = log_of(session, row.item_id)
        earlier = {entry.entry_id for entry in stored if entry.id <= (row.log_mark or 0)}
        return any(
            entry.item_id == row.item_id
            and entry.kind in kinds
            and entry.id not in earlier
            and same_account(entry.moderator, row.account)
            for entry in self.reddit.log([row.community], row.sent_at - _CLOCK_SLACK)
        )

    def is_complete(self, result_id: str | None) -> bool:
        """False where an accepted write must still be read back for its id."""
        return True

    def confirm(self, turn: Turn) -> None:
        finish(turn.row, WriteState.DONE)

    def abandon(self, turn: Turn, reason: str) -> None:
        turn.row.reason = reason
        finish(turn.row, WriteState.DROPPED)

    def rejected(self, turn: Turn, error: Exception) -> None:
        """Reddit turned this very request down, and would again."""
        self.abandon(turn, str(error))
