"""The process: starting the bot and what serves beside it, and ending them."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue

import structlog

from bot.erasure.retention import apply_retention
from bot.errors import ModgateError, RedditAccessError, StoreUnavailableError
from bot.precedents.embedding import Embedder
from bot.reddit.client import Reddit
from bot.service.bot import Bot
from bot.service.duties import Duties
from bot.service.greeting import greeting
from bot.service.heartbeat import BEAT_SECONDS, State, beating
from bot.service.lease import lease_on
from bot.service.pulse import Pulse
from bot.service.scheduler import Scheduler
from bot.settings import RedditSettings, Settings
from bot.store import Store
from bot.store.ledger import real_time

log = structlog.get_logger()

# Docker kills a container ten seconds after asking it to stop.
_GRACE_SECONDS = 5
# With no sign of life for this long, beyond the model's time-outs, the worker is stuck.
_PATIENCE_SECONDS = 600

Ending = signal.Signals | ModgateError | None


def run_bot(settings: Settings, login: RedditSettings, *, once: bool, with_console: bool) -> None:
    with Store.open(settings) as store, lease_on(store) as lease:
        may_stand_by = store.path is None and not once
        if not (may_stand_by or lease.acquire()):
            raise ModgateError(
                f"Another modgate is already acting on the store at {store.place}. "
                "Stop it first, or give this one its own store.url."
            )
        pulse = Pulse(_PATIENCE_SECONDS + 3 * settings.model.timeout)
        pulse.listen_to(store)
        reddit = Reddit(login, sleep=pulse.sleep_for_quota)
        embedder = Embedder(settings.precedents.embedding_model)
        bot = Bot(settings, store, reddit, embedder, stop=pulse, before_write=lease.check)
        bot.problems.is_quiet = once
        _Process(Duties(bot, lease), pulse, lease.release, once, with_console).run()


class _Process:
    """The main thread, which only beats and waits, so that it always hears a signal."""

    def __init__(
        self,
        duties: Duties,
        pulse: Pulse,
        release: Callable[[], None],
        once: bool,
        with_console: bool,
    ) -> None:
        self._duties, self._pulse, self._release = duties, pulse, release
        self._once, self._with_console = once, with_console
        self._bot = duties.bot
        self._endings = SimpleQueue[Ending]()  # unlike an Event, safe in a signal handler
        self._scheduler = Scheduler(duties, pulse, self._endings.put)
        self._refusal: RedditAccessError | None = None

    def run(self) -> None:
        with _hearing_signals(self._endings), beating(self._bot.settings) as self._beat:
            with ExitStack() as servers:
                addresses = list(self._serve(servers))
                self._scheduler.start(lambda: self._begin(addresses), once=self._once)
                ending = self._wait()
                if isinstance(ending, RedditAccessError) and self._with_console:
                    self._serve_console_alone(ending)
                has_stopped = self._scheduler.stop(_GRACE_SECONDS)
            is_cut_short = self._once and isinstance(ending, signal.Signals)
        if not has_stopped:
            # Python would wait for the threads. The store and the outbox are made to survive this.
            log.warning("Stopped with work under way. It is taken up again at the next start.")
            os._exit(int(is_cut_short))
        if isinstance(ending, ModgateError):
            # A bot that fails at every start never sweeps, and the retention period still holds.
            with suppress(StoreUnavailableError):
                apply_retention(self._bot.store, self._bot.settings, real_time())
            raise ending
        if is_cut_short:
            raise ModgateError("Stopped before the end. Nothing is lost: run it again.")
        log.info("Done." if self._once else "Stopped.")

    def _serve(self, servers: ExitStack) -> Iterator[str]:
        settings = self._bot.settings
        if self._with_console:
            from bot.console.server import serving

            address = servers.enter_context(serving(settings, self._bot.store))
            yield f"The console is at {address}. For a link, run `modgate console invite NAME`."
        if (port := settings.service.metrics_port) and not self._once:
            from bot.service.metrics import BotMetrics, serving_metrics

            metrics = BotMetrics(self._bot, self._state)
            servers.enter_context(serving_metrics(settings.service, port, metrics))
            yield f"Metrics are on {settings.service.metrics_host}, port {port}, at /metrics."

    def _begin(self, addresses: list[str]) -> None:
        account = self._duties.log_in()  # first, so that a refusal is all that is said
        for line in greeting(self._bot.settings, self._bot.store, account, once=self._once):
            log.info(line)
        for line in addresses:
            log.info(line)

    def _serve_console_alone(self, refusal: RedditAccessError) -> None:
        self._refusal = refusal
        if self._scheduler.stop(_GRACE_SECONDS):
            self._release()
        log.error(f"{refusal} The bot has stopped; the console is still served.")
        self._wait()

    def _wait(self) -> Ending:
        while True:
            self._beat(self._state(), list(self._bot.problems.current.values()))
            with suppress(Empty):
                return self._endings.get(timeout=BEAT_SECONDS)

    def _state(self) -> State:
        if self._refusal:
            return State.REFUSED
        if self._pulse.is_stuck:
            return State.STUCK
        return State.FAILING if self._duties.keeps_failing else self._duties.state


@contextmanager
def _hearing_signals(endings: SimpleQueue[Ending]) -> Iterator[None]:
    earlier = {
        each: signal.signal(each, lambda number, _: endings.put(signal.Signals(number)))
        for each in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for each, handler in earlier.items():
            signal.signal(each, handler)
