"""The one way to a model server."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import openai
import structlog

from bot.errors import ModelUnavailableError
from bot.model import rejections
from bot.model.ledger import Ledger, Reply
from bot.model.limits import Budget, Pacer
from bot.model.prices import highest_cost, prices_of
from bot.model.request import Quirk, Request, is_openai, request_body, request_key
from bot.model.response import read_response
from bot.settings import ModelSettings

log = structlog.get_logger()

_RETRIES = 2
_RETRIES_WHEN_LIMITED = 6
_FIRST_BACKOFF = 0.25  # seconds, doubling


class ModelClient:
    """Thread-safe. Share one, so that the pace and the spend cap cover every call."""

    def __init__(
        self,
        settings: ModelSettings,
        ledger: Ledger,
        *,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        if not settings.name:
            raise ModelUnavailableError("This needs a model. Set model.name in the config.")
        self.settings = settings
        self.ledger = ledger
        self.name = settings.name
        self.prices = prices_of(settings)
        self.quirks: set[Quirk] = set()
        self.api = _connect(settings)
        self._sleep = sleep
        self._pacer = Pacer(settings.requests_per_minute, clock, sleep)
        self._budget = Budget(settings.daily_spend_cap, ledger)
        self._completions = 0
        self._asking: set[str] = set()
        self._answered = threading.Condition()

    def ask(self, request: Request) -> Reply:
        """The ledger's reply if it has one, else the server's.

        Raises ModelUnavailableError, and records nothing, where the server gave no answer.
        """
        key = request_key(request, self.settings)
        with self._only_asker(key):
            if (reply := self.ledger.lookup(key)) is not None:
                return reply.model_copy(update={"reused": True})
            with self._budget.reserve(highest_cost(request, self.settings)):
                reply = self._send(request)
                # A prompt turned down unread is free to retry, and may fit a larger context.
                if reply.input_tokens or not reply.failure:
                    self.ledger.record(
                        key, reply, case_id=request.case_id, model=self.name, beside=request.beside
                    )
            return reply

    def close(self) -> None:
        self.api.close()

    @contextmanager
    def _only_asker(self, key: str) -> Iterator[None]:
        """A wave of identical spam is paid for once."""
        with self._answered:
            self._answered.wait_for(lambda: key not in self._asking)
            self._asking.add(key)
        try:
            yield
        finally:
            with self._answered:
                self._asking.remove(key)
                self._answered.notify_all()

    def _send(self, request: Request) -> Reply:
        retries, completions = 0, self._completions
        while True:
            self._pacer.wait_turn()
            quirks = frozenset(self.quirks)
            body = request_body(request, self.settings, quirks)
            try:
                # As bytes: the library takes garbage for a completion, and is slow to build
                # objects for thousands of alternative tokens.
                response = self.api.post("/chat/completions", body=body, cast_to=bytes)
            except openai.APITimeoutError:
                # Not retried here: the server may be working on it, and billing for it.
                raise self.unavailable(
                    f"gave no answer in {self.settings.timeout:g} seconds. "
                    "Raise model.timeout, or lower model.concurrency."
                ) from None
            except openai.APIConnectionError:
                if retries >= _RETRIES:
                    raise self.unavailable(
                        "cannot be reached. Check that it is running, and model.base_url."
                    ) from None
                self._sleep(_FIRST_BACKOFF * 2**retries)
            except openai.APIStatusError as error:
                status, complaint = error.status_code, error.message
                if failure := rejections.failure_of_item(status, complaint):
                    return Reply(failure=failure)
                if quirk := rejections.new_quirk(status, complaint, quirks):
                    self._adapt(quirk)
                    continue
                if status == 429 and completions != self._completions:
                    # Others are getting through, so this is a queue and not an outage.
                    retries, completions = 0, self._completions
                self._back_off(error, retries)
            else:
                self._completions += 1
                reply = read_response(request, response, self.prices)
                refused = Quirk.NO_TEMPERATURE in quirks
                return reply.model_copy(update={"temperature_refused": refused})
            retries += 1

    def _adapt(self, quirk: Quirk) -> None:
        if quirk not in self.quirks:
            self.quirks.add(quirk)
            log.info("model_server_quirk", model=self.name, quirk=quirk.value)

    def _back_off(self, error: openai.APIStatusError, retries: int) -> None:
        """Wait for the next try, or raise where there should be none."""
        status, complaint = error.status_code, error.message
        passing = rejections.is_passing(status, complaint)
        backoff = _FIRST_BACKOFF * 2**retries
        if passing and status == 429:
            self._pacer.pause(_retry_after(error) or backoff)
            if retries < _RETRIES_WHEN_LIMITED:
                return
        elif passing and retries < _RETRIES:
            self._sleep(backoff)
            return
        raise self.unavailable(rejections.advice(status, complaint, self.name)) from None

    def unavailable(self, problem: str) -> ModelUnavailableError:
        host = urlsplit(self.settings.base_url).netloc.rpartition("@")[2]
        return ModelUnavailableError(f"The model server at {host} {problem}")


def _retry_after(error: openai.APIStatusError) -> float | None:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = error.response.headers.get(header, "")
        if value.replace(".", "", 1).isdecimal():
            return min(float(value) * unit, 3600.0)
    return None


def _connect(settings: ModelSettings) -> openai.OpenAI:
    key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    withheld: list[str] = []
    if is_openai(settings):
        key = key or os.environ.get("OPENAI_API_KEY", "").strip()
        if not key:
            raise ModelUnavailableError(
                "OpenAI needs a key. Set model.api_key, or MODGATE_MODEL__API_KEY."
            )
    else:
        # The library fills these from the environment, where they are meant for OpenAI alone.
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
        withheld = ["OpenAI-Organization", "OpenAI-Project"]
        withheld += [line.partition(":")[0].strip() for line in custom if ":" in line]
    if not (key.isascii() and key.isprintable()):
        raise ModelUnavailableError("model.api_key holds a character no key has. Paste it again.")
    key = key or "none"  # never None, which would send OPENAI_API_KEY to any host
    headers: dict[str, Any] = dict.fromkeys(withheld, openai.omit)
    return openai.OpenAI(
        base_url=settings.base_url,
        api_key=key,
        admin_api_key="",
        default_headers=headers | {"Authorization": f"Bearer {key}"},
        timeout=settings.timeout,
        max_retries=0,  # its retries know nothing of the other threads
    )
