"""Commands given by modmail. No message's words are stored."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from bot.store.tables.columns import document


class HeardMessage(SQLModel, table=True):
    """A message in the bot's mod discussion. Stored together with whatever it brought about."""

    __tablename__ = "heard_message"

    id: str = Field(primary_key=True)
    thread_id: str = Field(index=True)


class UndoRequest(SQLModel, table=True):
    """An undo that awaits its moderator's confirmation, or whose result is still to be told."""

    __tablename__ = "undo_request"

    message_id: str = Field(primary_key=True)
    community: str = Field(foreign_key="community.name")
    by: str
    at: datetime
    since: datetime  # when the earliest of the actions was taken
    actions: list[int] = document()  # ids in the outbox
    confirmed: bool
