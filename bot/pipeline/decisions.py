"""Storing finished audits, in order, and putting each before the gate."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property

from sqlmodel import col, select

from bot.audit.assess import probe_fails
from bot.audit.holds import content_holds, has_link
from bot.audit.prompt import shown_beside
from bot.audit.score import score_of, tier_of, weigh
from bot.judgement import Assessment, Audit, Brief, Doubt, Hold, Receipt, Relation
from bot.pipeline.intake import storable
from bot.pipeline.jobs import add_jobs, job_for
from bot.pipeline.relations import Origin, Relations, Waves, can_count, stored_relations
from bot.pipeline.terms import Terms
from bot.pipeline.verdicts import disagreement, weigh_verdict
from bot.settings import Mode
from bot.store.gates import StoredGate
from bot.store.ledger import is_erased_since
from bot.store.tables import Case, CaseText, Decision, DecisionText, Job, Outcome, Source

_NOT_THE_AUDITORS = {Doubt.NO_ANSWER, Doubt.OTHER_MODEL}


@dataclass(frozen=True, slots=True)
class Finished:
    job: Job
    brief: Brief
    assessment: Assessment | None = None  # None for a probe
    probe: Audit | None = None  # None too where it does not count

    @property
    def receipts(self) -> list[Receipt]:
        """Of the model's replies, in the order in which it gave them."""
        made = self.assessment
        steps = (made.proposal, made.audit) if made else (self.probe,)
        return [step.receipt for step in steps if step and step.receipt]

    @property
    def failure(self) -> str | None:
        audit = self.assessment.audit if self.assessment else self.probe
        return audit.failure if audit else None


