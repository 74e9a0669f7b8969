"""What is known of each model: its paid replies and its calibration."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from bot.store.tables.columns import document, serial


class ModelCall(SQLModel, table=True):
    __tablename__ = "model_call"

    id: int = serial()
    key: str | None = Field(index=True)  # a hash of the request; erased with the reply
    case_id: int | None = Field(default=None, index=True)
    # Made for a trial or a report, so that no stored audit says which precedents it was shown.
    unfiled: bool = Field(default=True, index=True)
    model: str
    at: datetime = Field(index=True)
    cost: float  # US dollars
    reply: dict[str, Any] | None = document()


class ModelCalibration(SQLModel, table=True):
    """The latest row for a model is in force."""

    __tablename__ = "model_calibration"

    id: int = serial()
    model: str = Field(index=True)
    at: datetime
    calibration: dict[str, Any] = document()
