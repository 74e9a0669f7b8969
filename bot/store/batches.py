"""The book of batches under way."""

import hashlib
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields

from filelock import FileLock, Timeout
from platformdirs import user_cache_path
from pydantic import TypeAdapter
from sqlmodel import col, delete, select, update

from bot.errors import ModgateError
from bot.model.batch_book import Answered, Manifest, Sent
from bot.settings import ModelSettings
from bot.store.database import Store
from bot.store.ledger import add_calls, real_time
from bot.store.tables import ModelBatch

_MANIFEST = TypeAdapter(Manifest)


class StoreBatchBook:
    def __init__(self, store: Store, model: ModelSettings) -> None:
        self._store = store
        self._model = model.name or ""
        self._server = _digest(model.base_url.rstrip("/"))
        self._own = (ModelBatch.model == self._model, ModelBatch.server == self._server)

    @contextmanager
    def alone(self) -> Iterator[None]:
        place = self._store.path.resolve() if self._store.path else self._store.place
        name = f"batch-{_digest(f'{place} {self._model}')}.lock"
        try:
            with FileLock(user_cache_path("modgate", ensure_exists=True) / name, blocking=False):
                yield
        except Timeout:
            raise ModgateError(
                "Another command is sending batches from this store. Wait for it to end."
            ) from None

    def unfinished(self) -> list[Sent]:
        columns = [getattr(ModelBatch, field.name) for field in fields(Sent)]
        with self._store.read() as session:
            query = select(*columns).where(*self._own).order_by(col(ModelBatch.at))
            return [Sent(*row) for row in session.exec(query)]

    def awaited_keys(self) -> set[str]:
        """The requests that have been sent, and whose replies are not in the ledger yet."""
        manifests = (self.manifest(sent) for sent in self.unfinished())
        return {key for manifest in manifests if manifest for key in manifest.lines}

    def begin(self, calls: Manifest, tokens: int, held: float) -> Sent:
        sent = Sent(uuid.uuid4().hex, real_time(), len(calls.lines), tokens, held)
        manifest = _MANIFEST.dump_python(calls, mode="json")
        row = ModelBatch(**asdict(sent), model=self._model, server=self._server, manifest=manifest)
        with self._store.write() as session:
            session.add(row)
        return sent

    def identify(self, sent: Sent, batch_id: str) -> None:
        with self._store.write() as session:
            session.exec(update(ModelBatch).filter_by(tag=sent.tag).values(batch_id=batch_id))

    def manifest(self, sent: Sent) -> Manifest | None:
        with self._store.read() as session:
            query = select(ModelBatch.manifest).where(ModelBatch.tag == sent.tag)
            stored = session.exec(query).first()
        return _MANIFEST.validate_python(stored) if stored else None

    def settle(self, sent: Sent, replies: Sequence[Answered]) -> None:
        with self._store.write() as session:
            # The cost falls on the day whose budget allowed it.
            add_calls(session, replies, self._model, sent.at)
            session.exec(update(ModelBatch).filter_by(tag=sent.tag).values(manifest=None, held=0))

    def forget(self, sent: Sent) -> None:
        with self._store.write() as session:
            session.exec(delete(ModelBatch).filter_by(tag=sent.tag))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
