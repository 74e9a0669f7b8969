"""Writing in the bot's mod discussion. The sender passes one message at a time, in order."""

import re
from datetime import timedelta
from functools import partial

from sqlmodel import col, select, update

from bot.act.mail import SUBJECT, thread_of
from bot.act.outbox import Turn, same_account
from bot.act.steps.step import Landed, Plan, StandDown, Step, Urgency
from bot.items import Item
from bot.reddit.failures import TurnedDownError
from bot.reddit.values import Message
from bot.store.tables import OutboxRow, WriteKind

_STALE = timedelta(days=7)


class Modmail(Step):
    urgency = Urgency.MODMAIL
    rereads = False
    patience = 20

    def prepare(self, turn: Turn, item: Item | None) -> Plan:
        row = turn.row
        if row.failures and turn.now - row.created_at > _STALE:
            return StandDown("It could not be sent within a week.")
        row.thread_id = thread_of(turn.session, row.community)
        if row.thread_id is None:
            return partial(self.reddit.start_discussion, row.community, SUBJECT, row.body)
        return partial(self.reddit.reply, row.thread_id, row.body)

    def read_back(self, row: OutboxRow, item: Item | None) -> Landed | None:
        # An earlier message may have had the same words.
        earlier = select(OutboxRow.result_id).where(
            OutboxRow.community == row.community, OutboxRow.kind == WriteKind.MODMAIL
        )
        with self.store.read() as session:
            known = set(session.exec(earlier))
        if row.thread_id:
            replies = self.reddit.messages(row.thread_id)[1:]
            return next((Landed(m.id) for m in replies if m.id not in known and _is(m, row)), None)
        for thread in self.reddit.conversations([row.community]):
            is_candidate = thread.subject == SUBJECT and thread.id not in known
            if is_candidate and _is(self.reddit.messages(thread.id)[0], row):
                return Landed(thread.id)
        return None

    def confirm(self, turn: Turn) -> None:
        super().confirm(turn)
        turn.row.thread_id = turn.row.thread_id or turn.row.result_id

    def rejected(self, turn: Turn, error: Exception) -> None:
        row = turn.row
        if not (row.thread_id and isinstance(error, TurnedDownError) and error.missing):
            self.abandon(turn, str(error))
            return
        # The discussion is gone, so this message starts another.
        lost = col(OutboxRow.community) == row.community, col(OutboxRow.thread_id) == row.thread_id
        turn.session.exec(update(OutboxRow).where(*lost).values(thread_id=None))


def _is(message: Message, row: OutboxRow) -> bool:
    """Reddit may change spacing and punctuation."""
    same_words = re.findall(r"\w+", message.body) == re.findall(r"\w+", row.body)
    return same_words and same_account(message.author, row.account)
