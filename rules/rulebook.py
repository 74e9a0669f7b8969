"""A community's rules at one moment."""

import hashlib
import json
import re
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from rules.wording import key, split_number, stems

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
    created: float | None = None  # Reddit's timestamp, which outlives a rewrite of the rule

    @property
    def is_platform(self) -> bool:
        return self.id.startswith("P")

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in (self.sidebar, self.wiki) if part)

    @property
    def detail(self) -> str:
        """The text to show beside the title: without a line or first sentence that repeats it."""
        title = re.escape(self.title)
        return re.sub(rf"(?m)^{title}(?:[.:!]*(?:\n|\Z)|[.!] )", "", self.text).strip()

    @property
    def meaning(self) -> tuple[str, str, str]:
        """What the rule says, apart from its place in the list and its spacing."""
        title = split_number(self.title)[1] or self.title
        return " ".join(title.split()), " ".join(self.text.split()), self.covers

    def applies_to(self, kind: Kind) -> bool:
        return self.covers in ("all", kind)


class Rulebook(BaseModel):
    """Reddit's rules followed by the community's. Immutable."""

    model_config = ConfigDict(frozen=True)

    rules: tuple[Rule, ...]
    last_number: int = 0  # the highest C number ever given, so that none is given twice

    @cached_property
    def digest(self) -> str:
        """Changes when the rules say something else, and not when they only move."""
        meaning = sorted((rule.id, rule.meaning) for rule in self.rules)
        return hashlib.sha256(json.dumps(meaning).encode()).hexdigest()[:16]

    @cached_property
    def by_id(self) -> dict[str, Rule]:
        return {rule.id: rule for rule in self.rules}

    @property
    def community_rules(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if not rule.is_platform)

    def applying_to(self, kind: Kind) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.applies_to(kind))

    def at_tier(self, tier: Tier) -> "Rulebook":
        """The same rules with the community's text cut back to `tier`. Reddit's stay whole."""
        hidden = {"title": {"sidebar": "", "wiki": ""}, "sidebar": {"wiki": ""}, "wiki": {}}[tier]
        rules = tuple(
            rule if rule.is_platform else rule.model_copy(update=hidden)
            for rule in self.rules
            if tier == "wiki" or not _only_in_wiki(rule) or not self._has_rules_outside_wiki
        )
        return Rulebook(rules=rules, last_number=self.last_number)

    def with_rule(self, rule: Rule) -> "Rulebook":
        """With `rule` in place of the one that has its id."""
        if rule.id not in self.by_id:
            raise KeyError(rule.id)
        rules = tuple(rule if old.id == rule.id else old for old in self.rules)
        return Rulebook(rules=rules, last_number=self.last_number)

    def find(self, name: str) -> Rule | None:
        """The rule that an id, title, alias, "Rule 3" or "R3 - Be civil" names, if just one."""
        name = name.strip()
        if name.upper() in self.by_id:
            return self.by_id[name.upper()]
        number, title = split_number(name)
        if number and re.match(r"(?i)(?:[,&+/]|and|or)\s*(?:rule|r)?\s*\d", title):
            return None  # names several rules
        numbered = self._numbered(number) if number else []
        # Numbers go stale when rules move, so an exact title outranks one.
        named = self._named(title) if title else []
        if len(named) != 1:
            named = named or self._resembling(title)
            if named and numbered:
                named = [rule for rule in named if rule in numbered]
            else:
                named = named or numbered
        return named[0] if len(named) == 1 else None

    @property
    def _has_rules_outside_wiki(self) -> bool:
        return not all(_only_in_wiki(rule) for rule in self.community_rules)

    @cached_property
    def _names(self) -> dict[str, list[Rule]]:
        """A community's title outranks an alias, which outranks a title of Reddit's."""
        platform = [rule for rule in self.rules if rule.is_platform]
        names: dict[str, list[Rule]] = {}
        for rank in (
            [(name, rule) for rule in platform for name in (rule.title, *rule.aliases)],
            [(name, rule) for rule in self.community_rules for name in rule.aliases],
            [(rule.title, rule) for rule in self.community_rules],
        ):
            found: dict[str, dict[str, Rule]] = {}
            for name, rule in rank:
                found.setdefault(key(name), {})[rule.id] = rule
            names |= {name: list(rules.values()) for name, rules in found.items()}
        return names

    def _named(self, title: str) -> list[Rule]:
        return self._names.get(key(title), [])

    def _resembling(self, title: str) -> list[Rule]:
        """Rules with a title or alias that holds every telling word of `title`."""
        wanted = stems(title)
        return [
            rule
            for rule in self.community_rules
            if wanted and any(wanted <= stems(name) for name in (rule.title, *rule.aliases))
        ]

    def _numbered(self, number: str) -> list[Rule]:
        rules = self.community_rules
        numbers = [{split_number(name)[0] for name in (r.title, *r.aliases)} for r in rules]
        if not any(found - {None} for found in numbers):
            numbers = [{str(place)} for place in range(1, len(rules) + 1)]
        return [rule for rule, found in zip(rules, numbers, strict=True) if number in found]


def _only_in_wiki(rule: Rule) -> bool:
    return rule.source.startswith("wiki")
