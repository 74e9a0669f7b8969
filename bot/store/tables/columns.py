"""Column types, and a base class, that the tables share."""

from collections.abc import Callable
from enum import StrEnum
from functools import cache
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


class BusyTable(SQLModel):
    """For rows that every decision makes.

    SQLModel sets each field through both pydantic and SQLAlchemy, which took a third of the
    pipeline's time. It validates no table, so SQLAlchemy alone is enough.
    """

    def __init__(self, /, **values: Any) -> None:
        constants, factories = _defaults(type(self))
        vars(self).update(constants | {name: make() for name, make in factories.items()} | values)

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)


@cache
def _defaults(table: type[SQLModel]) -> tuple[dict[str, Any], dict[str, Callable[..., Any]]]:
    optional = {name: each for name, each in table.model_fields.items() if not each.is_required()}
    return (
        {name: each.default for name, each in optional.items() if not each.default_factory},
        {name: each.default_factory for name, each in optional.items() if each.default_factory},
    )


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
