"""The rulebook: parse, merge, version and diff. Pure, and free of the bot."""

from rules.rulebook import Kind, Rule, Rulebook, Tier

__all__ = ["Kind", "Rule", "Rulebook", "Tier"]
