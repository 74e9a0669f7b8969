"""Some weeks in the practice subreddit. Every fact is read back from the store or the site."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from sqlmodel import func, select

from bot.demo.stage import DAYS, SHADOW_WEEKS, Stage
from bot.demo.stand_in import MODEL_NAME
from bot.demo.subreddit import ITEMS_A_DAY, NAME
from bot.store.references import find_case
from bot.store.tables import Case, Community
from bot.views.status import CohortStatus, Status, status_of
from bot.views.trace import Trace, trace_of

_MOST_LAST_ROUNDS = 6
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

    @property
    def most_ambiguous(self) -> CohortStatus | None:
        shut = [each for each in narrow_cohorts(self.status) if not each.standing.open]
        return max(shut, key=lambda each: each.standing.ai.count, default=None)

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
class Queue(_WithExample):
    waiting: int
    note: str | None  # the bot's report on the example, as moderators see it
    example: Trace | None


@dataclass(frozen=True)
class Mail(_WithExample):
    subject: str | None
    markdown: str | None
    example: Trace | None  # the first that it gives of an unwritten rule


Chapter = Week | Shadow | Enforced | Queue | Mail


def facts_of(chapters: Sequence[Chapter]) -> dict[str, Any]:
    weeks = [each.as_json() for each in chapters if isinstance(each, Week)]
    rest = {type(each).__name__.lower(): each for each in chapters if not isinstance(each, Week)}
    about = {"community": NAME, "content": "model-written", "auditor": MODEL_NAME, "weeks": weeks}
    return about | {name: chapter.as_json() for name, chapter in rest.items()}


def narrow_cohorts(status: Status) -> list[CohortStatus]:
    """The busiest first."""
    return [each for each in status.cohorts if not each.standing.cohort.is_community]


def play(stage: Stage, on_day: Callable[[int], None]) -> Iterator[Chapter]:
    """Ends with the clock on the real time, and items waiting in the queue."""
    on_day(0)
    stage.step()
    yield Week(0, _items(stage), _traces(stage), _status(stage))
    for week in range(1, SHADOW_WEEKS + 1):
        items, traces = _items(stage), _traces(stage)
        _live_through(stage, week, on_day)
        yield Week(week, _items(stage) - items, _traces(stage) - traces, _status(stage))
    yield Shadow(len(stage.site.public_writes()), _status(stage))

    items = _items(stage)
    stage.start("enforce")
    _live_through(stage, SHADOW_WEEKS + 1, on_day)
    yield _enforced(stage, _items(stage) - items)

    stage.clock.now = None
    yield _fill_queue(stage)
    yield _latest_report(stage)


def _live_through(stage: Stage, week: int, on_day: Callable[[int], None]) -> None:
    """For speed, a day's items come together, and the bot polls once a day."""
    for day in range(7 * (week - 1), 7 * week):
        on_day(day + 1)
        stage.clock.now = stage.began + timedelta(days=day, hours=18)
        _arrive(stage)
        stage.clock.now += timedelta(hours=2)
        stage.subreddit.moderate()
    stage.clock.now = stage.began + timedelta(weeks=week)
    stage.step()


def _arrive(stage: Stage) -> None:
    for _ in range(ITEMS_A_DAY):
        stage.subreddit.arrive()
    stage.step()


def _enforced(stage: Stage, items: int) -> Enforced:
    removed = [write.target for write in stage.site.writes() if write.kind in ("remove", "spam")]
    traces = filter(None, (_trace(stage, item) for item in reversed(removed)))
    # One that was in public: what a filter held was hidden before the bot came to it.
    example = next((trace for trace in traces if trace.automod_reason is None), None)
    return Enforced(items, len(removed), example)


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