@dataclass(frozen=True)
class Recorder:
    """Applies one community's results inside one transaction."""

    stored: StoredGate
    terms: Terms
    mode: Mode
    auditor: str
    stand_in: bool  # an estimate while the model cannot be paid: no evidence, and the job stays

    def record(self, results: Sequence[Finished], now: datetime | None) -> None:
        """With no `now`, as in a replay, each case is recorded at the time that it arrived."""
        session = self.stored.session
        ids = {each.job.case_id for each in results}
        cases = {case.id: case for case in session.exec(select(Case).where(col(Case.id).in_(ids)))}
        jobs = session.exec(select(Job).where(col(Job.case_id).in_(ids)))
        queued = {(job.case_id, job.source): job for job in jobs}
        earlier = session.exec(select(Decision).where(col(Decision.case_id).in_(ids)))
        latest = {(each.case_id, each.source): each for each in earlier if each.current}
        self._void_edited({case.item_id for case in cases.values() if case.current})
        origins = self._origins(cases)
        made: list[tuple[Decision, Assessment]] = []
        follow_ups: list[Job] = []
        for result in results:
            key = result.job.case_id, result.job.source
            # The job is gone if the item was edited or erased meanwhile, or another process did it.
            if key not in queued or queued[key].action != result.job.action:
                continue
            if is_erased_since(session, result.job.case_id, shown_beside(result.brief)):
                continue  # it may quote what was erased, so the job stays and is done again
            if not self.stand_in:
                session.delete(queued[key])
            case = cases[result.job.case_id]
            at = now or case.arrived_at
            if result.assessment is None:
                self._record_probe(latest[case.id, Source.BOT], result.probe, at)
                continue
            replaced = latest.get(key)
            if replaced and replaced.dissent is not None and self.stored.counts(replaced):
                continue  # its verdict is evidence already, and must not count twice
            decision = self._decision(case, result.job.source, result.brief, result.assessment, at)
            if replaced:
                self._withhold(replaced)
                replaced.current = False
                if replaced.outcome is Outcome.PENDING:
                    replaced.outcome = Outcome.NOTHING
            if decision.source is Source.BOT:
                follow_ups += self._put_to_gate(case, decision, origins[case.id])
            decision.hidden = case.live and case.verdict is None and case.blind is not False
            # An earlier audit of AutoModerator's removal would give the bot's view away.
            for source in Source:
                if other := latest.get((case.id, source)):
                    other.hidden = decision.hidden
            session.add(decision)
            made.append((decision, result.assessment))
        session.flush()
        session.add_all(
            DecisionText(
                decision_id=decision.id,
                reasoning=storable(assessment.audit.failure or assessment.audit.reasoning),
                evidence=storable(assessment.audit.evidence),
            )
            for decision, assessment in made
        )
        add_jobs(session, follow_ups)

    @cached_property
    def _relations(self) -> Relations:
        return stored_relations(self.stored.session, self.stored.community)

    @cached_property
    def _waves(self) -> Waves:
        return Waves(self.stored.session)

    def _origins(self, cases: dict[int, Case]) -> dict[int, Origin]:
        query = select(CaseText.case_id, CaseText.author, CaseText.fingerprint)
        return {
            id_: Origin.of(author, cases[id_].post_id, fingerprint, cases[id_].arrived_at)
            for id_, author, fingerprint in self.stored.session.exec(
                query.where(col(CaseText.case_id).in_(cases))
            )
        }

    def _void_edited(self, item_ids: set[str]) -> None:
        """Text that was replaced unjudged is no evidence, or one item could fill a cohort."""
        session = self.stored.session
        edited = select(Case).where(col(Case.item_id).in_(item_ids), ~col(Case.current))
        unjudged = [case.id for case in session.exec(edited) if case.verdict is None]
        if not unjudged:
            return
        for old in session.exec(select(Decision).where(col(Decision.case_id).in_(unjudged))):
            if old.community == self.stored.community.name:
                self._withhold(old)
        session.flush()

    def _withhold(self, old: Decision) -> None:
        """Take an audit out of the evidence, if it is in."""
        if not self.stored.counts(old):
            return
        old.epoch = None
        if old.relation is not Relation.COPY:
            self.stored.gate.withhold(
                old.cell,
                defensible=old.level < 3,
                ambiguous=old.inverse,
                clear=old.clear,
                at=old.at,
            )

    def _record_probe(self, decision: Decision, audit: Audit | None, at: datetime) -> None:
        failed = probe_fails(audit) if audit else None
        if failed is not None and self.stored.counts(decision):
            decision.probe_failed = failed
            self.stored.keep(self.stored.gate.record_probe(failed=failed, at=at), at)

    def _put_to_gate(self, case: Case, decision: Decision, origin: Origin) -> list[Job]:
        """Ask the gate, then add this decision to its evidence. Returns the audits that follow."""
        gate, community, cell = self.stored.gate, self.stored.community, decision.cell
        undecided = case.verdict is None
        if case.blind is None:
            case.blind = (
                not undecided
                or self.mode == "silent"
                or gate.is_blind(cell, case.item_id, community.blind_secret.encode())
            )
        decision.live = case.live and (undecided or not case.audited)
        case.audited = True
        if undecided and case.waiting and not case.blind and not case.from_api:
            decision.outcome = Outcome.PENDING
        if self.stand_in:
            decision.gate_reason = "Today's model budget was spent, so this is only an estimate."
            return []
        is_evidence = _NOT_THE_AUDITORS.isdisjoint(decision.doubts) and not (
            self.terms.human_only & {decision.proposed_rule, decision.citation}
        )
        if is_evidence:
            self._relate(case, decision, origin)
        permit = gate.permit(cell)
        decision.would_act = permit.open and decision.clear and not decision.holds
        decision.gate_reason = permit.reason
        jobs = list(disagreement(case, decision))
        if not is_evidence:
            return jobs
        decision.epoch = community.epoch
        if decision.relation is not Relation.COPY:
            changes = gate.record_audit(
                cell,
                defensible=decision.level < 3,
                ambiguous=decision.inverse,
                clear=decision.clear,
                at=decision.at,
            )
            self.stored.keep(changes, decision.at)
            if decision.clear and gate.take_probe():
                jobs.append(job_for(case, Source.PROBE, decision.proposed))
        weigh_verdict(self.stored, case, decision)
        return jobs

    def _relate(self, case: Case, decision: Decision, origin: Origin) -> None:
        decision.relation, decision.copy_of = self._relations.place(
            case.id, origin, decision.proposed, can_count=can_count(case, decision)
        )
        original = decision.copy_of
        is_held = original and self._waves.holds(case, original, decision.proposed, decision.at)
        # The one copy that counts is blind, so it goes to a person anyway.
        if is_held and decision.relation is Relation.COPY:
            decision.holds = sorted({*decision.holds, Hold.WAVE})

    def _decision(
        self, case: Case, source: Source, brief: Brief, assessment: Assessment, at: datetime
    ) -> Decision:
        proposal, audit, recall = assessment.proposal, assessment.audit, brief.recall
        holds = {*case.holds, *content_holds(brief.content, (), proposal.action)}
        if self.terms.unknown_human_only or self.terms.human_only & {proposal.rule, audit.citation}:
            holds.add(Hold.HUMAN_ONLY)
        is_linked = has_link(brief.content)
        if is_linked and not self.terms.limits.link_removals:
            holds.add(Hold.LINK)
        weighings = weigh(assessment, recall) if source is Source.BOT else []
        score = score_of(weighings)
        return Decision(
            case_id=case.id,
            community=case.community,
            source=source,
            at=at,
            arrived_at=case.arrived_at,
            rulebook_version=self.terms.edition.version,
            auditor=self.auditor,
            kind=case.kind,
            has_link=is_linked,
            proposed=proposal.action,
            proposed_rule=proposal.rule,
            proposed_by=proposal.by,
            p_remove=recall.p_remove,
            settled=recall.settled is proposal.action,
            precedents=[(each.case_id, round(each.similarity, 3)) for each in recall.nearest],
            citation=audit.citation,
            precedent_weight=audit.precedent_weight,
            inverse=audit.inverse,
            level=assessment.level,
            stability=assessment.stability,
            clear=assessment.clear,
            doubts=list(assessment.doubts),
            holds=sorted(holds),
            score=score if source is Source.BOT else None,
            tier=tier_of(score),
            weighed=list(weighings),
            **(asdict(audit.pds) if audit.pds else {}),
        )
