"""Recognise one rule stated in two places."""

from rules.rulebook import Rule
from rules.wording import key


def find_twins(known: list[Rule], found: list[Rule]) -> list[int | None]:
    places = {key(rule.title): place for place, rule in enumerate(known)}
    return [places.get(key(rule.title)) for rule in found]
