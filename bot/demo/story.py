"""Some weeks in the practice subreddit. Every fact is read back from the store or the site."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from sqlmodel import col, func, select

from bot.demo.stage import DAYS, SHADOW_WEEKS, Stage
from bot.demo.stand_in import MODEL_NAME
from bot.demo.subreddit import FUNDRAISER, ITEMS_A_DAY, NAME
from bot.store.references import find_case
from bot.store.tables import Case, Community, Event
from bot.views.status import Status, status_of
from bot.views.trace import Trace, trace_of

_MOST_LAST_ROUNDS = 6
_FUNDRAISERS = 5
_TIME_TO_DECIDE = timedelta(seconds=40)
_UNWRITTEN_EXAMPLE = re.compile(r"similar removals.*?#(\w+)")


@dataclass(frozen=True)
class Week:
    number: int  # 0 is the mod log from before the bot's first day
    items: int
    traces: int
    status: Status

    def as_json(self) -> dict[str, Any]:
        opened = [cohort.label for cohort in self.status.open_cohorts]
        return {"week": self.number, "items": self.items, "traces": self.traces, "open": opened}


@dataclass(frozen=True)
class Shadow:
    """Where the weeks of shadow ended."""

    public_writes: int
    status: Status

    def as_json(self) -> dict[str, Any]:
        cohorts = [cohort.as_json() for cohort in self.status.cohorts]
        return {"public_writes": self.public_writes, "cohorts": cohorts}


class _WithExample:
    example: Trace | None

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"example": self.example and self.example.as_json()}


@dataclass(frozen=True)
class Enforced(_WithExample):
    items: int
    removed: int
    example: Trace | None


@dataclass(frozen=True)
class Reversed(_WithExample):
    """The fundraisers that the bot removed and moderators put back."""

    restored: int
    shut_because: str | None
    later_items: int
    later_removed: int
    example: Trace | None


@dataclass(frozen=True)
class Queue(_WithExample):
    waiting: int
    note: str | None  # the bot's report on the example, as moderators see it
    example: Trace | None


@dataclass(frozen=True)
class Mail(_WithExample):
    subject: str | None
    markdown: str | None
    example: Trace | None  # the first that it gives of an unwritten rule


Chapter = Week | Shadow | Enforced | Reversed | Queue | Mail


def facts_of(chapters: Sequence[Chapter]) -> dict[str, Any]:
    weeks = [each.as_json() for each in chapters if isinstance(each, Week)]
    rest = {type(each).__name__.lower(): each for each in chapters if not isinstance(each, Week)}
    about = {"community": NAME, "content": "model-written", "auditor": MODEL_NAME, "weeks": weeks}
    return about | {name: chapter.as_json() for name, chapter in rest.items()}


def play(stage: Stage, on_day: Callable[[int], None]) -> Iterator[Chapter]:
    """Ends with the clock on the real time, and items waiting in the queue."""
    on_day(0)
    stage.step()
    yield Week(0, _items(stage), _traces(stage), _status(stage))
    for week in range(1, SHADOW_WEEKS + 1):
        items, traces = _items(stage), _traces(stage)
        _live_through(stage, week, on_day)
        _end_week(stage, week)
        yield Week(week, _items(stage) - items, _traces(stage) - traces, _status(stage))
    yield Shadow(len(stage.site.public_writes()), _status(stage))

    items = _items(stage)
    stage.start("enforce")
    _live_through(stage, SHADOW_WEEKS + 1, on_day)
    yield _enforced(stage, _items(stage) - items)
    yield _reverse(stage)
    _end_week(stage, SHADOW_WEEKS + 1)

    stage.clock.now = None
    yield _fill_queue(stage)
    yield _latest_report(stage)


def _live_through(stage: Stage, week: int, on_day: Callable[[int], None]) -> None:
    """For speed, a day's items come together, and the bot polls once a day."""
    for day in range(7 * (week - 1), 7 * week):
        on_day(day + 1)
        stage.clock.now = stage.began + timedelta(days=day, hours=18)
        _arrive(stage)
        _moderate(stage, stage.subreddit.waiting())


