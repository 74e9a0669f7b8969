"""What goes with a removal: the team's reason, and the notice to the author."""

import re
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from bot.act import letters
from bot.act.outbox import UNDOINGS, Turn, log_of, rows_on, same_account
from bot.act.outcomes import retract_notice
from bot.act.steps.step import Landed, Later, Plan, StandDown, Step, Urgency
from bot.act.steps.traces import find_own_comment
from bot.act.steps.verdicts import shows
from bot.act.wording import rule_title
from bot.items import Item
from bot.reddit import limits
from bot.reddit.client import Reddit
from bot.reddit.values import RemovalReason
from bot.store import Store
from bot.store.references import code_of
from bot.store.tables import OutboxRow
from rules import Rulebook

_REASONS_KEPT = timedelta(minutes=10)
_TOO_LATE = timedelta(days=1)


def matching_reason(
    reasons: list[RemovalReason], rulebook: Rulebook, rule_id: str, kind: str
) -> RemovalReason | None:
    """The one reason that names the rule. Of several, a guess could tell the author an untruth."""
    named = [r for r in reasons if (rule := rulebook.find(r.title)) and rule.id == rule_id]
    for narrowed in (
        named,
        [r for r in named if re.search(rf"(?i)\b{kind}s?\b", r.title)],
        [r for r in named if r.title.casefold() == rulebook.by_id[rule_id].title.casefold()],
    ):
        if len(narrowed) == 1:
            return narrowed[0]
    return None


class TeamReasons:
    """Each community's removal reasons, read at most every ten minutes."""

    def __init__(self, reddit: Reddit) -> None:
        self._reddit = reddit
        self._known: dict[str, tuple[datetime, list[RemovalReason]]] = {}

    def refresh(self, community: str, now: datetime) -> None:
        if community not in self._known or now - self._known[community][0] > _REASONS_KEPT:
            self._known[community] = now, self._reddit.removal_reasons(community)

    def of(self, turn: Turn) -> RemovalReason | None:
        _, reasons = self._known[turn.community.name]
        return matching_reason(reasons, turn.rulebook, turn.decision.citation, turn.case.kind)


class AfterRemoval(Step):
    def __init__(self, store: Store, reddit: Reddit, reasons: TeamReasons) -> None:
        super().__init__(store, reddit)
        self.reasons = reasons

    def fetch(self, row: OutboxRow, now: datetime) -> None:
        self.reasons.refresh(row.community, now)

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        removal = turn.parent
        since = log_of(turn.session, turn.item_id, removal.log_mark)
        if item is None or not shows(item, removal) or any(entry.human for entry in since):
            return StandDown("The bot's removal is no longer the last word.")
        if any(row.kind in UNDOINGS for row in rows_on(turn.session, turn.item_id)):
            return StandDown("A moderator has asked for the removal to be undone.")
        return self.write(turn, item)

    def write(self, turn: Turn, item: Item) -> Plan:
        raise NotImplementedError


class Reason(AfterRemoval):
    def write(self, turn: Turn, item: Item) -> Plan:
        reason = self.reasons.of(turn)
        if reason is None:
            return StandDown("None of the team's removal reasons names this rule alone.")
        return partial(self.reddit.add_removal_reason, item.id, reason.id, f"modgate {turn.code}")

    def log_kinds(self, row: OutboxRow) -> list[str]:
        return ["addremovalreason"]


class Notice(AfterRemoval):
    channel: Literal["comment", "modmail"]

    def write(self, turn: Turn, item: Item) -> Plan:
        if turn.config.mode != "enforce" or turn.config.removal_notice == "none":
            return StandDown("The settings no longer allow a notice.")
        if item.author is None or turn.now - turn.row.created_at > _TOO_LATE:
            return StandDown("It is too late for a notice.")
        if turn.community.paused_by:
            return Later(timedelta(minutes=5))
        reason = self.reasons.of(turn)
        title = rule_title(turn.decision, turn.rulebook)
        body = letters.notice(turn.case, title, reason.message if reason else "")
        subject = f"Your {turn.case.kind} was removed ({turn.code})"
        return partial(self.reddit.send_removal_notice, item.id, subject, body, self.channel)

    def confirm(self, turn: Turn) -> None:
        super().confirm(turn)
        retract_notice(turn.at(turn.parent))


class NoticeComment(Notice):
    channel = "comment"

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | StandDown | None:
        return find_own_comment(self.reddit, row, "appeal to them")


class NoticeModmail(Notice):
    channel = "modmail"

    def is_complete(self, result_id: str | None) -> bool:
        return result_id is not None  # an undo needs the conversation

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | StandDown | None:
        code, is_cut = code_of(row.case_id or 0), False
        # The author's reply moves it out of the archive.
        for folder in ("archived", "all"):
            threads = self.reddit.conversations([row.community], folder)
            for thread in threads:
                # Reddit may put a subject of its own on it.
                is_to_author = item is not None and same_account(thread.participant, item.author)
                if is_to_author or code in thread.subject:
                    first = self.reddit.messages(thread.id)[0]
                    if f"Reference {code}" in first.body:
                        return Landed(thread.id)
            is_full = len(threads) >= limits.PAGE
            is_cut |= is_full and row.sent_at is not None and threads[-1].updated_at > row.sent_at
        return StandDown("Reddit gave no answer, and modmail has moved on.") if is_cut else None


class Retract(Step):
    urgency = Urgency.REPAIR
    rereads = False

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        body = letters.retraction(turn.case)
        return partial(self.reddit.reply, turn.row.thread_id or "", body, internal=False)

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | None:
        for message in self.reddit.messages(row.thread_id or "")[1:]:
            if same_account(message.author, row.account) and "restored your" in message.body:
                return Landed(message.id)
        return None
