"""The bot as a process of its own, started again after each kill."""

import multiprocessing
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Self

from benchmarks.faults.clock import SharedClock, Waiting
from bot.logs import configure_logging
from bot.precedents.embedding import Embedder
from bot.reddit.client import Reddit
from bot.service.bot import Bot
from bot.service.duties import Duties
from bot.service.lease import lease_on
from bot.settings import Settings
from bot.store import Store

_IMPORTED_LATE = ("bot.model.client", "bot.audit.model_auditor", "httpcore2", "psycopg")


class _LentEmbedder(Embedder):
    """The real model, kept loaded outside: loading it would be most of a restart."""

    def __init__(self, model: str, pipe: Connection) -> None:
        super().__init__(model)
        self._pipe = pipe

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        self._pipe.send(list(texts))
        return self._pipe.recv()


def _lend(embedder: Embedder, pipe: Connection) -> None:
    with pipe, suppress(EOFError, OSError):  # the bot was killed
        while True:
            pipe.send(embedder.embed(pipe.recv()))


def _live(settings: Settings, clock: SharedClock, pipe: Connection) -> None:
    """What `modgate run` does at each poll, without the scheduler's real waits."""
    configure_logging(settings.service)
    with Store.open(settings) as store, lease_on(store) as lease:
        bot = Bot(
            settings,
            store,
            Reddit(settings.reddit, clock=clock.seconds, sleep=clock.sleep),
            _LentEmbedder(settings.precedents.embedding_model, pipe),
            clock,
            stop=Waiting(clock),
            before_write=lease.check,
            monotonic=clock.seconds,
        )
        duties = Duties(bot, lease, clock)
        while not pipe.poll():  # it closes if the run itself is killed
            clock.sleep(duties.poll())


class BotProcess:
    """Each life is forked from a server that holds only the imports."""

    def __init__(self, settings: Settings, clock: SharedClock) -> None:
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload([__name__, *_IMPORTED_LATE])
        self._arguments = settings, clock
        self._embedder = Embedder(settings.precedents.embedding_model)

    def __enter__(self) -> Self:
        self._embedder.embed(["Loaded before the first life."])
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.kill()
        self._running.join()

    def start(self) -> None:
        ours, theirs = self._context.Pipe()
        self._running = self._context.Process(target=_live, args=(*self._arguments, theirs))
        with theirs:
            self._running.start()
        threading.Thread(target=_lend, args=(self._embedder, ours), daemon=True).start()

    def kill(self) -> None:
        self._running.kill()

    def was_killed(self, within: float) -> bool:
        self._running.join(within)
        if self._running.exitcode not in (None, -signal.SIGKILL):
            raise SystemExit(f"The bot ended by itself, with status {self._running.exitcode}.")
        return self._running.exitcode is not None