def _end_week(stage: Stage, week: int) -> None:
    stage.clock.now = stage.began + timedelta(weeks=week)
    stage.step()


def _arrive(stage: Stage) -> None:
    for _ in range(ITEMS_A_DAY):
        stage.subreddit.arrive()
    stage.step()


def _moderate(stage: Stage, items: Sequence[str]) -> None:
    """Moderators come by an hour later, and read each item before they decide."""
    stage.clock.now = stage.clock() + timedelta(hours=1)
    for item in items:
        stage.clock.now += _TIME_TO_DECIDE
        stage.subreddit.decide(item)


def _removed(stage: Stage) -> list[str]:
    removals = (write for write in stage.site.writes() if write.kind in ("remove", "spam"))
    return [write.target for write in removals if write.target]


def _enforced(stage: Stage, items: int) -> Enforced:
    removed = _removed(stage)
    traces = filter(None, (_trace(stage, item) for item in reversed(removed)))
    # One that was in public: what a filter held was hidden before the bot came to it.
    example = next((trace for trace in traces if trace.automod_reason is None), None)
    return Enforced(items, len(removed), example)


def _reverse(stage: Stage) -> Reversed:
    """The rule has no exception for a good cause, but the team makes one."""
    fundraisers = [stage.subreddit.arrive(FUNDRAISER) for _ in range(_FUNDRAISERS)]
    stage.step()
    removed, began = _removed(stage), stage.clock()
    restored = [item for item in fundraisers if item in removed]
    _moderate(stage, fundraisers)
    stage.step()
    shuttings = select(Event.reason).where(Event.kind == "gate_shut", Event.at > began)
    with stage.store.read() as session:
        reason = session.exec(shuttings.order_by(col(Event.id))).first()
    _arrive(stage)
    _moderate(stage, stage.subreddit.waiting())
    example = _trace(stage, restored[0]) if restored else None
    later_removed = len(_removed(stage)) - len(removed)
    return Reversed(len(restored), reason, ITEMS_A_DAY, later_removed, example)


def _fill_queue(stage: Stage) -> Queue:
    """Moderators are away. Items arrive until a borderline one has escaped the blind sample."""
    for _ in range(_MOST_LAST_ROUNDS):
        _arrive(stage)
        waiting = {thing.name for thing in stage.site.queue(NAME)}
        for write in stage.site.writes("report"):
            trace = _trace(stage, write.target) if write.target in waiting else None
            if trace and trace.audit and trace.audit.inverse:
                return Queue(len(waiting), write.text, trace)
    return Queue(len(waiting), None, None)


def _latest_report(stage: Stage) -> Mail:
    last_day = stage.began + timedelta(days=DAYS)
    for conversation in stage.site.modmail(NAME):
        for message in conversation.messages:
            if message.at >= last_day and message.body.startswith("# Weekly report"):
                code = _UNWRITTEN_EXAMPLE.search(message.body)
                return Mail(conversation.subject, message.body, _trace(stage, code and code[1]))
    return Mail(None, None, None)


def _items(stage: Stage) -> int:
    with stage.store.read() as session:
        return session.exec(select(func.count()).select_from(Case)).one()


def _traces(stage: Stage) -> int:
    return len(stage.site.writes("report")) + len(stage.site.writes("note"))


def _status(stage: Stage) -> Status:
    with stage.store.read() as session:
        community = session.get_one(Community, NAME)
        return status_of(session, stage.bot.settings, community, stage.clock())


def _trace(stage: Stage, reference: str | None) -> Trace | None:
    with stage.store.read() as session:
        case = find_case(session, reference or "")
        # Its link would lead to the real Reddit, where the id is someone else's.
        return replace(trace_of(session, case), link=None) if case else None
