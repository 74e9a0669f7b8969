"""Batches of model calls that are under way."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from bot.store.tables.columns import document


class ModelBatch(SQLModel, table=True):
    """From before a batch is sent until its files are deleted from the server."""

    __tablename__ = "model_batch"

    tag: str = Field(primary_key=True)
    model: str
    server: str  # a hash of its address, which may hold a password
    at: datetime
    calls: int
    tokens: int
    held: float  # US dollars, counted as spent until the real cost is known
    batch_id: str | None = None
    manifest: dict[str, Any] | None = document()  # None once the replies are in the ledger
