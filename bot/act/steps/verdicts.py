"""Removing and approving: automatic actions, and putting things back."""

from datetime import datetime, timedelta
from functools import partial

from bot.act import brakes, letters, news
from bot.act.outbox import Turn, finish, is_touched, same_account
from bot.act.outcomes import confirm_verdict, finish_removal, record_undone
from bot.act.planning import do_nothing, plan_trace
from bot.act.steps.step import Landed, Later, Plan, StandDown, Step, Urgency
from bot.act.steps.traces import can_report, has_report
from bot.act.undo import is_decided_by_others
from bot.items import LOGGED_ACTIONS, Action, Item
from bot.store.tables import OutboxRow, Outcome, WriteKind, WriteState

_TOUCHED = "Someone else has decided it since."


def shows(item: Item | None, write: OutboxRow) -> bool:
    """Whether the verdict that stands on the item is this one of the bot's."""
    if item is None or item.deleted:
        return False
    if write.action is Action.REMOVE:
        return same_account(item.removed_by, write.account) and item.spam == write.spam
    is_new = write.was_approved_at is None or item.approved_at != write.was_approved_at
    is_hidden = item.removed_by or item.held_by
    return same_account(item.approved_by, write.account) and is_new and not is_hidden


def _log_kinds(write: OutboxRow) -> list[str]:
    return [kind for kind, action in LOGGED_ACTIONS.items() if action is write.action]


class Verdict(Step):
    urgency = Urgency.REPAIR
    watched = True
    patience: int | None = None

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        if turn.row.sent_at and shows(item, turn.row):
            return Landed()  # later than any request should
        if obstacle := self.obstacle(turn, item):
            return obstacle
        if turn.row.action is Action.APPROVE:
            return partial(self.reddit.approve, turn.item_id)
        return partial(self.reddit.remove, turn.item_id, spam=turn.row.spam)

    def obstacle(self, turn: Turn, item: Item | None) -> StandDown | Later | None:
        raise NotImplementedError

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | None:
        # If someone has acted on top of it, the log tells instead.
        return Landed() if shows(item, row) else None

    def log_kinds(self, row: OutboxRow) -> list[str]:
        return _log_kinds(row)

    def confirm(self, turn: Turn) -> None:
        confirm_verdict(turn)


class Act(Verdict):
    urgency = Urgency.ACTION
    patience = 4

    def obstacle(self, turn: Turn, item: Item | None) -> StandDown | None:
        account = self.reddit.me()
        reason = brakes.why_not_write(turn.config, turn.case, turn.decision)
        reason = reason or brakes.why_not_write_on(item, turn.case, account)
        if reason or item is None:
            do_nothing(turn.decision, reason or "")
        else:
            reason = brakes.why_not_act(turn, item, account)
        if not reason and (reason := brakes.cap_reached(turn.session, turn.config, turn.now)):
            news.alert(turn.session, turn.config, "cap", letters.cap_alert(reason), turn.now)
        return StandDown(reason) if reason else None

    def abandon(self, turn: Turn, reason: str) -> None:
        super().abandon(turn, reason)
        if turn.decision.outcome is Outcome.PENDING:
            plan_trace(turn.session, turn.config, turn.case, turn.decision, reason, turn.now)


class Verify(Step):
    """Reddit answers a verdict on a deleted item as if it had worked, and logs nothing."""

    _is_logged = False

    def fetch(self, row: OutboxRow, now: datetime) -> None:
        with self.store.read() as session:
            verdict = session.get_one(OutboxRow, row.parent_id)
        self._is_logged = self.is_in_log(verdict)

    def log_kinds(self, row: OutboxRow) -> list[str]:
        return _log_kinds(row)

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        action = turn.at(turn.parent)
        if action.row.watched and self._is_logged:
            return Later(timedelta(minutes=10))  # only the stored log is behind
        was_watched, action.row.watched = action.row.watched, False
        if not was_watched or action.row.kind is not WriteKind.ACTION:
            return Landed()
        if item is None or item.deleted:
            reason = "Reddit ignored the bot's request, because the item had just been deleted."
            action.row.state, action.row.reason = WriteState.DROPPED, reason
            turn.decision.outcome, turn.decision.outcome_reason = Outcome.NOTHING, reason
            turn.record("not_applied", reason)
        elif shows(item, action.row) and not is_decided_by_others(turn.session, action.row):
            finish_removal(action)
        return Landed()


class Restore(Verdict):
    def obstacle(self, turn: Turn, item: Item | None) -> StandDown | None:
        stands = shows(item, turn.parent) and not is_touched(turn.session, turn.parent)
        return None if stands else StandDown(_TOUCHED)


class ClearReport(Verdict):
    """Only an approval clears a report, so this needs the item to be just as it was approved."""

    patience = 8

    def obstacle(self, turn: Turn, item: Item | None) -> StandDown | None:
        if turn.config.mode != "enforce" or turn.community.paused_by:
            return StandDown("The bot approves nothing unless it is enforcing.")
        account = self.reddit.me()
        if (
            item
            and not (item.deleted or item.held_by or item.removed_by or item.user_reports)
            and has_report(item, account)
            and len(item.mod_reports) == 1
            and item.content.digest == turn.case.digest
            and brakes.is_approved_as_it_reads(item, (account, *turn.config.other_bots))
        ):
            return None
        return StandDown("The bot's report is not all that keeps it in the queue.")


def _obstacle_to_undoing(turn: Turn, item: Item | None) -> StandDown | Later | None:
    action, case = turn.parent, turn.case
    # Until the log shows the action, it may have overridden a moderator, whose decision must win.
    if action.watched and action.state is not WriteState.DROPPED:
        return Later()
    if action.state is not WriteState.DONE:
        return StandDown("The action never took effect.")
    if item is None or item.deleted:
        return StandDown("It has been deleted.")
    if not shows(item, action) or is_decided_by_others(turn.session, action):
        return StandDown(_TOUCHED)
    # The digest is erased with the text.
    same = item.content.digest == case.digest if case.digest else item.edited_at == case.edited_at
    return None if same else StandDown("It has been edited since.")


class Undo(Verdict):
    def obstacle(self, turn: Turn, item: Item | None) -> StandDown | Later | None:
        return _obstacle_to_undoing(turn, item)

    def abandon(self, turn: Turn, reason: str) -> None:
        super().abandon(turn, reason)
        turn.record("undo_failed", f"Not undone. {reason}")


class Requeue(Step):
    """Reddit has no way to take back an approval, but a report returns the item to the queue."""

    urgency = Urgency.REPAIR

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        if obstacle := _obstacle_to_undoing(turn, item):
            return obstacle
        if item is None or not can_report(turn, item, self.reddit.me()):
            return Landed()
        reason = f"A moderator undid the bot's approval. Please review {turn.code}"
        return partial(self.reddit.report, turn.item_id, reason)

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | None:
        return Landed() if item and has_report(item, row.account) else None

    def confirm(self, turn: Turn) -> None:
        finish(turn.row, WriteState.DONE)
        if turn.row.sent_at:
            record_undone(turn, "It is back in the queue.")
        else:
            result = "It is still approved: Reddit lets the bot report an item only once."
            record_undone(turn, result)
            turn.record("needs_review", result)

    def abandon(self, turn: Turn, reason: str) -> None:
        super().abandon(turn, reason)
        turn.record("undo_failed", f"Not undone. {reason}")
