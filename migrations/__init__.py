"""Alembic migrations, for SQLite and PostgreSQL. The store applies them when it opens."""

# The newest revision, so that an up-to-date store opens without loading Alembic.
HEAD = "0002"
