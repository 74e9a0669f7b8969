"""A community's rules at one moment."""

import hashlib
import json
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal["post", "comment"]
Tier = Literal["title", "sidebar", "wiki"]


class Rule(BaseModel):
    """One rule, with its text by tier."""

    model_config = ConfigDict(frozen=True)

    id: str  # P1, P2… for Reddit's rules; C1, C2… for the community's
    title: str
    sidebar: str = ""  # from the rules list, the sidebar and text widgets
    wiki: str = ""
    covers: Literal["all", "post", "comment"] = "all"
    source: str = ""  # where it was found
    aliases: tuple[str, ...] = ()  # other names for it, such as its report reason

    @property
    def is_platform(self) -> bool:
        return self.id.startswith("P")

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in (self.sidebar, self.wiki) if part)

    def applies_to(self, kind: Kind) -> bool:
        return self.covers in ("all", kind)


class Rulebook(BaseModel):
    """Reddit's rules followed by the community's. Immutable."""

    model_config = ConfigDict(frozen=True)

    rules: tuple[Rule, ...]

    @cached_property
    def digest(self) -> str:
        """Changes when the rules say something else, and not when they only move."""
        meaning = sorted((rule.id, rule.title, rule.text, rule.covers) for rule in self.rules)
        return hashlib.sha256(json.dumps(meaning).encode()).hexdigest()[:16]

    @cached_property
    def by_id(self) -> dict[str, Rule]:
        return {rule.id: rule for rule in self.rules}

    def applying_to(self, kind: Kind) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.applies_to(kind))
