"""Every table. Users' words and names are only in CaseText, DecisionText and ModelCall.reply."""

from sqlmodel import SQLModel

from bot.store.tables.cases import Case, CaseText, LogRow
from bot.store.tables.communities import Community, Event, RulebookVersion
from bot.store.tables.decisions import Decision, DecisionText, Job, Outcome, Priority, Source
from bot.store.tables.models import ModelCalibration, ModelCall

metadata = SQLModel.metadata

__all__ = [
    "Case",
    "CaseText",
    "Community",
    "Decision",
    "DecisionText",
    "Event",
    "Job",
    "LogRow",
    "ModelCalibration",
    "ModelCall",
    "Outcome",
    "Priority",
    "RulebookVersion",
    "Source",
    "metadata",
]
