"""Finished model calls, kept so that none is paid for twice."""

from typing import Protocol

from pydantic import BaseModel, ConfigDict, Field

from bot.model.request import Beside

# Why a reply cannot be used. None of these holds any text of the reply.
REFUSED = "the model refused"
CUT_OFF = "the reply was cut off"
TOO_LONG = "the prompt is too long for the model"
INVALID = "the reply did not follow the schema"


class Reply(BaseModel):
    """What is worth keeping of one call. `text` may quote the item, so erase it with the item."""

    model_config = ConfigDict(frozen=True)

    text: str = ""  # a JSON object of the request's fields, as strings; empty after a failure
    failure: str | None = None
    probabilities: dict[str, dict[str, float]] = {}  # by field and label, where they were readable
    gave_probabilities: bool | None = None  # for every field; None where none were wanted
    input_tokens: int = 0  # cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0  # US dollars
    temperature_refused: bool = False  # so the server used its own
    model: str | None = None  # as the server named it; None where that was not kept
    reused: bool = Field(default=False, exclude=True)  # found in the ledger


class Ledger(Protocol):
    """Called from many threads at once."""

    def lookup(self, key: str) -> Reply | None: ...

    def record(
        self,
        key: str,
        reply: Reply,
        *,
        case_id: int | None,
        model: str,
        beside: Beside | None = None,
    ) -> None: ...

    def spent_today(self) -> float: ...


class MemoryLedger:
    """A ledger that lasts as long as one command."""

    def __init__(self) -> None:
        self.replies: dict[str, Reply] = {}

    def lookup(self, key: str) -> Reply | None:
        return self.replies.get(key)

    def record(
        self,
        key: str,
        reply: Reply,
        *,
        case_id: int | None,
        model: str,
        beside: Beside | None = None,
    ) -> None:
        self.replies[key] = reply

    def spent_today(self) -> float:
        return sum(reply.cost for reply in list(self.replies.values()))
