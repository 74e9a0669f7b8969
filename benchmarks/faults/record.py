"""What a run leaves behind: the practice Reddit's record, and the bot's store beside it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import col, select

from benchmarks.faults.crowd import Submission
from bot.judgement import Cell
from bot.sandbox.records import Conversation, Note, Thing, Write
from bot.settings import GateSettings
from bot.store import Store
from bot.store.rulebooks import edition
from bot.store.tables import Case, Community, Decision, Event, Job, OutboxRow, Source
from rules import Rulebook
from tests.support.world import NAME


@dataclass
class Claims:
    """The bot's store."""

    cases: dict[str, list[Case]]  # by item, oldest first
    decisions: dict[int, list[Decision]]  # its own proposals, by case
    events: list[Event]
    outbox: list[OutboxRow]
    jobs: list[Job]
    rulebook: Rulebook
    blind_secret: str


@dataclass(frozen=True)
class GateThen:
    """The store, as a verdict of the bot's reached Reddit."""

    at: datetime
    last_event: int
    open_cells: frozenset[Cell]


@dataclass
class Record:
    submissions: dict[str, Submission]
    things: dict[str, Thing]
    writes: list[Write]
    notes: list[Note]
    modmail: list[Conversation]
    gates_then: dict[str, list[GateThen]]  # by item, oldest first
    gate: GateSettings
    claims: Claims
    counts: dict[str, Counter[str]]
    hours: float  # simulated


def read_claims(store: Store) -> Claims:
    cases, decisions = defaultdict(list), defaultdict(list)
    with store.read(with_blind=True) as session:
        for case in session.exec(select(Case).order_by(col(Case.id))):
            cases[case.item_id].append(case)
        for decision in session.exec(select(Decision).where(Decision.source == Source.BOT)):
            decisions[decision.case_id].append(decision)
        return Claims(
            cases,
            decisions,
            list(session.exec(select(Event).order_by(col(Event.id)))),
            list(session.exec(select(OutboxRow))),
            list(session.exec(select(Job))),
            edition(session, NAME).rulebook,
            session.get_one(Community, NAME).blind_secret,
        )
