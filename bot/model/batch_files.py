"""The two file formats of the Batch API: requests out, and results in."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any, Final

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from bot.errors import ModelUnavailableError
from bot.model import rejections
from bot.model.batch_book import PRICE_SHARE, Answered, Manifest
from bot.model.client import ModelClient
from bot.model.prices import highest_cost
from bot.model.request import Quirk, Request, prompt_tokens, request_body
from bot.model.response import read_response

ENDPOINT: Final = "/v1/chat/completions"
MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000


@dataclass(frozen=True, slots=True)
class Line:
    key: str
    request: Request
    data: bytes
    tokens: int
    cost: float  # at its dearest

    @classmethod
    def of(cls, key: str, request: Request, client: ModelClient) -> "Line":
        body = request_body(request, client.settings, client.quirks)
        line = {"custom_id": key, "method": "POST", "url": ENDPOINT, "body": body}
        cost = PRICE_SHARE * highest_cost(request, client.settings)
        return cls(key, request, to_json(line) + b"\n", sum(prompt_tokens(request)), cost)


@dataclass
class RequestFile:
    """On disk and nameless, so that it needs no memory and cannot outlive a crash."""

    data: IO[bytes] = field(default_factory=tempfile.TemporaryFile)
    manifest: Manifest = field(default_factory=Manifest)
    size: int = 0
    tokens: int = 0
    cost: float = 0.0

    def __len__(self) -> int:
        return len(self.manifest.lines)

    def has_room(self, line: Line, most_tokens: float) -> bool:
        return not self or (
            len(self) < MOST_REQUESTS
            and self.size + len(line.data) <= MOST_BYTES
            and self.tokens + line.tokens <= most_tokens
        )

    def add(self, line: Line) -> None:
        self.size += self.data.write(line.data)
        self.manifest.add(line.key, line.request)
        self.tokens += line.tokens
        self.cost += line.cost

    def close(self) -> None:
        self.data.close()


class _Response(BaseModel):
    status_code: int
    body: Any


class _Result(BaseModel):
    custom_id: str
    response: _Response | None = None  # None where the batch ended first


@dataclass
class Results:
    replies: list[Answered] = field(default_factory=list)
    declined: set[str] = field(default_factory=set)  # unread and unbilled, as for their length
    quirks: set[Quirk] = field(default_factory=set)


def read_results(lines: Iterable[bytes], manifest: Manifest, client: ModelClient) -> Results:
    """A line that failed, or that cannot be read, just leaves its request unanswered."""
    results, unanswered = Results(), set(manifest.lines)
    for line in lines:
        try:
            result = _Result.model_validate_json(line)
        except ValidationError:
            continue
        key, response = result.custom_id, result.response
        if response is None or key not in unanswered:
            continue
        if response.status_code != 200:
            status, complaint = response.status_code, json.dumps(response.body)
            if rejections.failure_of_item(status, complaint):
                results.declined.add(key)
            elif quirk := rejections.new_quirk(status, complaint, client.quirks):
                results.quirks.add(quirk)
            continue
        request = manifest.request(key)
        try:
            reply = read_response(request, to_json(response.body), client.prices)
        except ModelUnavailableError:
            continue
        changes = {
            "cost": PRICE_SHARE * reply.cost,
            "temperature_refused": manifest.temperature_refused,
        }
        results.replies.append((key, reply.model_copy(update=changes), request.case_id))
        unanswered.remove(key)
    return results


def lines_of(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The HTTP library's own splitter also breaks at U+2028, which JSON allows in a string."""
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from whole
    yield rest
