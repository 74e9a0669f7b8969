"""Who may use the console."""

import hashlib
from datetime import datetime

from sqlmodel import Field, SQLModel

from bot.store.tables.columns import document

COMMAND_LINE = "the command line"  # who grants and ends access


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class ConsolePass(SQLModel, table=True):
    """An invitation, or the signed-in browser that one was exchanged for."""

    __tablename__ = "console_pass"

    digest: str = Field(primary_key=True)  # of the token, which is never stored
    moderator: str = Field(index=True)
    communities: list[str] = document()
    is_invitation: bool
    expires_at: datetime
