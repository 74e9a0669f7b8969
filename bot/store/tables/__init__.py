"""Every table.

Users' words and names are in CaseText, DecisionText and ModelCall.reply, and can be in
Case.automod_reason. An outbox row holds the author's name while it needs it for a note.
"""

from sqlmodel import SQLModel

from bot.store.tables.access import ConsolePass
from bot.store.tables.batches import ModelBatch
from bot.store.tables.cases import Case, CaseText, Discount, LogRow
from bot.store.tables.communities import Community, Event, RulebookVersion
from bot.store.tables.control import HeardMessage, UndoRequest
from bot.store.tables.decisions import Decision, DecisionText, Job, Outcome, Priority, Source
from bot.store.tables.erasure import ErasedItem, Scrub
from bot.store.tables.models import ModelCalibration, ModelCall
from bot.store.tables.outbox import OutboxRow, Told, WriteKind, WriteState
from bot.store.tables.tokens import ApiToken

metadata = SQLModel.metadata

__all__ = [
    "ApiToken",
    "Case",
    "CaseText",
    "Community",
    "ConsolePass",
    "Decision",
    "DecisionText",
    "Discount",
    "ErasedItem",
    "Event",
    "HeardMessage",
    "Job",
    "LogRow",
    "ModelBatch",
    "ModelCalibration",
    "ModelCall",
    "OutboxRow",
    "Outcome",
    "Priority",
    "RulebookVersion",
    "Scrub",
    "Source",
    "Told",
    "UndoRequest",
    "WriteKind",
    "WriteState",
    "metadata",
]
