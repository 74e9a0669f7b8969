"""Following the moderation log from a stored cursor, and backfilling it on first start."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlmodel import col, select

from bot.items import AUTOMODERATOR, Action, Item, LogEntry
from bot.pipeline.core import Pipeline
from bot.pipeline.inputs import Arrival, Verdict
from bot.pipeline.people import follow_account_settings
from bot.pipeline.verdicts import record_reasons
from bot.reddit.client import Reddit
from bot.store.communities import lock_community
from bot.store.gates import changing_gate
from bot.store.rulebooks import edition
from bot.store.tables import Community, LogRow
from bot.team import SITE_FILTER, account_key, is_named_like_a_bot, may_be_human
from bot.watch.context import arrival_of, fetch_context, with_context

# Entries can appear a little after the time that they bear.
OVERLAP = timedelta(minutes=2)
REMOVAL_REASON = "addremovalreason"
IGNORE_REPORTS = "ignorereports"
_BATCH = 500


class LogFollower:
    def __init__(self, reddit: Reddit, pipeline: Pipeline) -> None:
        self._reddit = reddit
        self._pipeline = pipeline
        self._store = pipeline.store
        self._settings = pipeline.settings

    def backfill(self, name: str, now: datetime) -> None:
        """Take the team's past decisions as precedents, and audit the latest of them."""
        follow_account_settings(self._store, self._settings, name, now, self._reddit.me())
        entries = self._reddit.log([name], now - timedelta(self._settings.watch.backfill_days))
        decided = [entry.item_id for entry in entries if self._is_the_teams(entry)]
        filtered = [e.item_id for e in entries if _is_removal_by(e, AUTOMODERATOR)]
        audits = self._settings.gate.reaudit_cases
        audited = _latest(decided, audits) | _latest(filtered, audits)
        kept = audited | _latest(decided, self._settings.precedents.window)
        self._take_in([entry for entry in entries if entry.item_id in kept], audited)
        self._advance([name], now)

    def reread(self, name: str, since: datetime, now: datetime) -> None:
        """Read one log alone: a merged one omits, unsaid, what the bot may not see at the time."""
        follow_account_settings(self._store, self._settings, name, now, self._reddit.me())
        entries = self._reddit.log([name], since - OVERLAP)
        self._take_in(entries, {entry.item_id for entry in entries})
        self._advance([name], now)

    def follow(self, communities: Collection[str]) -> list[LogEntry]:
        """Take in what is new, and return every entry read. Costs 1 request when all is quiet."""
        with self._store.read() as session:
            query = select(Community.log_read_until).where(col(Community.name).in_(communities))
            cursor = min(time for time in session.exec(query) if time)
        entries = self._reddit.log(communities, cursor - OVERLAP)
        self._take_in(entries, {entry.item_id for entry in entries})
        if entries:
            self._advance(communities, entries[-1].at)
        return entries

    def _take_in(self, entries: list[LogEntry], audited: Collection[str | None]) -> None:
        """Rows are stored last: after a crash they are read again, which is harmless."""
        wanted = [e for e in entries if e.item_id and (_decides(e) or e.kind == REMOVAL_REASON)]
        for start in range(0, len(wanted), _BATCH):
            batch = self._unseen(wanted[start : start + _BATCH])
            items = self._reddit.items(e.item_id or "" for e in batch if self._needs_item(e))
            batch = [_unsigned(e) if _ignores_what_is_hidden(e, items) else e for e in batch]
            by_community: dict[str, list[LogEntry]] = {}
            for entry in batch:
                by_community.setdefault(entry.community, []).append(entry)
            arrivals = {n: self._arrivals(own, items, audited) for n, own in by_community.items()}
            lacking = [
                arrival
                for name, own in arrivals.items()
                for arrival in self._pipeline.unseen(name, own)
                if arrival.item_id in audited
            ]
            fetched = fetch_context(self._reddit, lacking, items)
            in_context = {each.item_id: with_context(each, fetched) for each in lacking}
            for name, own in by_community.items():
                ready = [in_context.get(each.item_id, each) for each in arrivals[name]]
                self._pipeline.admit(name, ready, self._verdicts(own))
                self._store_rows(name, own)

    def _unseen(self, entries: Sequence[LogEntry]) -> list[LogEntry]:
        by_id = {entry.id: entry for entry in entries}
        with self._store.read() as session:
            seen = set(session.exec(select(LogRow.entry_id).where(col(LogRow.entry_id).in_(by_id))))
        return [entry for entry in by_id.values() if entry.id not in seen]

    def _arrivals(
        self, entries: list[LogEntry], items: Mapping[str, Item], audited: Collection[str | None]
    ) -> list[Arrival]:
        arrivals: dict[str, Arrival] = {}
        me = self._reddit.me().lower()
        site_filtered = {e.item_id for e in entries if _is_removal_by(e, SITE_FILTER)}
        for entry in filter(self._is_news, entries):
            item = items.get(entry.item_id or "")
            if item is None or item.deleted or (item.author or "").lower() == me:
                continue
            if item.edited_at and item.edited_at > entry.at:
                continue  # the text that was judged is gone
            arrival = arrivals.get(item.id) or replace(
                arrival_of(item, item.edited_at or item.created_at), propose=False
            )
            if item.id in site_filtered:  # the item forgets that once it is decided
                arrival = replace(arrival, queued_by=SITE_FILTER)
            if item.id in audited and self._is_the_teams(entry):
                arrival = replace(arrival, propose=True)
            elif item.id in audited:
                # Where its rule gives no reason, Reddit logs the bare action.
                reason = "" if entry.details in ("remove", "spam") else entry.details
                arrival = replace(arrival, automod_reason=reason)
            arrivals[item.id] = arrival
        return list(arrivals.values())

    def _verdicts(self, entries: list[LogEntry]) -> list[Verdict]:
        reasons = self._reasons(entries)
        return [
            # To ignore an item's reports is to keep it.
            Verdict(
                e.item_id, e.action or Action.APPROVE, e.at, e.moderator, reasons.get(e.item_id)
            )
            for e in entries
            if e.item_id and _decides(e) and self._may_be_human(e)
        ]

    def _reasons(self, entries: list[LogEntry]) -> dict[str, str]:
        return {
            entry.item_id or "": entry.description
            for entry in entries
            if entry.kind == REMOVAL_REASON and self._may_be_human(entry)
        }

    def _store_rows(self, name: str, entries: list[LogEntry]) -> None:
        with self._store.write() as session:
            lock_community(session, name)
            if reasons := self._reasons(entries):
                with changing_gate(session, name, self._settings) as stored:
                    record_reasons(stored, edition(session, name).rulebook, reasons, entries[-1].at)
            session.add_all(
                LogRow(
                    entry_id=entry.id,
                    community=name,
                    item_id=entry.item_id or "",
                    at=entry.at,
                    moderator=entry.moderator,
                    kind=entry.kind,
                    human=self._may_be_human(entry),
                )
                for entry in entries
            )

    def _advance(self, communities: Collection[str], until: datetime) -> None:
        with self._store.write() as session:
            for name in sorted(communities):
                community = lock_community(session, name)
                community.log_read_until = max(until, community.log_read_until or until)

    def _may_be_human(self, entry: LogEntry) -> bool:
        bots = (self._reddit.me(), *self._settings.of(entry.community).other_bots)
        return may_be_human(entry.moderator, bots)

    def _is_the_teams(self, entry: LogEntry) -> bool:
        """Whether it may be a person's decision. A likely bot's only stands on a known item."""
        people = map(account_key, self._settings.of(entry.community).people)
        is_bot = is_named_like_a_bot(entry.moderator) and account_key(entry.moderator) not in people
        return _decides(entry) and self._may_be_human(entry) and not is_bot

    def _is_news(self, entry: LogEntry) -> bool:
        """Whether it is the team's decision or AutoModerator's proposal; nobody else's counts."""
        return self._is_the_teams(entry) or _is_removal_by(entry, AUTOMODERATOR)

    def _needs_item(self, entry: LogEntry) -> bool:
        return self._is_news(entry) or (entry.kind == IGNORE_REPORTS and self._may_be_human(entry))


def _decides(entry: LogEntry) -> bool:
    return entry.action is not None or entry.kind == IGNORE_REPORTS


def _is_removal_by(entry: LogEntry, name: str) -> bool:
    return entry.moderator == name and entry.action is Action.REMOVE


def _ignores_what_is_hidden(entry: LogEntry, items: Mapping[str, Item]) -> bool:
    item = items.get(entry.item_id or "")
    return entry.kind == IGNORE_REPORTS and bool(item and (item.removed_by or item.held_by))


def _unsigned(entry: LogEntry) -> LogEntry:
    """As nobody's, it decides nothing and blocks no undo, yet is stored and so is read once."""
    return replace(entry, moderator="")


def _latest(item_ids: list[str | None], count: int) -> set[str | None]:
    return set(list(dict.fromkeys(reversed(item_ids)))[:count])
