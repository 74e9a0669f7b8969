"""The database: SQLite by default, or PostgreSQL."""

from bot.store.database import Store

__all__ = ["Store"]
