"""The gate of the paper (arXiv 2604.20972), for comparison. The bot never acts through it."""

from dataclasses import dataclass, field

from bot.gate.state import Tally


@dataclass(slots=True)
class PlainGate:
    """One cohort, open whenever its plain DI and AI pass over at least `min_decisions`."""

    min_di: float = 0.90
    max_ai: float = 0.15
    min_decisions: int = 25
    _indefensible: Tally = field(default_factory=Tally, init=False)
    _ambiguous: Tally = field(default_factory=Tally, init=False)

    def record_audit(self, *, defensible: bool, ambiguous: bool) -> None:
        self._indefensible.add(not defensible)
        self._ambiguous.add(ambiguous)

    @property
    def open(self) -> bool:
        return (
            self._ambiguous.total >= self.min_decisions
            and self._indefensible.is_within(1 - self.min_di)
            and self._ambiguous.is_within(self.max_ai)
        )
