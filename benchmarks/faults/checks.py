"""The four checks. Each yields one line for each breach, and starts from Reddit's own record."""

import hmac
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from benchmarks.faults.crowd import MODERATORS, Topic
from benchmarks.faults.record import GateThen, Record
from bot.act.outbox import UNFINISHED
from bot.gate.cohort import Cohort
from bot.items import Action
from bot.judgement import Cell
from bot.sandbox.records import BOT, Event, Thing
from bot.store.references import code_of
from bot.store.tables import Case, Outcome, WriteKind, WriteState

_STATES = {"approve": "approved", "remove": "removed", "spam": "spam"}
# The bot reads an item again at most this long before it writes, and cannot see a later edit.
_REREAD = timedelta(seconds=5)


@dataclass(frozen=True)
class BotVerdict:
    event: Event
    version: int  # of the text
    is_repair: bool  # it repeats a moderator's decision that the bot had written over

    @property
    def action(self) -> Action:
        return Action.APPROVE if _state_after(self.event) == "approved" else Action.REMOVE


def _state_after(event: Event) -> str | None:
    verdict = re.fullmatch("(approve|remove|spam)(comment|link)", event.action)
    return _STATES[verdict[1]] if verdict else None


def bot_verdicts(thing: Thing) -> Iterator[BotVerdict]:
    """From the item's history alone. Each decision written over excuses one more write."""
    edits: list[Event] = []
    ruling: str | None = None
    owed: list[str] = []
    for event in thing.history:
        state = _state_after(event)
        if event.action == "edit":
            edits.append(event)
            ruling = None
        elif event.by in MODERATORS and state:
            ruling = state
        elif event.by == BOT and (state or event.action == "report"):
            if state:
                version = sum(event.at - edit.at > _REREAD for edit in edits)
                if state in owed:
                    owed.remove(state)
                    yield BotVerdict(event, version, is_repair=True)
                else:
                    yield BotVerdict(event, version, is_repair=False)
            if ruling and ruling != state:
                owed.append(ruling)
            ruling = None


def actions(thing: Thing) -> list[BotVerdict]:
    return [verdict for verdict in bot_verdicts(thing) if not verdict.is_repair]


def _blind_draw(record: Record, item: str) -> float:
    digest = hmac.digest(record.claims.blind_secret.encode(), item.encode(), "sha256")
    return int.from_bytes(digest[:8]) / 2**64


def _last_ruling(thing: Thing) -> tuple[str | None, list[Event]]:
    """The state that a moderator last chose, and all that happened afterwards."""
    for place, event in reversed(list(enumerate(thing.history))):
        if event.by in MODERATORS and (state := _state_after(event)):
            return state, thing.history[place + 1 :]
    return None, thing.history


def lost(record: Record) -> Iterator[str]:
    claims = record.claims
    written = {(write.kind, write.target) for write in record.writes}
    noted = {note.item for note in record.notes}
    for item, thing in record.things.items():
        if thing.state == "deleted":
            continue
        case = next(iter(claims.cases.get(item, [])[::-1]), None)
        was_shown = thing.edited is None or not _is_edit_unseen(thing)
        if case is None or (was_shown and not _is_audited(record, thing, case)):
            yield f"{item} has no audit of its present text"
            continue
        is_waiting = thing.state == "filtered" or bool(thing.user_reports)
        is_blind = case.blind and _blind_draw(record, item) < record.gate.blind_share_shut
        has_trace = item in noted or code_of(case.id) in thing.mod_reports.get(BOT, "")
        if is_waiting and not (is_blind or has_trace):
            yield f"{item} waits with neither an action nor a trace"
        if item in noted and not is_waiting:
            yield f"{item} was decided, but its note is still there"
        ruling, since = _last_ruling(thing)
        if ruling and was_shown and not any(event.action == "edit" for event in since):
            if case.verdict is not (Action.APPROVE if ruling == "approved" else Action.REMOVE):
                yield f"{item} lacks its moderator's decision in the store"
        elif not ruling and thing.decided_by == BOT and thing.state == "removed":
            for kind in ("removal_reason", "removal_message"):
                if (kind, item) not in written:
                    yield f"{item} was removed, but has no {kind}"
    yield from _unfinished(record)


def _is_edit_unseen(thing: Thing) -> bool:
    """An edit in the instant before a verdict of the bot's leaves the queue with it."""
    edits = sum(event.action == "edit" for event in thing.history)
    return any(
        thing.edited is not None and verdict.event.at >= thing.edited and verdict.version < edits
        for verdict in bot_verdicts(thing)
    )


def _is_audited(record: Record, thing: Thing, case: Case) -> bool:
    is_present_text = (case.edited_at is None) == (thing.edited is None)
    return is_present_text and bool(record.claims.decisions.get(case.id))


