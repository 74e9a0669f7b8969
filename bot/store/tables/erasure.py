"""What erasure has to remember."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class ErasedItem(SQLModel, table=True):
    """A deleted or forgotten item, never to be stored again as another's post or parent."""

    __tablename__ = "erased_item"

    item_id: str = Field(primary_key=True)


class Scrub(SQLModel, table=True):
    """One erasure whose bytes may remain in the database's files, or the latest rewrite of them."""

    id: int | None = Field(default=None, primary_key=True)
    done_at: datetime | None = None
