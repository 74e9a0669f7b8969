"""How much each gate would automate, and at what risk, as its thresholds vary."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from sqlmodel import col, select

from bot.audit.holds import content_holds, has_link
from bot.audit.score import score_of, tier_of, weigh
from bot.errors import ModgateError
from bot.judgement import PRECEDENT_AUDITOR, Assessment, Cell
from bot.pipeline.permissions import Permissions
from bot.pipeline.relations import Origin
from bot.plural import counted
from bot.settings import GateSettings
from bot.store.rulebooks import find_edition
from bot.store.tables import CaseText, Community
from bot.trials.archive import Archive, PastCase
from bot.trials.comparison import answered
from bot.trials.examiner import Advance, Estimate, unwatched
from bot.trials.tables import table
from bot.trials.tasks import AuditTask
from bot.views.figures import percent, share
from bot.views.gate_runs import Judged, through_our_gate, through_plain_gate, with_relations
from bot.views.past import past_decisions
from bot.views.terminal import ESTIMATE, wrapped
from rules import Rulebook

GATES = {
    "plain": "The paper's gate, on the whole community",
    "plain_by_rule": "The paper's gate, on each action and rule",
    "ours": "modgate's gate",
}
# The least DI, the most AI and the most dissent, from lax to strict.
THRESHOLDS = (
    (0.50, 0.70, 0.50),
    (0.60, 0.55, 0.40),
    (0.70, 0.40, 0.30),
    (0.80, 0.30, 0.20),
    (0.85, 0.20, 0.10),
    (0.90, 0.15, 0.05),
    (0.95, 0.10, 0.03),
)
FORMULA = "1 - (unsupported share of automated decisions / unsupported share of all decisions)"
_ON_RISK = (
    f"Risk reduction = {FORMULA}.",
    "modgate acts only on clear decisions, so none of them is unsupported, by definition. "
    "Judge it by the last column.",
)
_COLUMNS = {
    "coverage": "Automated",
    "indefensible": "Unsupported",
    "risk_reduction": "Risk reduction",
    "dissent": "Team disagreed",
}


@dataclass(frozen=True, slots=True)
class Risk:
    """Of a set of decisions."""

    decisions: int
    indefensible: float | None  # None without a model, too
    ambiguous: float | None
    dissent: float | None  # over those that moderators decided

    @classmethod
    def of(cls, decisions: Sequence[Judged], auditor: str) -> "Risk":
        decided = [each.dissent for each in decisions if each.verdict]
        indefensible = share(sum(not each.defensible for each in decisions), len(decisions))
        if auditor == PRECEDENT_AUDITOR:
            indefensible = None
        ambiguous = share(sum(each.ambiguous for each in decisions), len(decisions))
        return cls(len(decisions), indefensible, ambiguous, share(sum(decided), len(decided)))


def risk_reduction(automated: float | None, overall: float | None) -> float | None:
    return 1 - automated / overall if automated is not None and overall else None


@dataclass(frozen=True)
class GateResult:
    auditor: str
    overall: Risk
    ceiling: Risk  # of the decisions that modgate would act on with every cohort open
    configured: GateSettings
    runs: dict[str, list[tuple[GateSettings, Risk]]]  # by gate

    def rows(self, gate: str) -> list[dict[str, Any]]:
        return [
            {
                "gate": gate,
                "min_di": settings.min_di,
                "max_ai": settings.max_ai,
                "max_dissent": settings.max_dissent if gate == "ours" else None,
                "configured": settings == self.configured,
                "automated": risk.decisions,
                "coverage": share(risk.decisions, self.overall.decisions),
                "indefensible": risk.indefensible,
                "risk_reduction": risk_reduction(risk.indefensible, self.overall.indefensible),
                "dissent": risk.dissent,
            }
            for settings, risk in self.runs[gate]
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "auditor": self.auditor,
            "decisions": self.overall.decisions,
            "indefensible": self.overall.indefensible,
            "dissent": self.overall.dissent,
            "ai": self.overall.ambiguous,
            "all_clear": asdict(self.ceiling),
            "formula": FORMULA,
            "runs": [row for gate in GATES for row in self.rows(gate)],
        }

    def lines(self) -> Iterator[str]:
        overall, is_estimate = self.overall, self.auditor == PRECEDENT_AUDITOR
        unsupported = f"{percent(overall.indefensible)} are unsupported by the rules, "
        yield wrapped(
            f"{counted(overall.decisions, 'decision')}, audited by {self.auditor}. With no gate, "
            f"{'' if is_estimate else unsupported}"
            f"{percent(overall.ambiguous)} could go either way, and moderators "
            f"disagreed with {percent(overall.dissent)}."
        )
        columns = dict(_COLUMNS)
        if is_estimate:
            yield wrapped(ESTIMATE)
            del columns["indefensible"], columns["risk_reduction"]
        for gate, title in GATES.items():
            yield f"\n{title}:"
            yield from table(
                ("Limits", *columns.values()),
                [(_limits(r), *(percent(r[name]) for name in columns)) for r in self.rows(gate)],
            )
        yield wrapped(
            f"With every cohort open it would automate "
            f"{percent(share(self.ceiling.decisions, overall.decisions))}; the team disagreed with "
            f"{percent(self.ceiling.dissent)} of those."
            if self.ceiling.decisions
            else "No decision was clear and free to act on, so no limit would automate any.",
            "  ",
        )
        yield ""
        for note in (
            "Limits: the least share supported / the most that could go either way / the most "
            "that moderators may disagree with. * marks yours.",
            *(() if is_estimate else _ON_RISK),
            "Automated is what a gate allows. `modgate status` also applies settings such as "
            "allow_approvals.",
            "A limit picked from this table is not proven by it: that takes new decisions.",
        ):
            yield wrapped(note)


class GateStudy:
    """Uses the stored decisions. With `afresh`, as on a log not yet replayed, it audits cases."""

    def __init__(self, archive: Archive, cases: int, *, afresh: bool = False) -> None:
        self._archive, self._limit = archive, cases
        self._configured = archive.settings.gate_of(archive.community)
        self._examiner = archive.examiner()
        self._cases = archive.recent(cases) if afresh else []
        self._own = [AuditTask(past.brief) for past in self._cases]
        self.steps = 2 * len(self._own)

    @cached_property
    def estimate(self) -> Estimate:
        """As if every decision were clear, and so took its turn to be probed."""
        return self._examiner.estimate(
            self._own + list(self._probes(range(len(self._own))).values())
        )

    def run(self, advance: Advance = unwatched) -> GateResult:
        auditor, decisions = self._audited(advance) if self._cases else self._stored()
        configured = self._configured
        names = ("min_di", "max_ai", "max_dissent")
        limits = {*THRESHOLDS, (configured.min_di, configured.max_ai, configured.max_dissent)}
        runs: dict[str, list[tuple[GateSettings, Risk]]] = {gate: [] for gate in GATES}
        for each in sorted(limits):
            settings = configured.model_copy(update=dict(zip(names, each, strict=True)))
            automated = (
                through_plain_gate(decisions, settings, lambda _: None),
                through_plain_gate(decisions, settings, lambda d: (d.cell.action, d.cell.rule)),
                [decisions[place] for place in through_our_gate(decisions, settings).automated],
            )
            for gate, chosen in zip(GATES, automated, strict=True):
                runs[gate].append((settings, Risk.of(chosen, auditor)))
        ceiling = Risk.of([each for each in decisions if each.clear and not each.held], auditor)
        return GateResult(auditor, Risk.of(decisions, auditor), ceiling, configured, runs)

    def _stored(self) -> tuple[str, list[Judged]]:
        """Only those that still count under today's rules and model, as the gate's evidence."""
        name = self._archive.community
        with self._archive.store.read() as session:
            latest = find_edition(session, name)
            permissions = self._permissions(latest.rulebook if latest else Rulebook(rules=()))
            community = session.get_one(Community, name)
            past = past_decisions(session, community, permissions, most=self._limit)
        past = [each for each in past if each.was_put_to_gate]
        if not past:
            raise ModgateError(
                f"r/{name} has no audited decisions yet. Let the bot run, or give an exported log."
            )
        return past[-1].auditor, [each.judged for each in past]

    def _audited(self, advance: Advance) -> tuple[str, list[Judged]]:
        made = self._examiner.run(self._own, advance)
        tasks = self._probes([place for place, each in enumerate(made) if each.clear])
        advance(len(made) - len(tasks))
        probes = dict(zip(tasks, self._examiner.run(list(tasks.values()), advance), strict=True))
        permissions = self._permissions(self._cases[0].brief.rulebook)
        origins = self._origins()
        kept = [
            (_judged(past, each, probes.get(place), permissions), origins[past.case.id])
            for place, (past, each) in enumerate(zip(self._cases, made, strict=True))
            if answered(each)
            and past.case.id in origins
            and not permissions.human_only & {each.proposal.rule, each.audit.citation}
        ]
        related = with_relations((each for each, _ in kept), (origin for _, origin in kept))
        return self._examiner.name, related

    def _permissions(self, rulebook: Rulebook) -> Permissions:
        return Permissions.of(self._archive.settings, self._archive.community, rulebook)

    def _origins(self) -> dict[int, Origin]:
        cases = {past.case.id: past.case for past in self._cases}
        query = select(CaseText.case_id, CaseText.author, CaseText.fingerprint)
        with self._archive.store.read() as session:
            texts = session.exec(query.where(col(CaseText.case_id).in_(cases))).all()
        return {
            id_: Origin.of(author, cases[id_].post_id, fingerprint, cases[id_].arrived_at)
            for id_, author, fingerprint in texts
        }

    def _probes(self, clear: Sequence[int]) -> dict[int, AuditTask]:
        gate = self._configured
        later = clear[gate.first_probes + gate.probe_every - 1 :: gate.probe_every]
        places = [*clear[: gate.first_probes], *later]
        return {place: AuditTask(self._own[place].brief, flipped=True) for place in places}


def _judged(
    past: PastCase, made: Assessment, probe: Assessment | None, permissions: Permissions
) -> Judged:
    case, action, is_linked = past.case, made.proposal.action, has_link(past.brief.content)
    is_held = case.holds or content_holds(past.brief.content, (), action)
    tier = tier_of(score_of(weigh(made, past.brief.recall)))
    return Judged(
        Cell(action, made.proposal.rule, tier, case.kind, is_linked),
        case.arrived_at,
        defensible=made.level < 3,
        ambiguous=made.audit.inverse,
        clear=made.clear,
        held=bool(is_held) or (is_linked and not permissions.link_removals),
        probe_failed=probe.audit.is_sure if probe and answered(probe) else None,
        verdict=case.verdict,
        verdict_at=case.verdict_at,
        is_evidence=case.live and case.blind is not False and case.verdict_discount is None,
        live=case.live,
    )


def _limits(row: dict[str, Any]) -> str:
    limits = (row[name] for name in ("min_di", "max_ai", "max_dissent"))
    mark = " *" if row["configured"] else ""
    return " / ".join(f"{each * 100:g}%" for each in limits if each) + mark
