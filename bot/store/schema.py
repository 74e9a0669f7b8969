"""Applying the migrations."""

from pathlib import Path

import sqlalchemy as sa

import migrations
from bot.errors import ModgateError

_MIGRATION_LOCK = 0x6D6F6467_0001


def upgrade(reader: sa.Engine, writer: sa.Engine) -> None:
    """Bring the database to the newest schema, in one transaction."""
    with reader.connect() as connection:
        if _revision(connection) == migrations.HEAD:
            return
    # Alembic is slow to import, and seldom needed.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    with writer.begin() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config = Config(attributes={"connection": connection})
        folder = str(Path(migrations.__file__).parent)
        config.set_main_option("script_location", folder.replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError:
            raise ModgateError(
                "This store was written by a newer modgate, or by another program. "
                "Upgrade modgate, or check store.url."
            ) from None


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
