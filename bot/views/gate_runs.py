"""Past decisions put through a gate again, in order. Each is judged on what came before. Pure."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.gate import Gate, PlainGate
from bot.items import Action
from bot.judgement import Cell, Relation
from bot.pipeline.relations import Origin, Relations
from bot.settings import GateSettings


@dataclass(frozen=True, slots=True)
class Judged:
    """What a gate can know of one of the bot's decisions."""

    cell: Cell
    at: datetime
    defensible: bool
    ambiguous: bool
    clear: bool
    held: bool  # it goes to a person however clear it is
    probe_failed: bool | None
    verdict: Action | None
    verdict_at: datetime | None
    is_evidence: bool  # its verdict is a person's blind decision on an item seen waiting
    live: bool  # audited before it was decided
    relation: Relation = Relation.INDEPENDENT

    @property
    def dissent(self) -> bool:
        return self.verdict is self.cell.action.opposite


@dataclass(frozen=True)
class GateRun:
    gate: Gate  # as it stood at the end
    automated: list[int]  # the decisions that it allowed, by their place


def with_relations(decisions: Iterable[Judged], origins: Iterable[Origin]) -> list[Judged]:
    """For decisions that the pipeline did not meet as live ones: each related to those before."""
    relations, related = Relations(), []
    for place, (each, origin) in enumerate(zip(decisions, origins, strict=True)):
        can_count = each.is_evidence and each.clear and not each.held
        relation, _ = relations.place(place, origin, each.cell.action, can_count=can_count)
        related.append(replace(each, relation=relation))
    return related


def through_plain_gate(
    decisions: Sequence[Judged], settings: GateSettings, cohort_of: Callable[[Judged], Hashable]
) -> list[Judged]:
    """The paper's gate automates every decision of an open cohort."""
    gates: dict[Hashable, PlainGate] = defaultdict(
        lambda: PlainGate(settings.min_di, settings.max_ai)
    )
    automated = []
    for each in decisions:
        gate = gates[cohort_of(each)]
        if gate.open:
            automated.append(each)
        gate.record_audit(defensible=each.defensible, ambiguous=each.ambiguous)
    return automated


def through_our_gate(decisions: Sequence[Judged], settings: GateSettings) -> GateRun:
    """The gate learns of a verdict only once a moderator has given it."""
    events = [(each.at, place, False) for place, each in enumerate(decisions)]
    events += [
        (max(each.at, each.verdict_at), place, True)
        for place, each in enumerate(decisions)
        if each.clear and not each.held and each.is_evidence and each.verdict_at
    ]
    gate, automated = Gate(settings), []
    for at, place, is_verdict in sorted(events):
        each = decisions[place]
        if is_verdict:
            gate.record_verdict(
                each.cell,
                dissent=each.dissent,
                fresh=each.live,
                relation=each.relation,
                proposed_at=each.at,
                at=at,
            )
            continue
        if each.clear and not each.held and gate.permit(each.cell).open:
            automated.append(place)
        if each.relation is Relation.COPY:
            continue
        gate.record_audit(
            each.cell,
            defensible=each.defensible,
            ambiguous=each.ambiguous,
            clear=each.clear,
            at=at,
        )
        if each.probe_failed is not None:
            gate.record_probe(failed=each.probe_failed, at=at)
    return GateRun(gate, automated)
