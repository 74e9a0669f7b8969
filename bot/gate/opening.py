"""Opening the cells that have earned it."""

from collections.abc import Iterable

from bot.gate.cohort import Change, Cohort, cells_in_words
from bot.gate.criteria import Criteria
from bot.gate.groups import Group, only
from bot.gate.state import Records
from bot.items import Action
from bot.judgement import TIERS, Cell


def open_proven(
    records: Records, criteria: Criteria, action: Action, rules: Iterable[str] | None = None
) -> None:
    """Try the bands across rules, and those within `rules`: by default, every rule."""
    earned = earned_cells(records, criteria, action, rules)
    if not earned:
        return
    records.state.probes.awaited = not criteria.trusts_auditor()
    if records.state.probes.awaited:
        return
    records.open |= earned
    for cell, band in earned.items():
        records.of(band).proven = True
        for record in (*records.watching(cell), records.of(only(cell))):
            record.barred, record.shut_reason = False, None
    tally = max((records.of(band).dissent for band in earned.values()), key=lambda t: t.total)
    reason = (
        f"Moderators who had not seen the bot's view agreed with it in "
        f"{tally.total - tally.failures:,} of {tally.total:,} clear cases. "
        f"This opens {cells_in_words(earned)}."
    )
    records.state.untold.append(Change(Cohort.around(earned), True, reason, tuple(earned)))


def earned_cells(
    records: Records, criteria: Criteria, action: Action, rules: Iterable[str] | None = None
) -> dict[Cell, Group]:
    """The shut cells that lack nothing but perhaps probes, each with its widest proven band."""
    earned: dict[Cell, Group] = {}
    for rule in (None, *(_rules(records, action) if rules is None else rules)):
        band = _widest_band(records, criteria, action, rule)
        if band is None:
            continue
        for cell in _candidates(records, criteria, band):
            if cell not in earned and all(
                any(map(criteria.is_met, choice)) for choice in criteria.own_records(cell, rule)
            ):
                earned[cell] = band
    return earned


def _widest_band(
    records: Records, criteria: Criteria, action: Action, rule: str | None
) -> Group | None:
    for need in reversed(criteria.bands(action, rule)):
        if criteria.is_sound(need) and (
            records.of(need.group).proven
            or (criteria.is_proven(need) and (criteria.settings.bands or criteria.passes_audits()))
        ):
            return need.group
    return None


def _rules(records: Records, action: Action) -> list[str]:
    return list(dict.fromkeys(g.rule for g in records.by_group if g.rule and g.action == action))


def _candidates(records: Records, criteria: Criteria, band: Group) -> list[Cell]:
    """Every shut cell in the band whose rule and form have enough cases, met so far or not."""
    enough = [
        group
        for group, record in records.by_group.items()
        if record.fresh >= criteria.settings.min_own_blind and group.action == band.action
    ]
    rules = dict.fromkeys(group.rule for group in enough if group.rule)
    forms = dict.fromkeys((group.kind, bool(group.has_link)) for group in enough if group.kind)
    every = (
        Cell(band.action, rule, tier, kind, has_link)
        for rule in rules
        for tier in range(TIERS)
        for kind, has_link in forms
    )
    return [cell for cell in every if cell not in records.open and band.holds(cell)]
