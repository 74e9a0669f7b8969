"""What changed between two versions of a rulebook."""

import difflib
from dataclasses import dataclass
from typing import Literal

from rules.rulebook import Rule, Rulebook


@dataclass(frozen=True)
class RuleChange:
    """`old` is None for an added rule, and `new` for a removed one."""

    kind: Literal["added", "removed", "edited"]
    old: Rule | None
    new: Rule | None

    @property
    def rule(self) -> Rule:
        """The rule as it last read."""
        rule = self.new or self.old
        assert rule is not None
        return rule

    @property
    def text_diff(self) -> str:
        """Lines that start with "-", "+" or, for context, a space."""
        lines = list(difflib.unified_diff(_lines(self.old), _lines(self.new), lineterm=""))
        return "\n".join(" …" if line.startswith("@@") else line for line in lines[3:])


def diff(old: Rulebook, new: Rulebook) -> list[RuleChange]:
    """Added and edited rules in their new order, then removed ones. Empty when digests agree."""
    changes = []
    for rule in new.rules:
        before = old.by_id.get(rule.id)
        if before is None:
            changes.append(RuleChange("added", None, rule))
        elif before.meaning != rule.meaning:
            changes.append(RuleChange("edited", before, rule))
    return changes + [RuleChange("removed", r, None) for r in old.rules if r.id not in new.by_id]


def _lines(rule: Rule | None) -> list[str]:
    if rule is None:
        return []
    covers = [] if rule.covers == "all" else [f"Covers {rule.covers}s only."]
    return [rule.title, *covers, *filter(None, rule.text.splitlines())]
