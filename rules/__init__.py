"""The rulebook: parse, merge, version and diff. Pure, and free of the bot."""

from rules.changes import RuleChange, diff
from rules.draft import to_markdown
from rules.links import linked_wiki_pages
from rules.merge import build_rulebook, parse
from rules.rulebook import Kind, Rule, Rulebook, Tier
from rules.sources import RulesError, Source

__all__ = [
    "Kind",
    "Rule",
    "RuleChange",
    "Rulebook",
    "RulesError",
    "Source",
    "Tier",
    "build_rulebook",
    "diff",
    "linked_wiki_pages",
    "parse",
    "to_markdown",
]
