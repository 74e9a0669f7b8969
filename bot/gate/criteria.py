"""What a cell must show to open: a proven band around it, and fair records of its own."""

from typing import NamedTuple

from bot.gate.bounds import budget_share, proves_below
from bot.gate.detector import Levels, Sign, detectors
from bot.gate.groups import LAST_TIER, Group, parts_of
from bot.gate.state import Records, Tally, pooled
from bot.items import Action
from bot.judgement import TIERS, Cell
from bot.settings import GateSettings

# One action's error budget: most goes to the bands across rules, and the rules share the rest.
ACROSS_RULES = 0.9
BAND_SHARES = (0.25, 0.3, 0.45)  # from the narrowest band to the widest
# Approvals are seldom earned, so they add little to the chance of any wrong opening.
FOR_APPROVALS = 1 / 3
# A fair record is within the limit, and proven to be under this multiple of it.
FAIR_MULTIPLE = 2


class Need(NamedTuple):
    """That a group's dissent is proven under `limit`, with so many fresh cases."""

    group: Group
    limit: float
    error: float
    fresh: int


class Criteria:
    """The settings, as tests on the records."""

    def __init__(self, settings: GateSettings, records: Records) -> None:
        self.settings = settings
        self.error = 1 - settings.confidence
        self.detectors = detectors(settings)
        self._records = records

    def bands(self, action: Action, rule: str | None) -> list[Need]:
        """The proof for each band across rules, or within one, from the narrowest up.

        The community gate rests on the widest band across rules, so the two share one error.
        """
        limit, fresh = self.settings.max_dissent, self.settings.min_live_blind
        if not self.settings.bands:
            return [] if rule else [Need(Group(action), limit, self.error, fresh)]
        budget, needs, inherited = self.error * self._share_of(action, rule), [], 0.0
        for last, share in enumerate(BAND_SHARES):
            need = Need(Group(action, rule, last=last), limit, budget * share + inherited, fresh)
            needs.append(need)
            # A proven band hands its error on to the next, as in Holm's method.
            inherited = need.error if self._records.peek(need.group).proven else 0.0
        return needs

    def own_records(self, cell: Cell, rule: str | None) -> list[list[Need]]:
        """What the cell needs besides a band across rules, or within `rule`: one of each list.

        A rule or a form may show its record in any band that holds the cell.
        """
        parts, has_bands = parts_of(cell), self.settings.bands
        lasts = range(cell.tier, TIERS) if has_bands else (LAST_TIER,)
        choices = {
            parts.rule: [parts.rule._replace(last=last) for last in lasts],
            parts.form: [parts.form._replace(rule=rule, last=last) for last in lasts],
        }
        if has_bands or self._records.peek(parts.tier).shut_reason:
            choices[parts.tier] = [parts.tier._replace(rule=rule)]
        return [[self._fair(part, each) for each in groups] for part, groups in choices.items()]

    def is_met(self, need: Need) -> bool:
        return self.is_sound(need) and self.is_proven(need)

    def is_sound(self, need: Need) -> bool:
        """Within the limit, and not in a bad spell, which a long good average could hide."""
        record, limit = self._records.by_group.get(need.group), self.settings.max_dissent
        return (
            record is not None
            and record.fresh >= need.fresh
            and record.dissent.is_within(limit)
            and record.with_related.is_within(limit)
            and self.is_calm(record.levels)
        )

    def is_proven(self, need: Need) -> bool:
        """With related cases and without, so that those can count against but never for."""
        record = self._records.peek(need.group)
        return all(
            proves_below(tally.failures, tally.total, need.limit, need.error)
            for tally in (record.dissent, record.with_related)
        )

    def audit_limits(self) -> tuple[tuple[Tally, float], tuple[Tally, float]]:
        """The community's indefensible and ambiguous proposals, each with its highest rate."""
        indefensible, ambiguous = pooled(self._records.audits)
        return (indefensible, 1 - self.settings.min_di), (ambiguous, self.settings.max_ai)

    def passes_audits(self) -> bool:
        """The paper's test, on DI and AI. All bounds must pass, so each has the whole error."""
        return self.is_calm(self._records.state.audit_levels) and all(
            proves_below(tally.failures, tally.total, limit, self.error)
            for tally, limit in self.audit_limits()
        )

    def trusts_auditor(self) -> bool:
        probes = self._records.state.probes
        tally, limit = probes.tally, self.settings.max_probe_failure
        is_calm = self.detectors[Sign.PROBES].is_calm(probes.levels)
        return is_calm and proves_below(tally.failures, tally.total, limit, self.error)

    def is_calm(self, levels: Levels) -> bool:
        return all(self.detectors[sign].is_calm(levels) for sign in levels)

    def is_stricter_than(self, old: GateSettings) -> bool:
        new = self.settings
        return (
            new.bands != old.bands
            or (not new.bands and (new.min_di > old.min_di or new.max_ai < old.max_ai))
            or new.max_dissent < old.max_dissent
            or new.max_probe_failure < old.max_probe_failure
            or new.confidence > old.confidence
            or new.min_live_blind > old.min_live_blind
            or new.min_own_blind > old.min_own_blind
        )

    def next_place(self, action: Action) -> int:
        records = self._records.by_group.values()
        return 1 + sum(each.place is not None and each.group.action == action for each in records)

    def _share_of(self, action: Action, rule: str | None) -> float:
        whole = FOR_APPROVALS if action is Action.APPROVE else 1
        if rule is None:
            return whole * ACROSS_RULES
        place = self._records.peek(Group(action, rule)).place or self.next_place(action)
        return whole * (1 - ACROSS_RULES) * budget_share(place)

    def _fair(self, part: Group, group: Group) -> Need:
        limit, error = self.settings.max_dissent, self.error / TIERS
        if not self._records.peek(part).barred:
            limit = min(FAIR_MULTIPLE * limit, (1 + limit) / 2)
            if group.rule is group.kind is None:  # a tier has one record, not one in each band
                error = self.error
        return Need(group, limit, error, self.settings.min_own_blind)
