"""Filling the ledger through the Batch API, so that the ordinary path then finds its replies."""

import math
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice

from openai.types import Batch

from bot.errors import SpendCapError
from bot.model.batch_book import FILES_KEPT, BatchBook, Sent
from bot.model.batch_files import Line, RequestFile, read_results
from bot.model.batch_server import BatchServer
from bot.model.client import ModelClient
from bot.model.request import Quirk, Request, request_key

FEW = 10  # so few calls are not worth a wait of hours, and are left to the ordinary path

_ENDED = ("completed", "expired", "failed", "cancelled")
_FIRST_POLL, _LONGEST_POLL = 1.0, 60.0  # seconds
_FRUITLESS_ROUNDS = 2
_QUEUE_FULL = ("token_limit_exceeded", "request_limit_exceeded")
_QUEUE_SHARE = 0.8  # of the account's limit, since our count of tokens is rough
_QUEUE_WAIT = 600
_QUEUE_REFUSALS = 24


class Batcher:
    """For one thread. It may be stopped at any point: the next one goes on from the book."""

    def __init__(
        self,
        client: ModelClient,
        book: BatchBook,
        report: Callable[[str], None],
        sleep: Callable[[float], None] | None = None,
    ) -> None:
        self._client = client
        self._book = book
        self._report = report
        self._sleep = sleep or time.sleep
        self._server = BatchServer(client, report, self._sleep)
        self._tried_kinds: set[str] = set()
        self._declined: set[str] = set()
        self._queue_tokens = math.inf  # that the account may have waiting, once a refusal has told
        self._refusals = 0  # in a row, for a full queue
        self._gains = 0  # anything that makes another round differ from the last
        self._said = ""

    def fill(self, wanted: Callable[[], Iterable[Request]]) -> None:
        """Ask for `wanted()`, the unanswered requests known so far, until few are left."""
        with self._book.alone():
            self._server.require_batches()
            self._wait()
            fruitless = 0
            while True:
                lines = self._lines(wanted())
                first = list(islice(lines, FEW + 1))
                if len(first) <= FEW:
                    return
                if fruitless == _FRUITLESS_ROUNDS:
                    raise self._client.unavailable(
                        "has twice answered nothing in a batch. Try later, or leave out --batch."
                    )
                gains = self._gains
                self._send_all(chain(first, lines))
                self._wait()
                fruitless = fruitless + 1 if gains == self._gains else 0

    def _lines(self, requests: Iterable[Request]) -> Iterator[Line]:
        seen = set(self._declined)
        for request in requests:
            key = request_key(request, self._client.settings)
            if key in seen:
                continue
            seen.add(key)
            if request.name in self._tried_kinds:
                yield Line.of(key, request, self._client)
            # One ordinary call of each kind shows what the server refuses, in seconds.
            elif self._client.ask(request).input_tokens:
                self._tried_kinds.add(request.name)
                self._gains += 1

    def _send_all(self, lines: Iterator[Line]) -> None:
        """Stops early at the spend cap or a full queue, and leaves the rest to the next round."""
        line = next(lines, None)
        while line:
            cap = self._client.settings.daily_spend_cap
            budget = max(0.0, cap - self._client.ledger.spent_today())
            is_capped = False
            with closing(RequestFile()) as file:
                while line and file.has_room(line, self._queue_tokens):
                    if is_capped := file.cost + line.cost > budget:
                        break
                    file.add(line)
                    line = next(lines, None)
                if is_capped and len(file) <= FEW:
                    if self._book.unfinished():
                        return  # those will mostly cost less than was set aside
                    raise SpendCapError.at(cap)
                if not self._send(file) or is_capped:
                    return

    def _send(self, file: RequestFile) -> bool:
        """Whether the server's queue took it."""
        room = self._queue_tokens - file.tokens
        self._wait(lambda running: sum(sent.tokens for sent, _ in running) <= room)
        file.manifest.temperature_refused = Quirk.NO_TEMPERATURE in self._client.quirks
        sent = self._book.begin(file.manifest, file.tokens, file.cost)
        self._book.identify(sent, self._server.create(sent, file.data).id)
        self._report(
            f"Sent a batch of {len(file):,} calls. It may take up to 24 hours. "
            "Ctrl-C is safe: the same command resumes."
        )
        refusals = self._refusals
        self._wait(lambda running: all(batch.status != "validating" for _, batch in running))
        if self._refusals > refusals:
            return False
        self._refusals = 0
        return True

    def _wait(self, until: Callable[[list[tuple[Sent, Batch]]], bool] = lambda _: False) -> None:
        """Collect batches as they end, until all have or those still running pass the test."""
        pause = _FIRST_POLL
        while True:
            polled = [(sent, self._poll(sent)) for sent in self._book.unfinished()]
            running = [(sent, batch) for sent, batch in polled if batch]
            if not running or until(running):
                return
            done = sum(b.request_counts.completed for _, b in running if b.request_counts)
            total = sum(sent.calls for sent, _ in running)
            if (text := f"Waiting for the server: {done:,} of {total:,} calls done.") != self._said:
                self._report(text)
                self._said = text
            self._sleep(pause)
            pause = min(2 * pause, _LONGEST_POLL)

    def _poll(self, sent: Sent) -> Batch | None:
        """The batch if it is still running."""
        server = self._server
        if sent.batch_id:
            batch = server.patiently(partial(server.retrieve, sent.batch_id))
        elif batch := server.patiently(partial(server.find, sent)):
            self._book.identify(sent, batch.id)
        if batch is None:
            if sent.batch_id and time.time() < (sent.at + FILES_KEPT).timestamp():
                raise self._client.unavailable(
                    f"does not know batch {sent.batch_id}. Use the key that it was sent with."
                )
            self._book.forget(sent)
            return None
        if batch.status not in _ENDED:
            return batch
        self._collect(sent, batch)
        if batch.status == "cancelled":
            raise self._client.unavailable(
                f"says that batch {batch.id} was cancelled. Its finished calls are kept."
            )
        if batch.status == "failed":
            self._note_failure(sent, batch)
        return None

    def _collect(self, sent: Sent, batch: Batch) -> None:
        server = self._server
        if manifest := self._book.manifest(sent):
            results = server.patiently(
                lambda: read_results(server.results(batch), manifest, self._client)
            )
            self._book.settle(sent, results.replies)
            self._declined |= results.declined
            self._client.quirks |= results.quirks
            self._gains += len(results.replies) + len(results.declined) + len(results.quirks)
            if batch.status != "failed":
                cost = sum(reply.cost for _, reply, _ in results.replies)
                self._report(
                    f"A batch answered {len(results.replies):,} of {sent.calls:,} calls, "
                    f"for ${cost:,.2f}."
                )
        server.patiently(partial(server.delete_files, batch))
        self._book.forget(sent)

    def _note_failure(self, sent: Sent, batch: Batch) -> None:
        errors = (batch.errors and batch.errors.data) or []
        full = next((error for error in errors if error.code in _QUEUE_FULL), None)
        if full is None:
            # The code alone, since a message may echo a prompt.
            code = re.sub(r"\W", "", errors[0].code or "")[:40] if errors else ""
            raise self._client.unavailable(
                f"turned down batch {batch.id} ({code or 'no reason given'}). Check that "
                f"{self._client.name} can be used in batches, or leave out --batch."
            )
        self._refusals += 1
        self._gains += 1
        if self._refusals >= _QUEUE_REFUSALS:
            raise self._client.unavailable(
                "has no room in this account's batch queue. Try when its other batches have ended."
            )
        stated = re.search(r"Limit: (\d[\d,]{0,20}) enqueued tokens", full.message or "")
        limit = _QUEUE_SHARE * int(stated[1].replace(",", "")) if stated else math.inf
        queued = sent.tokens + sum(other.tokens for other in self._book.unfinished())
        if queued > limit:
            self._queue_tokens = limit
            self._report("That is over the account's limit on waiting tokens, so it goes in parts.")
            return
        # Others are using the queue, or our count is low, or the limit is not stated.
        self._queue_tokens = max(queued / 2, limit / 4 if stated else 0)
        self._report("The account's batch queue is full. Trying a smaller batch in ten minutes.")
        self._sleep(_QUEUE_WAIT)
