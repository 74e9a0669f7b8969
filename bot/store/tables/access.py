"""Who may use the console."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from bot.store.tables.columns import document


class ConsolePass(SQLModel, table=True):
    """An invitation, or the signed-in browser that one was exchanged for."""

    __tablename__ = "console_pass"

    digest: str = Field(primary_key=True)  # of the token, which is never stored
    moderator: str = Field(index=True)
    communities: list[str] = document()
    is_invitation: bool
    expires_at: datetime
