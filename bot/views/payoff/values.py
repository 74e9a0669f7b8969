"""The payoff's figures."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from bot.gate import Wait
from bot.judgement import Doubt, Hold
from bot.pipeline.permissions import Unpermitted
from bot.views.figures import Rate, share

TOLERANCES = (0.02, 0.05, 0.10)

Reason = Doubt | Hold | Unpermitted


class Basis(StrEnum):
    LIVE = "live"  # recent items, against the gate as it stands
    FORECAST = "forecast"  # backfilled history, against the gate that it would have earned
    REPLAY = "replay"  # a whole log, each item against the gate as it stood at the time


@dataclass(frozen=True)
class Portion:
    """Some of the queue's items."""

    count: int
    total: int

    @property
    def share(self) -> float | None:
        return share(self.count, self.total)

    def as_json(self) -> dict[str, Any]:
        return {"count": self.count, "share": self.share}


@dataclass(frozen=True)
class CheckedPortion(Portion):
    agreed: Rate  # of those that moderators decided without seeing the bot's view

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"agreed": self.agreed.count, "checked": self.agreed.total}


@dataclass(frozen=True)
class Start:
    """Where in a log the bot would first have acted, counting from 1."""

    decision: int
    day: int | None  # None for an undated log


@dataclass(frozen=True)
class Take:
    """What the bot can take at one tolerance."""

    tolerance: float
    taken: CheckedPortion
    shut_out: CheckedPortion  # clear, unheld and permitted, but the gate is shut to it
    start: Start | None
    wait: Wait | None  # None once it can act, and where there is nothing to wait for

    def as_json(self) -> dict[str, Any]:
        return {
            "tolerance": self.tolerance,
            **self.taken.as_json(),
            "shut_out": self.shut_out.as_json(),
            "since": self.start and asdict(self.start),
            "wait": self.wait and asdict(self.wait),
        }


@dataclass(frozen=True)
class Held:
    reason: Reason
    portion: Portion
    earned: int  # of these, how many the bot could take but for this one setting

    def as_json(self) -> dict[str, Any]:
        return {"reason": self.reason.value, **self.portion.as_json(), "earned": self.earned}


@dataclass(frozen=True)
class Rest:
    """With what is taken, these hold every item once."""

    ambiguous: Portion
    vaguest_rule: str | None  # the title of the team's rule behind the most: escape it
    unwritten: Portion | None  # None without a model
    held: Portion
    held_by_reason: list[Held]  # the largest first
    unproven: Portion  # shut out by the gate, but for those under `unwritten`


@dataclass(frozen=True)
class Payoff:
    basis: Basis
    is_estimate: bool  # from precedent, with no reading of the rules
    take: Take  # at the team's own tolerance
    tolerances: list[Take]  # at the usual ones and the team's own, rising
    # The same, were `allow_precedent_auditor` on. None with a model, or where it is on.
    if_precedent_allowed: list[Take] | None
    rest: Rest
    # What comes between being able to act and acting. None for a replay.
    mode: str | None
    blind_share: float
    daily_cap: int

    @property
    def total(self) -> int:
        return self.take.taken.total

    def as_json(self) -> dict[str, Any]:
        rest, supposed = self.rest, self.if_precedent_allowed
        return {
            "basis": self.basis.value,
            "items": self.total,
            **self.take.as_json(),
            "tolerances": [each.as_json() for each in self.tolerances],
            "if_precedent_allowed": supposed and [each.as_json() for each in supposed],
            "rest": {
                "ambiguous": rest.ambiguous.as_json() | {"rule": rest.vaguest_rule},
                "no_written_rule": rest.unwritten and rest.unwritten.as_json(),
                "held": rest.held.as_json()
                | {"reasons": [each.as_json() for each in rest.held_by_reason]},
                "unproven": rest.unproven.as_json(),
            },
        }
