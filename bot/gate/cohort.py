"""Cohorts, and what the gate says about them."""

from dataclasses import dataclass
from typing import Any

from bot.items import Action
from bot.judgement import NO_RULE, PRECEDENT, CohortKey
from rules import Rulebook


@dataclass(frozen=True, slots=True)
class Cohort:
    """The whole community for one action or, with a rule, a narrow part of it."""

    action: Action
    rule: str | None = None
    settled: bool | None = None

    @classmethod
    def of(cls, key: CohortKey) -> "Cohort":
        return cls(key.action, key.rule, key.settled)

    @property
    def is_community(self) -> bool:
        return self.rule is None

    def shares_rule_with(self, other: "Cohort") -> bool:
        """Whether the two fail together: the settled and unsettled halves of one written rule."""
        if self.rule in (NO_RULE, PRECEDENT):
            return self == other
        return (self.action, self.rule) == (other.action, other.rule)

    def label(self, rulebook: Rulebook) -> str:
        """In moderators' words. The rule's title is not escaped."""
        actions = "Removals" if self.action == Action.REMOVE else "Approvals"
        if self.rule is None:
            return f"{actions} across the community"
        if self.rule in rulebook.by_id:
            actions += f" under “{rulebook.by_id[self.rule].title}”"
        elif self.rule == PRECEDENT:
            actions += " that follow earlier ones"
        elif self.rule != NO_RULE:
            actions += " under a rule that is no longer listed"
        elif self.action == Action.REMOVE:
            actions += " with no rule named"
        return f"{actions}, {'with' if self.settled else 'without'} strong precedent"

    def as_json(self) -> dict[str, Any]:
        return {"action": self.action.value, "rule": self.rule, "settled": self.settled}


@dataclass(frozen=True, slots=True)
class Change:
    """An opening or a shutting. That of a community cohort speaks for the narrow ones in it."""

    cohort: Cohort
    opened: bool
    reason: str


@dataclass(frozen=True, slots=True)
class Permit:
    """Whether the bot may act on a clear decision, and through which cohort."""

    open: bool
    via: Cohort | None
    reason: str
