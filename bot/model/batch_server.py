"""Calls to the Files and Batches endpoints. Each may be repeated after a failure."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, TypeVar

import httpx2
import openai
from openai.types import Batch

from bot.errors import ModelUnavailableError
from bot.model import rejections
from bot.model.batch_book import FILES_KEPT, Sent
from bot.model.batch_files import ENDPOINT, lines_of
from bot.model.client import ModelClient

Result = TypeVar("Result")

_TRIES = 20
_RETRY_SECONDS = 60
_TRANSFER_TIMEOUT = 600
_CHUNK_BYTES = 1 << 20
_CLOCK_SLACK = 24 * 3600  # seconds by which our clock may be ahead of the server's
_KEPT_SECONDS = int(FILES_KEPT.total_seconds())
_NO_SUCH_ENDPOINT = (404, 405, 501)


class BatchServer:
    def __init__(
        self, client: ModelClient, report: Callable[[str], None], sleep: Callable[[float], None]
    ) -> None:
        self._client = client
        self._api = client.api.with_options(timeout=_TRANSFER_TIMEOUT)
        self._report = report
        self._sleep = sleep

    def require_batches(self) -> None:
        try:
            listing = self._client.api.get("/batches?limit=1", cast_to=object)
        except openai.APIConnectionError:
            raise self._client.unavailable(
                "cannot be reached. Check that it is running, and model.base_url."
            ) from None
        except openai.APIStatusError as error:
            if error.status_code not in _NO_SUCH_ENDPOINT:
                raise self._refusal(error) from None
            listing = None
        if not (isinstance(listing, dict) and "data" in listing):
            raise self._client.unavailable("has no Batch API. Leave out --batch.")

    def patiently(self, call: Callable[[], Result]) -> Result:
        """A wait of hours should outlast a dropped connection."""
        for _ in range(_TRIES):
            try:
                return call()
            except openai.APIStatusError as error:
                if not rejections.is_passing(error.status_code, error.message):
                    raise self._refusal(error) from None
            except openai.APIConnectionError:
                pass
            self._report("The model server is not answering. Trying again in a minute.")
            self._sleep(_RETRY_SECONDS)
        raise self._client.unavailable(f"has not answered in {_TRIES} tries. Try again later.")

    def create(self, sent: Sent, data: IO[bytes]) -> Batch:
        """An earlier try may have worked without our hearing of it, so each later one looks."""
        tried = False

        def attempt() -> Batch:
            nonlocal tried
            if tried and (batch := self.find(sent)):
                return batch
            tried = True
            data.seek(0)
            file = self._api.files.create(
                file=(_file_name(sent), data),
                purpose="batch",
                expires_after={"anchor": "created_at", "seconds": _KEPT_SECONDS},
            )
            return self._api.batches.create(
                input_file_id=file.id,
                endpoint=ENDPOINT,
                completion_window="24h",
                metadata={"modgate": sent.tag},
                output_expires_after={"anchor": "created_at", "seconds": _KEPT_SECONDS},
            )

        try:
            return self.patiently(attempt)
        except ModelUnavailableError:
            with suppress(openai.APIError):
                self.find(sent)  # for its deleting of a file that no batch uses
            raise

    def find(self, sent: Sent) -> Batch | None:
        """The batch whose id we never learned. If there is none, its upload is deleted."""
        for batch in self._api.batches.list(limit=100):  # newest first
            if (batch.metadata or {}).get("modgate") == sent.tag:
                return batch
            if batch.created_at < sent.at.timestamp() - _CLOCK_SLACK:
                break
        uploads = self._api.files.list(purpose="batch")
        self._delete(*(file.id for file in uploads if file.filename == _file_name(sent)))
        return None

    def retrieve(self, batch_id: str) -> Batch | None:
        with suppress(openai.NotFoundError):
            return self._api.batches.retrieve(batch_id)
        return None

    def results(self, batch: Batch) -> Iterator[bytes]:
        """Streamed, since with log-probabilities they can run to gigabytes."""
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            with (
                suppress(openai.NotFoundError),  # it has expired
                self._api.files.with_streaming_response.content(file_id) as response,
            ):
                try:
                    yield from lines_of(response.iter_bytes(_CHUNK_BYTES))
                except httpx2.TransportError:  # the library wraps none once a stream has begun
                    raise openai.APIConnectionError(request=response.http_request) from None

    def delete_files(self, batch: Batch) -> None:
        self._delete(batch.input_file_id, batch.output_file_id, batch.error_file_id)

    def _delete(self, *file_ids: str | None) -> None:
        for file_id in filter(None, file_ids):
            with suppress(openai.NotFoundError):
                self._api.files.delete(file_id)

    def _refusal(self, error: openai.APIStatusError) -> ModelUnavailableError:
        status, complaint = error.status_code, error.message
        if status == 403:
            problem = "does not let this key use files and batches. Check the key's permissions."
        elif "billing_hard_limit" in complaint:
            problem = "says that the account has reached its spending limit. Raise that limit."
        elif status in (*rejections.BAD_REQUEST, *_NO_SUCH_ENDPOINT, 413):
            problem = f"refused a batch (HTTP {status}). Leave out --batch."
        else:
            problem = rejections.advice(status, complaint, self._client.name)
        return self._client.unavailable(problem)


def _file_name(sent: Sent) -> str:
    return f"modgate-{sent.tag}.jsonl"
