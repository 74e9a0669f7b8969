"""Communities, their rules and their history."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from bot.judgement import Cell
from bot.store.tables.columns import document, serial


class Community(SQLModel, table=True):
    name: str = Field(primary_key=True)
    origin: str = "live"  # or, for a replay, "log" or "undated log"
    since: datetime
    blind_secret: str = Field(default_factory=lambda: secrets.token_hex(16))

    # What the gate's evidence belongs to. `epoch` counts the changes to it.
    basis: dict[str, str] = document(default_factory=dict)
    epoch: int = 0
    # The epoch of the latest change to touch each kind of item, and each rule by its id.
    voided: dict[str, int] = document(default_factory=dict)
    # What is known of the model that really answers.
    answering: dict[str, Any] = document(default_factory=dict)
    # What is known of the accounts that decide items: which are people, and which are apps.
    accounts: dict[str, Any] = document(default_factory=dict)
    gate: dict[str, Any] | None = document(default=None)
    # The last case from before the stability curve or its limit changed. Verdicts on cases up to
    # it may have chosen them, so they can never vouch for them.
    tuned_through: int = 0
    # Counts changes to precedents, so that each process can keep its index current.
    precedent_revision: int = 0

    paused_by: str | None = None
    moderators: list[str] = document(default_factory=list)
    log_read_until: datetime | None = None  # None until the log has been backfilled
    # When, and to which row, the log was last known to hold no write that the store has lost.
    log_checked_at: datetime | None = None
    log_checked_through: int = 0
    last_poll_at: datetime | None = None
    last_item_at: datetime | None = None
    # What is wrong now, in plain words, by part: access, reddit, rules, queue, model.
    problems: dict[str, str] = document(default_factory=dict)

    def start_epoch(self, touched: Iterable[str]) -> None:
        """Earlier audits of these kinds of item, and under these rules, no longer count."""
        self.epoch += 1
        self.voided = self.voided | dict.fromkeys(touched, self.epoch)

    def counts(self, epoch: int | None, cell: Cell) -> bool:
        """Whether an audit was put to the gate, under terms that still hold for its cell."""
        since = max(self.voided.get(cell.kind, 0), self.voided.get(cell.rule, 0))
        return epoch is not None and epoch >= since


class RulebookVersion(SQLModel, table=True):
    """Never changed once written."""

    __tablename__ = "rulebook_version"

    community: str = Field(primary_key=True, foreign_key="community.name")
    version: int = Field(primary_key=True)
    at: datetime
    rulebook: dict[str, Any] = document()


class Event(SQLModel, table=True):
    """Something done or changed, with who did it and why. Holds no user text, and is kept."""

    __table_args__ = (
        sa.Index(None, "community", "at", "kind"),
        sa.Index(None, "kind", "community"),
    )

    id: int = serial()
    community: str = Field(foreign_key="community.name")
    at: datetime
    kind: str  # such as gate_opened, gate_shut, rules_changed
    by: str = "modgate"
    subject: str = ""
    reason: str = ""
    case_id: int | None = Field(default=None, index=True)
