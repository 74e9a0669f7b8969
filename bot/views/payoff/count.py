"""Counting the payoff. Use a session from `Store.read`, which hides blind proposals."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session

from bot.judgement import PRECEDENT_AUDITOR, Doubt, Hold
from bot.pipeline.permissions import Permissions, Unpermitted
from bot.settings import Settings
from bot.store.rulebooks import find_edition
from bot.store.tables import Community
from bot.views.figures import Rate
from bot.views.past import PastDecision
from bot.views.payoff.samples import Items, Sample, sample_of
from bot.views.payoff.values import (
    TOLERANCES,
    Basis,
    CheckedPortion,
    Held,
    Payoff,
    Portion,
    Reason,
    Rest,
    Take,
)
from bot.views.status import auditor_of
from rules import Rulebook

MIN_AMBIGUOUS = 5  # cases, before a rule is blamed for them


def payoff_of(
    session: Session,
    settings: Settings,
    community: Community,
    now: datetime,
    others: Collection[float] = TOLERANCES,
) -> Payoff:
    """At the team's own tolerance, and at `others`."""
    name, latest = community.name, find_edition(session, community.name)
    rulebook = latest.rulebook if latest else Rulebook(rules=())
    config, limits = settings.of(name), settings.gate_of(name)
    permissions = Permissions.of(settings, name, rulebook)
    sample = sample_of(session, settings, community, permissions, now)
    auditor = auditor_of(community) or (sample.items[-1].auditor if sample.items else None)
    is_estimate = auditor == PRECEDENT_AUDITOR
    counter = _Counter(sample, is_estimate)
    tolerances = sorted({*others, limits.max_dissent})
    takes = {each: counter.take(each) for each in tolerances}
    supposed = None
    if is_estimate and not config.allow_precedent_auditor:
        lifted = {Unpermitted.PRECEDENT_ALONE}
        supposed = [counter.take(each, lifted) for each in tolerances]
    return Payoff(
        basis=sample.basis,
        is_estimate=is_estimate,
        take=takes[limits.max_dissent],
        tolerances=list(takes.values()),
        if_precedent_allowed=supposed,
        rest=counter.rest(sample.allowed(limits.max_dissent), rulebook),
        mode=None if sample.basis is Basis.REPLAY else config.mode,
        blind_share=limits.blind_share_open,
        daily_cap=min(config.max_actions_per_day, 24 * config.max_actions_per_hour),
    )


class _Counter:
    def __init__(self, sample: Sample, is_estimate: bool) -> None:
        self._sample, self._is_estimate = sample, is_estimate

    def take(self, tolerance: float, lifted: Collection[Reason] = ()) -> Take:
        free = [each for each in self._sample.items if _is_free(each, lifted)]
        allowed = self._sample.allowed(tolerance) if free else set()  # which may run a gate
        taken = [each for each in free if each.case_id in allowed]
        shut = [each for each in free if each.case_id not in allowed]
        timing = self._sample.timing(tolerance, taken, shut)
        return Take(tolerance, self._checked(taken), self._checked(shut), *timing)

    def rest(self, allowed: set[int], rulebook: Rulebook) -> Rest:
        """An item counts under the first of these that fits it."""
        unwritten, ambiguous, unproven = [], [], []
        held: dict[Reason, list[PastDecision]] = defaultdict(list)
        for each in self._sample.items:
            if _is_free(each) and each.case_id in allowed:
                continue
            if Hold.HUMAN_ONLY in (*each.reasons, *each.forbidden):
                held[Hold.HUMAN_ONLY].append(each)
            elif not each.was_put_to_gate:
                is_others = Doubt.OTHER_MODEL in each.reasons
                held[Doubt.OTHER_MODEL if is_others else Doubt.NO_ANSWER].append(each)
            elif each.is_unwritten and not self._is_estimate:
                unwritten.append(each)
            elif each.judged.ambiguous:
                ambiguous.append(each)
            elif reasons := (*each.reasons, *each.forbidden):
                held[reasons[0]].append(each)
            else:
                unproven.append(each)
        by_reason = [
            Held(
                reason,
                self._portion(items),
                sum(each.case_id in allowed and each.forbidden == (reason,) for each in items),
            )
            for reason, items in held.items()
        ]
        return Rest(
            ambiguous=self._portion(ambiguous),
            vaguest_rule=None if self._is_estimate else _vaguest_rule(ambiguous, rulebook),
            unwritten=None if self._is_estimate else self._portion(unwritten),
            held=self._portion([each for items in held.values() for each in items]),
            held_by_reason=sorted(by_reason, key=lambda each: (-each.portion.count, each.reason)),
            unproven=self._portion(unproven),
        )

    def _portion(self, items: Items) -> Portion:
        return Portion(len(items), len(self._sample.items))

    def _checked(self, items: Items) -> CheckedPortion:
        agreed = [each.agreed for each in items if each.agreed is not None]
        return CheckedPortion(len(items), len(self._sample.items), Rate(sum(agreed), len(agreed)))


def _is_free(decision: PastDecision, lifted: Collection[Reason] = ()) -> bool:
    """Whether nothing but the gate could stop the bot."""
    return decision.is_clear_and_unheld and all(each in lifted for each in decision.forbidden)


def _vaguest_rule(ambiguous: Items, rulebook: Rulebook) -> str | None:
    """Reddit's rules are not the team's to rewrite."""
    own = {rule.id: rule.title for rule in rulebook.community_rules}
    counts = Counter(each.citation for each in ambiguous if each.citation in own)
    return next((own[id_] for id_, n in counts.most_common(1) if n >= MIN_AMBIGUOUS), None)
