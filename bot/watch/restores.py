"""Noticing that the store is older than what the bot has done, as when a backup was restored.

Its gate may have shut since. The signs are on Reddit: verdicts in the log, and messages in the
bot's mod discussion, that the outbox does not know.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

import structlog
from sqlmodel import Session, col, func, select, update

from bot.errors import (
    RedditAccessError,
    RedditBusyError,
    RedditRejectedError,
    RedditUnavailableError,
)
from bot.pipeline.terms import KINDS
from bot.reddit.client import Reddit
from bot.reddit.values import Message
from bot.settings import Settings
from bot.store import Store
from bot.store.gates import StoredGate, changing_gate
from bot.store.lost_writes import count_reversed, items_with_lost_verdicts, latest_known_reversals
from bot.store.tables import Case, Community, Event, LogRow, OutboxRow, WriteKind

log = structlog.get_logger()

RECORD_GAP = "record_gap"  # the event
# Marks a shutting in modmail. One by dissent leaves no other sign on Reddit.
SHUT_MARK = "**Shut:**"
_LOG_RETENTION = timedelta(days=90)
_INCOMPLETE = "The bot's record of this community is incomplete."
_RESTORED = (
    "Reddit shows work by the bot's account that is not in its store, as happens when a backup is "
    "restored, or when something else uses that account."
)
_LOG_GONE = (
    f"The bot last read the mod log over {_LOG_RETENTION.days} days ago, and Reddit no longer has "
    "all that happened since."
)


class RestoreCheck:
    """Looks once after each start, and again if the store is changed under a running bot."""

    def __init__(self, reddit: Reddit, store: Store, settings: Settings) -> None:
        self._reddit, self._store, self._settings = reddit, store, settings
        self._checked_at: dict[str, datetime] = {}

    def account_for(self, communities: Collection[str], now: datetime) -> set[str]:
        """Call when their logs have been read to the end. Returns those that may be acted in."""
        with self._store.read() as session:
            query = select(Community.name, Community.log_checked_at)
            stored = dict(session.exec(query.where(col(Community.name).in_(communities))).all())
        checked = set()
        for name, last in sorted(stored.items()):
            is_followed = last == self._checked_at.get(name)
            if last is None or (is_followed and now - last <= _LOG_RETENTION):
                checked.add(name)
        with self._store.write() as session:
            _mark_checked(session, checked, now)
        self._checked_at |= dict.fromkeys(checked, now)
        return checked | {
            name for name in sorted(stored.keys() - checked) if self._check(name, now)
        }

    def _check(self, name: str, now: datetime) -> bool:
        try:
            messages = self._lost_messages(name)
        except RedditBusyError:
            raise
        except RedditUnavailableError as error:
            log.warning("Actions wait until modmail can be read.", community=name, why=str(error))
            return False
        account = self._reddit.me()
        with self._store.write() as session, changing_gate(session, name, self._settings) as stored:
            community = stored.community
            after = community.log_checked_through
            items = items_with_lost_verdicts(session, name, account, after_row=after)
            if items or messages:
                failure = self._failure(stored, items, messages, account)
                self._shut(stored, _RESTORED, failure, now)
            elif now - (community.log_checked_at or now) > _LOG_RETENTION:
                self._shut(stored, _LOG_GONE, None, now)
            _mark_checked(session, [name], now)
        self._checked_at[name] = now
        return True

    def _failure(
        self, stored: StoredGate, items: list[str], messages: list[Message], account: str
    ) -> str | None:
        """Why the gate had shut, or may have, in the time that the store has lost."""
        session, name = stored.session, stored.community.name
        limit, window = self._settings.gate_of(name).reversal_limit
        # The log names no rule, so any of these may have fallen within one rule's window.
        lost = count_reversed(session, items, account)
        known = len(latest_known_reversals(session, name, window).difference(items))
        if lost and lost + known >= limit:
            return f"Moderators reversed {lost + known} of its latest actions"
        if any(SHUT_MARK in message.body for message in messages):
            return "The gate had shut in the time that is missing"
        return None

    def _shut(self, stored: StoredGate, cause: str, failure: str | None, now: datetime) -> None:
        session, community = stored.session, stored.community
        if failure:
            reason = f"{cause} {failure}, so the bot must earn the right to act from the start."
            changes = stored.gate.void(_INCOMPLETE, lambda rule, kind: True)
            community.start_epoch(KINDS)
            # As after any shutting, auditing the earlier cases again must not bring them back.
            community.tuned_through = session.exec(select(func.max(Case.id))).one() or 0
        else:
            fresh = self._settings.gate_of(community.name).min_live_blind
            reason = (
                f"{cause} The bot acts on nothing until at least {fresh} new blind cases confirm "
                "its record."
            )
            changes = stored.gate.suspend(_INCOMPLETE)
        log.warning(reason, community=community.name)
        session.add(Event(community=community.name, at=now, kind=RECORD_GAP, reason=reason))
        stored.keep(changes, now)

    def _lost_messages(self, name: str) -> list[Message]:
        """The bot's own, since the last that the outbox knows."""
        if self._settings.of(name).mode == "silent":
            return []  # it needs no access to modmail, and any other mode begins with a start
        mail = select(OutboxRow).where(
            OutboxRow.community == name,
            OutboxRow.kind == WriteKind.MODMAIL,
            col(OutboxRow.sent_at).is_not(None),
        )
        with self._store.read() as session:
            sent = session.exec(mail.order_by(col(OutboxRow.sent_at), col(OutboxRow.id))).all()
        confirmed = [place for place, row in enumerate(sent) if row.result_id]
        if not confirmed or (thread := sent[confirmed[-1]].thread_id) is None:
            return []
        try:
            messages = self._reddit.messages(thread)
        except (RedditAccessError, RedditRejectedError):
            return []  # it is gone, or refused: and then the bot, deaf to a pause, does not act
        later = [
            message
            for message in _after_known(messages, {row.result_id for row in sent})
            if message.author.lower() == self._reddit.me().lower()
        ]
        unconfirmed = sum(row.attempts for row in sent[confirmed[-1] :]) - 1
        return later if len(later) > unconfirmed else []


def _after_known(messages: Sequence[Message], known: set[str | None]) -> Sequence[Message]:
    """The first message is always known, though by its discussion's id."""
    last = max((place for place, each in enumerate(messages) if each.id in known), default=0)
    return messages[last + 1 :]


def _mark_checked(session: Session, communities: Collection[str], now: datetime) -> None:
    newest = session.exec(select(func.max(LogRow.id))).one() or 0
    for name in sorted(communities):  # in the order in which every process locks them
        marked = update(Community).where(col(Community.name) == name)
        session.exec(marked.values(log_checked_at=now, log_checked_through=newest))