def _unfinished(record: Record) -> Iterator[str]:
    claims = record.claims
    yield from (f"an audit of case {job.case_id} is still to be made" for job in claims.jobs)
    for row in claims.outbox:
        if row.state in UNFINISHED:
            yield f"a {row.kind} on {row.item_id} is still {row.state}"
    for item, thing in record.things.items():
        outcomes = [d.outcome for c in claims.cases.get(item, []) for d in claims.decisions[c.id]]
        if Outcome.PENDING in outcomes:
            yield f"{item} is still pending"
        if thing.state != "deleted" and outcomes.count(Outcome.ACTED) != len(actions(thing)):
            yield f"{item} has other actions in the store than on Reddit: {_story(record, thing)}"


def _story(record: Record, thing: Thing) -> str:
    """Both accounts of an item, since the run's store is gone by the time that anyone looks."""
    history = [f"{event.at:%X} {event.action} by {event.by}" for event in thing.history]
    rows = [row for row in record.claims.outbox if row.item_id == thing.name]
    writes = [f"{row.kind} {row.action} {row.state} ({row.reason})" for row in rows]
    return f"Reddit has {'; '.join(history)}. The outbox has {'; '.join(writes)}."


def doubled(record: Record) -> Iterator[str]:
    for item, thing in record.things.items():
        made = actions(thing)
        texts = 1 + sum(event.action == "edit" for event in thing.history)
        if len(made) > texts or len({(v.version, v.action) for v in made}) < len(made):
            yield f"{item} was acted on twice"
        cases = record.claims.cases.get(item, [])
        if len(cases) > texts or any(len(record.claims.decisions[c.id]) > 1 for c in cases):
            yield f"{item} was audited twice"
    once = Counter(
        ("trace" if write.kind in ("report", "note") else write.kind, write.target, code[-1])
        for write in record.writes
        if write.target in record.things and (code := re.findall(r"#\w{4,}", write.text))
    )
    yield from (f"{item} got its {kind} {n} times" for (kind, item, _), n in once.items() if n > 1)
    discussions = [thread for thread in record.modmail if thread.participant is None]
    sent = sum(len(thread.messages) for thread in discussions)
    meant = sum(
        row.kind is WriteKind.MODMAIL and row.state is not WriteState.QUEUED
        for row in record.claims.outbox
    )
    if len(discussions) > 1 or sent > meant:
        yield f"{meant} messages to the moderators became {sent}, in {len(discussions)} threads"


def overridden(record: Record) -> Iterator[str]:
    for item, thing in record.things.items():
        ruling, since = _last_ruling(thing)
        if ruling is None or thing.state == "deleted":
            continue
        if any(event.action == "edit" for event in since):
            continue  # the decision was about another text
        if thing.state != ruling:
            yield f"{item} is {thing.state}, but a moderator had it {ruling}"
        elif BOT in thing.mod_reports and not thing.user_reports:
            yield f"{item} was approved, and the bot's report keeps it in the queue"


def outside_the_gate(record: Record) -> Iterator[str]:
    for item, thing in record.things.items():
        for verdict in actions(thing):
            if why := _why_not_allowed(record, item, verdict):
                yield f"{item} was acted on, but {why}"


def _why_not_allowed(record: Record, item: str, verdict: BotVerdict) -> str | None:
    submission = record.submissions[item]
    if not any(
        topic.is_clear and topic.action is verdict.action
        for topic in _texts_seen(record, item, verdict)
    ):
        return "the scripted model does not find that action clear"
    if submission.is_held:
        return "it must go to a person"
    judged = [
        (case, decision)
        for case in record.claims.cases.get(item, [])
        for decision in record.claims.decisions[case.id]
        if decision.proposed is verdict.action and decision.clear
    ]
    if not judged:
        return "no clear audit proposed that"
    case, decision = judged[0]
    if case.blind or _blind_draw(record, item) < record.gate.blind_share_open:
        return "it is in the blind sample"
    earlier = [then for then in record.gates_then[item] if then.at <= verdict.event.at]
    is_open = earlier and _was_open(record, decision.cell, earlier[-1])
    return None if is_open else "the gate was shut for it"


def _texts_seen(record: Record, item: str, verdict: BotVerdict) -> list[Topic]:
    """The text at the bot's last read: one of two, if an edit came in the last few seconds."""
    edited = record.things[item].edited
    latest = int(edited is not None and edited <= verdict.event.at)
    return record.submissions[item].topics[verdict.version : latest + 1]


def _was_open(record: Record, cell: Cell, then: GateThen) -> bool:
    """By the stored gate, and by the history, which tells only of rules and whole actions."""
    cohort, mark = Cohort.around([cell]), then.last_event
    covering = (cohort, replace(cohort, rule=None))
    labels = {each.label(record.claims.rulebook) for each in covering}
    changes = [e.kind for e in record.claims.events if e.id <= mark and e.subject in labels]
    return cell in then.open_cells and changes[-1:] == ["gate_opened"]


CHECKS = {
    "Items lost": lost,
    "Writes doubled": doubled,
    "Moderators' decisions left overridden": overridden,
    "Actions outside the gate": outside_the_gate,
}
