"""Leaving the bot's view on an item, and taking it away again."""

from datetime import timedelta
from functools import partial

from sqlmodel import col, select

from bot.act import brakes, wording
from bot.act.outbox import Turn, finish, rows_on, same_account
from bot.act.planning import do_nothing
from bot.act.steps.step import Landed, Later, Plan, StandDown, Step, Urgency
from bot.items import Item
from bot.judgement import Hold
from bot.reddit import limits
from bot.reddit.client import Reddit
from bot.store.references import code_of
from bot.store.tables import CaseText, DecisionText, OutboxRow, Outcome, WriteKind, WriteState
from bot.watch.holds import item_holds

_NOWHERE = "A report on it would vanish, and it has no author to put a note on."


def has_report(item: Item, account: str | None) -> bool:
    return any(same_account(name, account) for _, name in item.mod_reports)


def can_report(turn: Turn, item: Item, account: str) -> bool:
    """Reddit drops a report on a filtered item, and an account's second on any item."""
    is_used = any(
        row.kind in (WriteKind.REPORT, WriteKind.REQUEUE) and row.sent_at and row.id != turn.row.id
        for row in rows_on(turn.session, item.id)
    )
    return not (item.held_by or is_used or has_report(item, account))


def find_own_comment(reddit: Reddit, row: OutboxRow, phrase: str) -> Landed | StandDown | None:
    comments, code = reddit.own_comments(), code_of(row.case_id or 0)
    for comment in comments:
        if comment.parent_id == row.item_id and code in comment.body and phrase in comment.body:
            return Landed(comment.id)
    if len(comments) >= limits.PAGE and row.sent_at and comments[-1].at > row.sent_at:
        return StandDown("Reddit gave no answer, and no longer lists the bot's comments of then.")
    return None


class Trace(Step):
    urgency = Urgency.TRACE
    noun = ""

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        account = self.reddit.me()
        reason = brakes.why_not_write(turn.config, turn.case, turn.decision)
        reason = reason or brakes.why_not_write_on(item, turn.case, account)
        if reason or item is None:
            return StandDown(reason or "")
        possible = {
            WriteKind.REPORT: can_report(turn, item, account),
            WriteKind.NOTE: item.author is not None,
        }
        if possible.get(turn.row.kind, _may_comment(turn, item, account)):
            return self.write(turn, item)
        other = next((kind for kind, works in possible.items() if works), None)
        if other is None:
            return StandDown(_NOWHERE)
        turn.row.kind, turn.row.watched = other, False
        return Later(timedelta(0))

    def write(self, turn: Turn, item: Item) -> Plan:
        raise NotImplementedError

    def confirm(self, turn: Turn) -> None:
        finish(turn.row, WriteState.DONE)
        turn.row.watched = True
        if turn.decision.outcome is not Outcome.ACTED:
            turn.decision.outcome = Outcome.TRACED
            turn.decision.outcome_reason = f"Left {self.noun} for moderators. {turn.row.reason}"

    def abandon(self, turn: Turn, reason: str) -> None:
        super().abandon(turn, reason)
        do_nothing(turn.decision, reason)


def _may_comment(turn: Turn, item: Item, account: str) -> bool:
    """The author may see a comment, so there is none where a report says they are at risk."""
    config = turn.config
    wanted = config.trace == "comment"
    return wanted and Hold.SENSITIVE_REPORT not in item_holds(item, config, (), account)


class Report(Trace):
    noun = "a report"
    watched = True

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        if turn.row.sent_at and (landed := self.read_back(turn.row, item)):
            return landed
        return super().prepare(turn, item)

    def write(self, turn: Turn, item: Item) -> Plan:
        text = wording.report_text(turn.decision, turn.rulebook, turn.settings.console.public_url)
        return partial(self.reddit.report, item.id, text)

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | None:
        # A verdict may have cleared it. Sending again is harmless: Reddit keeps only the first.
        return Landed() if item and has_report(item, row.account) else None


class Note(Trace):
    noun = "a mod note"
    uses_notes = True

    def write(self, turn: Turn, item: Item) -> Plan:
        turn.row.author = item.author
        text = wording.note_text(turn.decision, turn.rulebook, turn.settings.console.public_url)
        return partial(self.reddit.add_note, item.community, item.author or "", item.id, text)

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | None:
        code = code_of(row.case_id or 0)
        for note in self.reddit.notes(row.community, row.author or ""):
            if same_account(note.moderator, row.account) and code in note.text:
                return Landed(note.id)
        return None


class Comment(Trace):
    noun = "a removed comment"

    def write(self, turn: Turn, item: Item) -> Plan:
        session, decision = turn.session, turn.decision
        audit = session.get(DecisionText, decision.id)
        shown = [turn.case.id, *(case_id for case_id, _ in decision.precedents)]
        others = [
            part
            for text in session.exec(select(CaseText).where(col(CaseText.case_id).in_(shown)))
            for part in (text.title, text.body, text.post, text.parent)
        ]
        body = wording.comment_text(
            decision,
            turn.rulebook,
            turn.settings.console.public_url,
            reasoning=audit.reasoning if audit else "",
            evidence=audit.evidence if audit else "",
            own_text=item.content.text,
            others_texts=others,
        )
        return partial(self.reddit.comment, item.id, body)

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | StandDown | None:
        return find_own_comment(self.reddit, row, "for the moderators. It has")

    def confirm(self, turn: Turn) -> None:
        super().confirm(turn)
        turn.follow_up(WriteKind.HIDE_COMMENT, result_id=turn.row.result_id)

    def rejected(self, turn: Turn, error: Exception) -> None:
        if turn.row.sent_at:
            self.abandon(turn, str(error))
        else:
            turn.row.kind = WriteKind.REPORT  # the thread is locked or archived


class HideComment(Step):
    urgency = Urgency.AT_ONCE
    rereads = False
    patience = 3

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        return partial(self.reddit.remove, turn.row.result_id or "")

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | StandDown:
        comment = self.reddit.items([row.result_id or ""]).get(row.result_id or "")
        if comment and (comment.removed_by or comment.deleted):
            return Landed()
        # It must not stay in public while a lost request is waited for.
        return StandDown("Reddit did not remove the comment, so the bot deletes it.")

    def abandon(self, turn: Turn, reason: str) -> None:
        super().abandon(turn, reason)
        turn.at(turn.parent).follow_up(WriteKind.DELETE_COMMENT, result_id=turn.row.result_id)
        turn.decision.outcome_reason += " The comment could not be removed, so it is deleted."


class DeleteComment(Step):
    urgency = Urgency.REPAIR
    rereads = False
    patience = None

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        return partial(self.reddit.delete, turn.row.result_id or "")

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | None:
        comment = self.reddit.items([row.result_id or ""]).get(row.result_id or "")
        return Landed() if comment is None or comment.deleted else None


class DeleteNote(Step):
    urgency = Urgency.TIDYING
    rereads = False
    uses_notes = True
    patience = None

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        row = turn.row
        return partial(
            self.reddit.delete_note, row.community, row.author or "", row.result_id or ""
        )

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | None:
        notes = self.reddit.notes(row.community, row.author or "")
        return None if any(note.id == row.result_id for note in notes) else Landed()

    def confirm(self, turn: Turn) -> None:
        super().confirm(turn)
        turn.scrub_if_erased()

    def abandon(self, turn: Turn, reason: str) -> None:
        super().abandon(turn, reason)
        turn.scrub_if_erased()
