"""Drafts being tried. Each is priced, waits for a yes, and then runs in a thread of its own."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from bot.console.counting import after
from bot.errors import ModgateError
from bot.trials.draft import DraftResult, DraftTrial

# A trial holds users' text in memory, out of reach of erasure, so it is soon forgotten.
KEPT_SECONDS = 3 * 3600
KEPT_PER_COMMUNITY = 3

Stage = Literal["pricing", "priced", "running", "done", "failed"]


@dataclass
class Trial:
    community: str
    by: str
    text: str
    draft: DraftTrial
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    stage: Stage = "pricing"
    steps_done: int = 0
    stopped: bool = False
    result: DraftResult | None = None
    failure: str = "Something went wrong. The console's log has the details."

    @property
    def is_busy(self) -> bool:
        return self.stage in ("pricing", "running")

    def price(self) -> None:
        _ = self.draft.estimate
        self.stage = "priced"

    def run(self) -> None:
        self.result = self.draft.run(self._advance)
        self.stage = "done"

    def _advance(self, steps: int) -> None:
        self.steps_done += steps
        if self.stopped:
            raise ModgateError("It was stopped. Trying it again reuses what was already paid for.")


class Trials:
    def __init__(self) -> None:
        self._trials: dict[str, Trial] = {}
        self._lock = threading.RLock()

    def of(self, community: str) -> list[Trial]:
        """Newest first."""
        with self._lock:
            return [each for each in reversed(self._trials.values()) if each.community == community]

    def add(self, trial: Trial) -> None:
        with self._lock:
            self._refuse_if_busy(trial.community)
            for old in self.of(trial.community)[KEPT_PER_COMMUNITY - 1 :]:
                del self._trials[old.id]
            self._trials[trial.id] = trial
        trial_id = trial.id
        after(KEPT_SECONDS, lambda: self._forget(trial_id))
        _in_background(trial, trial.price)

    def start(self, trial: Trial) -> bool:
        """False if it was started before, as by a double click."""
        with self._lock:
            if trial.stage != "priced":
                return False
            self._refuse_if_busy(trial.community)
            trial.stage = "running"
        _in_background(trial, trial.run)
        return True

    def stop_all(self) -> None:
        with self._lock:
            for trial in self._trials.values():
                trial.stopped = True

    def _refuse_if_busy(self, community: str) -> None:
        if busy := [each for each in self.of(community) if each.is_busy]:
            raise ModgateError(f"{busy[0].by} is trying a draft just now. Wait for it, or stop it.")

    def _forget(self, trial_id: str) -> None:
        with self._lock:
            if trial := self._trials.pop(trial_id, None):
                trial.stopped = True


def _in_background(trial: Trial, work: Callable[[], None]) -> None:
    def run() -> None:
        try:
            work()
        except ModgateError as error:
            trial.failure, trial.stage = str(error), "failed"
        except BaseException:
            trial.stage = "failed"  # or its page would wait for ever
            raise

    threading.Thread(target=run, name="draft", daemon=True).start()
