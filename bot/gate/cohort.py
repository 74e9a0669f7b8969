"""Cohorts, and what the gate says about them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from bot.items import Action
from bot.judgement import NO_RULE, PRECEDENT, TIERS, Cell
from rules import Rulebook

TIER_WORDS = ("very sure", "sure", "less sure")


@dataclass(frozen=True, slots=True)
class Cohort:
    """One action across the community or, with a rule, under that rule."""

    action: Action
    rule: str | None = None

    @classmethod
    def around(cls, cells: Collection[Cell]) -> "Cohort":
        """The smallest that holds these cells of one action. An approval has no rule."""
        action, rules = next(iter(cells)).action, {cell.rule for cell in cells}
        return cls(action, rules.pop() if len(rules) == 1 and action is Action.REMOVE else None)

    @property
    def is_community(self) -> bool:
        return self.rule is None

    def label(self, rulebook: Rulebook) -> str:
        """In moderators' words. The rule's title is not escaped."""
        actions = "Removals" if self.action == Action.REMOVE else "Approvals"
        if self.rule is None:
            return f"{actions} across the community"
        if self.rule in rulebook.by_id:
            return f"{actions} under “{rulebook.by_id[self.rule].title}”"
        if self.rule == PRECEDENT:
            return f"{actions} that follow earlier ones"
        if self.rule == NO_RULE:
            return f"{actions} with no rule named"
        return f"{actions} under a rule that is no longer listed"

    def as_json(self) -> dict[str, Any]:
        return {"action": self.action.value, "rule": self.rule}


def cells_in_words(cells: Collection[Cell]) -> str:
    """Such as "comments without links, where the bot is very sure"."""
    forms = []
    for kind in sorted({cell.kind for cell in cells}):
        links = {cell.has_link for cell in cells if cell.kind == kind}
        having = "with or without" if len(links) > 1 else "with" if True in links else "without"
        forms.append(f"{kind}s {having} links")
    words, tiers = " and ".join(forms), sorted({cell.tier for cell in cells})
    if len(tiers) == TIERS:
        return words
    return f"{words}, where the bot is {' or '.join(TIER_WORDS[tier] for tier in tiers)}"


@dataclass(frozen=True, slots=True)
class Change:
    """An opening or a shutting."""

    cohort: Cohort
    opened: bool
    reason: str
    cells: tuple[Cell, ...] = ()  # those that opened or shut
    partly: bool = False  # a shutting that left some of the cohort open

    def label(self, rulebook: Rulebook) -> str:
        return self.cohort.label(rulebook) + (", in part" if self.partly else "")


@dataclass(frozen=True, slots=True)
class Permit:
    """Whether the bot may act on a clear decision, and through which cohort."""

    open: bool
    via: Cohort | None
    reason: str
