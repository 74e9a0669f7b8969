"""A community's gate, loaded and saved with its history."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from bot.gate import Change, Gate
from bot.settings import Settings
from bot.store.communities import lock_community
from bot.store.rulebooks import edition
from bot.store.tables import Community, Decision, Event


@dataclass(frozen=True)
class StoredGate:
    session: Session
    community: Community
    gate: Gate

    def keep(self, changes: Iterable[Change], at: datetime) -> None:
        """Add each opening or shutting to the history, with its reason."""
        name = self.community.name
        for change in changes:
            self.session.add(
                Event(
                    community=name,
                    at=at,
                    kind="gate_opened" if change.opened else "gate_shut",
                    subject=change.label(edition(self.session, name).rulebook),
                    reason=change.reason,
                )
            )

    def counts(self, decision: Decision) -> bool:
        """Whether the decision is evidence under today's rules, model and calibration."""
        return self.community.counts(decision.epoch, decision.cell)

    def reverse(self, decision: Decision, at: datetime) -> None:
        """Count, once, that a moderator reversed the bot's action."""
        if decision.reversed_at is None:
            decision.reversed_at = at
            self.keep(self.gate.record_reversal(decision_id=decision.id, at=at), at)


def gate_of(community: Community, settings: Settings) -> Gate:
    """To read. Nothing done to it is saved."""
    return Gate(settings.gate_of(community.name), community.gate)


@contextmanager
def changing_gate(session: Session, name: str, settings: Settings) -> Iterator[StoredGate]:
    """Lock the community, and save its gate with the rest of the transaction."""
    community = lock_community(session, name)
    gate = gate_of(community, settings)
    yield StoredGate(session, community, gate)
    community.gate = gate.dump()
