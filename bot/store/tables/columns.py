"""Column types that the tables share."""

from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

# Named constraints can be altered by later migrations, on SQLite too.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


def word(words: type[StrEnum], **options: Any) -> Any:
    """An enum stored as its plain value, so that a new member needs no migration."""
    column: Any = sa.Enum(
        words, native_enum=False, length=32, values_callable=lambda enum: [m.value for m in enum]
    )
    return Field(sa_type=column, **options)


def document(**options: Any) -> Any:
    """A JSON value. Assign a new one to change it: edits in place are not saved."""
    column: Any = sa.JSON(none_as_null=True)
    return Field(sa_type=column, **options)


def serial() -> Any:
    """An id that the database gives when the row is flushed."""
    return Field(default=None, primary_key=True)
