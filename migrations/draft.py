"""Draft a migration from the tables as they are now: python -m migrations.draft 0002 "Add x"."""

import sys
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config


def draft(revision: str, message: str) -> None:
    with sa.create_engine("sqlite://").begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).parent))
        command.upgrade(config, "head")
        command.revision(config, message, autogenerate=True, rev_id=revision)


if __name__ == "__main__":
    draft(*sys.argv[1:])
