"""One model at work on stored cases. Every call of a trial or study goes through `Examiner.run`."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from bot.audit.auditor import Auditor
from bot.audit.model_auditor import ModelAuditor
from bot.audit.precedent_auditor import PrecedentAuditor
from bot.errors import ModelUnavailableError, ModgateError
from bot.model.batch_book import PRICE_SHARE
from bot.model.ledger import Reply
from bot.model.prices import likely_cost, prices_of
from bot.model.request import Request, request_key
from bot.pipeline.pool import in_order
from bot.plural import counted
from bot.settings import ModelSettings, Settings
from bot.store import Store
from bot.store.batches import StoreBatchBook
from bot.store.calibrations import calibration_of
from bot.store.ledger import StoreLedger

if TYPE_CHECKING:
    from bot.model.batch import Batcher
    from bot.model.client import ModelClient
    from bot.trials.tasks import Task

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)
Advance = Callable[[int], None]

BATCH_UNDER_WAY = "Some of this was sent as a batch. Add --batch to collect it, and not pay twice."


def unwatched(steps: int) -> None:
    """In place of a progress bar."""


def require_model(settings: Settings, job: str) -> None:
    if not settings.model.name:
        raise ModgateError(
            f"{job} needs a model that reads the rules, and none is set. "
            "Set model.name in the config; see docs/models.md."
        )


@dataclass(frozen=True, slots=True)
class Estimate:
    """What is still to be paid for."""

    calls: int = 0
    dollars: float = 0.0
    reused: int = 0  # calls that the store has already answered
    price_assumed: bool = False
    budget: float = math.inf  # what is left of today's spend cap

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.calls + other.calls,
            self.dollars + other.dollars,
            self.reused + other.reused,
            self.price_assumed or other.price_assumed,
            min(self.budget, other.budget),
        )

    def __str__(self) -> str:
        if not self.calls:
            return "This needs no new model calls, so it costs nothing."
        price = f"about ${self.dollars:,.2f}" if self.dollars >= 0.01 else "under $0.01"
        text = f"This takes about {counted(self.calls, 'model call')}"
        text += f" and costs {price}." if self.dollars else ", at no charge."
        if self.price_assumed:
            text += " The model's price is not known, so a high one is assumed."
        if self.dollars > self.budget:
            text += (
                f" That is over the ${self.budget:,.2f} left of model.daily_spend_cap, so it will "
                "stop early, and a bot on this store will have no budget until tomorrow."
            )
        return text + (f" Earlier replies reused: {self.reused:,}." if self.reused else "")


@dataclass(frozen=True, slots=True)
class Batching:
    """The wish to use the Batch API, and how to reach the person who waits for it."""

    report: Callable[[str], None]
    agree: Callable[[Estimate], None]  # raises unless the cost is accepted


class Findings(Protocol):
    def lines(self) -> Iterable[str]: ...

    def as_json(self) -> dict[str, Any]: ...


class Trial(Protocol[Result_co]):
    """Nothing is spent before `run`, which advances by `steps` in all."""

    @property
    def estimate(self) -> Estimate: ...

    @property
    def steps(self) -> int: ...

    def run(self, advance: Advance = unwatched) -> Result_co: ...


class Examiner:
    """Replies go to the store's ledger, where the bot, a second run and erasure all find them."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        model: ModelSettings | None = None,
        batching: Batching | None = None,
    ) -> None:
        self.model = model or settings.model
        self.name = self.model.name or PrecedentAuditor.name
        self.min_stability = settings.gate.min_stability
        self._ledger = StoreLedger(store)
        self._batches = StoreBatchBook(store, self.model)
        self._batching = batching
        with store.read() as session:
            self.calibration = calibration_of(session, self.name)

    @cached_property
    def client(self) -> "ModelClient":
        from bot.model.client import ModelClient  # slow to import

        return ModelClient(self.model, self._ledger)

    def auditor(self, temperature: float = 0, sample: int = 0) -> Auditor:
        if (temperature, sample) == (0, 0):
            return self._usual_auditor
        return ModelAuditor(self.client, temperature, sample)

    def paid_reply(self, request: Request) -> Reply | None:
        return self._ledger.lookup(request_key(request, self.model))

    def estimate(self, tasks: Iterable["Task[Any]"]) -> Estimate:
        """Makes no call."""
        if not self.model.name:
            return Estimate()
        seen = self._batches.awaited_keys()  # as good as paid for
        calls, dollars, reused = 0, 0.0, 0
        for request in (request for task in tasks for request in task.requests(self)):
            if (key := request_key(request, self.model)) in seen:
                continue
            seen.add(key)
            if self._ledger.lookup(key):
                reused += 1
            else:
                calls += 1
                dollars += likely_cost(request, self.model)
        return Estimate(
            calls=calls,
            dollars=dollars * (PRICE_SHARE if self._batching else 1),
            reused=reused,
            price_assumed=bool(calls) and prices_of(self.model).assumed,
            budget=max(0.0, self.model.daily_spend_cap - self._ledger.spent_today()),
        )

    def fetch_ahead(self, tasks: Iterable["Task[Any]"]) -> None:
        """If asked to, get the tasks' replies by batch. `tasks` is gone through once a round."""
        if self._batching and self.model.name:
            self._batcher.fill(lambda: self._next_requests(tasks))
        elif awaited := self._batches.awaited_keys():
            keys = (request_key(request, self.model) for request in self._next_requests(tasks))
            if not awaited.isdisjoint(keys):
                raise ModgateError(BATCH_UNDER_WAY)

    def run(self, tasks: Sequence["Task[Result]"], advance: Advance = unwatched) -> list[Result]:
        """Each task's result, in order. `advance` is called once a task, and may raise to stop."""
        # Made before the threads start, so that they share one client and its spend cap.
        workers = self.model.concurrency if self.auditor().reads_rules else 1
        results = []
        try:
            self.fetch_ahead(tasks)
            with closing(in_order(lambda task: task.do(self), tasks, workers)) as finished:
                for result in finished:
                    results.append(result)
                    advance(1)
        except ModelUnavailableError as error:
            raise type(error)(f"{error} Run this again to resume where it stopped.") from None
        return results

    def _next_requests(self, tasks: Iterable["Task[Any]"]) -> Iterator[Request]:
        """Each task's first unanswered call, since any after it is a guess."""
        for task in tasks:
            yield from islice((r for r in task.requests(self) if not self.paid_reply(r)), 1)

    @cached_property
    def _batcher(self) -> "Batcher":
        from bot.model.batch import Batcher  # slow to import

        assert self._batching
        return Batcher(self.client, self._batches, self._batching.report)

    @cached_property
    def _usual_auditor(self) -> Auditor:
        return ModelAuditor(self.client) if self.model.name else PrecedentAuditor()
