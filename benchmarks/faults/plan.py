"""The size and settings of a run. The defaults are those of `make faults`."""

from dataclasses import dataclass, field

from bot.settings import GateSettings


@dataclass(frozen=True)
class Plan:
    items: int = 5000
    kills: int = 100
    seed: int = 1
    race_share: float = 0.08  # of verdicts and reports, which a moderator beats by an instant
    filtered_share: float = 0.08  # of the clear items
    review_seconds: float = 480  # moderators get to an item within this
    gate: GateSettings = field(default_factory=GateSettings)
    notice: str = "comment"
