"""What must be remembered of a batch, so that any later run can collect it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Protocol

from bot.model.ledger import Reply
from bot.model.request import Request

PRICE_SHARE = 0.5  # of an ordinary call's price
# The server keeps a batch's files this long, if we do not come back to delete them.
FILES_KEPT = timedelta(days=7)

Answered = tuple[str, Reply, int | None]  # a request's key, its reply and its case


@dataclass
class Manifest:
    """Enough to read the replies to a file of requests, and none of their text."""

    forms: list[Request] = field(default_factory=list)
    lines: dict[str, tuple[int, int | None, int]] = field(default_factory=dict)
    temperature_refused: bool = False

    def add(self, key: str, request: Request) -> None:
        form = replace(request, stable="", changing="", case_id=None, beside=None)
        if form not in self.forms:
            self.forms.append(form)
        size = len((request.stable + request.changing).encode())
        self.lines[key] = self.forms.index(form), request.case_id, size

    def request(self, key: str) -> Request:
        """With a blank prompt of the same size, by which a reply that gives no usage is priced."""
        form, case_id, size = self.lines[key]
        return replace(self.forms[form], changing=" " * size, case_id=case_id)


@dataclass
class Sent:
    """A batch that the server has, or may have: it is stored before anything is sent."""

    tag: str  # ours; also in the file's name and the batch's metadata
    at: datetime
    calls: int
    tokens: int
    held: float  # US dollars set aside against the spend cap, until the replies are in
    batch_id: str | None = None


class BatchBook(Protocol):
    """One model's batches whose files may still be on its server."""

    def alone(self) -> AbstractContextManager[None]:
        """Keeps other commands out, which would take a batch being sent for one that was lost."""

    def unfinished(self) -> list[Sent]: ...

    def begin(self, calls: Manifest, tokens: int, held: float) -> Sent: ...

    def identify(self, sent: Sent, batch_id: str) -> None: ...

    def manifest(self, sent: Sent) -> Manifest | None:
        """None once its replies are in the ledger."""

    def settle(self, sent: Sent, replies: Sequence[Answered]) -> None:
        """Put the replies in the ledger and free what was held, all or nothing."""

    def forget(self, sent: Sent) -> None: ...
