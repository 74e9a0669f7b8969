"""The pipeline: admit, recall, propose, audit, verify and gate."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from threading import Event

from sqlmodel import col, update

from bot.audit.assess import assess, probe
from bot.audit.auditor import Auditor
from bot.audit.precedent_auditor import PrecedentAuditor
from bot.errors import ModelUnavailableError, ModgateError, SpendCapError
from bot.judgement import Brief, Proposal
from bot.pipeline import intake
from bot.pipeline.briefs import Briefer
from bot.pipeline.decisions import Finished, Recorder
from bot.pipeline.inputs import Arrival, Verdict
from bot.pipeline.jobs import drop_jobs, next_jobs
from bot.pipeline.pool import in_order
from bot.pipeline.screening import screen
from bot.pipeline.terms import Terms, adopt, other_settings, terms_of
from bot.pipeline.verdicts import record_verdicts
from bot.precedents.embedding import Embedder
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import lock_community
from bot.store.gates import changing_gate, gate_of
from bot.store.rulebooks import edition
from bot.store.tables import Case, Community, Job, Priority, Source

# A batch ends with workers idle, so it is several times their number.
_JOBS_PER_WORKER = 4
_JOBS_WITHOUT_MODEL = 512


class OtherSettingsError(ModgateError):
    """This process's settings are not those of the bot that watches the community."""


class Pipeline:
    """For one thread. Other processes may use the same store at the same time."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        embedder: Embedder,
        auditor: Auditor,
        may_adopt: Callable[[Community], bool] = lambda community: True,
    ) -> None:
        """Unless it `may_adopt`, its settings and its model never become a community's own."""
        self._may_adopt = may_adopt
        self.settings = settings
        self.store = store
        self.auditor = auditor
        self.briefer = Briefer(store, embedder, settings.precedents.window)
        self._embedder = embedder.name

    @property
    def batch_size(self) -> int:
        if self.auditor.reads_rules:
            return _JOBS_PER_WORKER * self.settings.model.concurrency
        return _JOBS_WITHOUT_MODEL

    def read_terms(self, community: str) -> tuple[Terms, Community]:
        """Today's terms, and the community as stored, which may not have adopted them."""
        with self.store.read() as session:
            terms = terms_of(session, self.settings, community, self.auditor, self._embedder)
            return terms, session.get_one(Community, community)

    def terms(self, community: str, now: datetime) -> Terms:
        """Today's terms. If they or the gate's limits have changed, the gate follows at once."""
        terms, earlier = self.read_terms(community)
        if earlier.basis != terms.basis or gate_of(earlier, self.settings).is_retuned:
            if not self._may_adopt(earlier) and (differing := other_settings(earlier, terms)):
                raise OtherSettingsError(
                    "This server differs from the bot that watches this community in "
                    f"{' and '.join(differing)}. Start both with the same settings."
                )
            if earlier.basis.get("embedder") != self._embedder:
                self.briefer.embed_again(community)
            with (
                self.store.write() as session,
                changing_gate(session, community, self.settings) as stored,
            ):
                adopt(stored, terms, now)
                stored.keep(stored.gate.review(), now)
        return terms

    def unseen(self, community: str, arrivals: Sequence[Arrival]) -> list[Arrival]:
        """The arrivals that are new items, or edits."""
        with self.store.read() as session:
            cases = intake.current_cases(session, community, (each.item_id for each in arrivals))
        return [each for each in arrivals if intake.is_new(each, cases.get(each.item_id))]

    def fingerprint(self, arrivals: Sequence[Arrival]) -> dict[str, bytes]:
        made = self.briefer.fingerprints([each.content.text for each in arrivals])
        return dict(zip((each.item_id for each in arrivals), made, strict=True))

    def admit(
        self,
        community: str,
        arrivals: Sequence[Arrival],
        verdicts: Sequence[Verdict] = (),
        fingerprints: Mapping[str, bytes] | None = None,
    ) -> list[Case]:
        """Store arrivals, one for each item, and then verdicts. Repeating either is harmless."""
        if fingerprints is None:
            fingerprints = self.fingerprint(self.unseen(community, arrivals))
        with self.store.write() as session:
            lock_community(session, community)
            cases = intake.admit(session, community, arrivals, fingerprints, self._embedder)
            if verdicts:
                with changing_gate(session, community, self.settings) as stored:
                    record_verdicts(stored, edition(session, community).rulebook, verdicts)
        return cases

    def work(
        self,
        communities: Collection[str],
        now: datetime | None,
        *,
        down_to: Priority = Priority.REPORTING,
        stop: Event | None = None,
        strays: int = 0,
    ) -> int:
        """Do the next batch of jobs, and say how many there were."""
        with self.store.read() as session:
            jobs = next_jobs(session, communities, self.batch_size, down_to=down_to)
        self.do(jobs, now, stop=stop, strays=strays)
        return len(jobs)

    def estimate(self, communities: Collection[str], now: datetime) -> int:
        """Give waiting items an estimate from precedent, to serve until the model can be paid."""
        with self.store.read() as session:
            jobs = next_jobs(
                session, communities, self.batch_size, down_to=Priority.WAITING, unaudited_only=True
            )
        self.do(jobs, now, auditor=PrecedentAuditor())
        return len(jobs)

    def do(
        self,
        jobs: Sequence[Job],
        now: datetime | None,
        *,
        auditor: Auditor | None = None,
        stop: Event | None = None,
        strays: int = 0,
    ) -> None:
        """Audit side by side, and record in order. With no `now`, each case keeps its own time.

        If the model fails, what came before is recorded and ModelUnavailableError is raised.
        Up to `strays` failures in a row only leave their jobs in line, if any other job succeeds.
        """
        auditor = auditor or self.auditor
        terms, briefs = self._prepare(jobs, now)
        ready = [job for job in jobs if job.case_id in briefs]
        if textless := {job.case_id for job in jobs} - briefs.keys():
            with self.store.write() as session:
                drop_jobs(session, textless)
        workers = self.settings.model.concurrency if auditor.reads_rules else 1
        run = partial(self._attempt, auditor, terms, briefs)
        results: list[Finished] = []
        failures: list[ModelUnavailableError] = []  # since the last success
        try:
            with closing(in_order(run, ready, workers, stop)) as outcomes:
                for job, outcome in zip(ready, outcomes, strict=False):
                    if isinstance(outcome, Finished):
                        results.append(outcome)
                        failures.clear()
                        continue
                    self._count_failure(job)
                    failures.append(outcome)
                    if len(failures) > strays:
                        raise outcome
            if failures and not results:
                raise failures[0]
        finally:
            for name in terms:
                own = [result for result in results if result.job.community == name]
                self._record(name, terms[name], auditor, own, now)

    def _prepare(
        self, jobs: Sequence[Job], now: datetime | None
    ) -> tuple[dict[str, Terms], dict[int, Brief]]:
        terms: dict[str, Terms] = {}
        briefs: dict[int, Brief] = {}
        for name in dict.fromkeys(job.community for job in jobs):
            with self.store.read() as session:
                at = now or session.get_one(Community, name).since
            terms[name] = self.terms(name, at)
            case_ids = [job.case_id for job in jobs if job.community == name]
            rulebook = terms[name].edition.rulebook
            briefs |= self.briefer.briefs(name, case_ids, rulebook)
        return terms, briefs

    def _attempt(
        self, auditor: Auditor, terms: dict[str, Terms], briefs: dict[int, Brief], job: Job
    ) -> Finished | ModelUnavailableError:
        try:
            return self._run(auditor, terms, briefs, job)
        except SpendCapError:
            raise
        except ModelUnavailableError as error:
            return error

    def _run(
        self, auditor: Auditor, terms: dict[str, Terms], briefs: dict[int, Brief], job: Job
    ) -> Finished:
        brief = briefs[job.case_id]
        given = Proposal(job.action, job.rule) if job.action else None
        if given and job.source is Source.PROBE:
            return Finished(job, brief, probe=probe(brief, auditor, given.action))
        assessment = assess(
            brief,
            auditor,
            calibration=terms[job.community].calibration,
            min_stability=self.settings.gate.min_stability,
            proposal=given,
        )
        return Finished(job, brief, assessment)

    def _record(
        self,
        name: str,
        terms: Terms,
        auditor: Auditor,
        results: Sequence[Finished],
        now: datetime | None,
    ) -> None:
        if not results:
            return
        with (
            self.store.write() as session,
            changing_gate(session, name, self.settings) as gate,
        ):
            # If the terms changed while the model thought, the jobs stay and are done again.
            if gate.community.basis != terms.basis:
                return
            if auditor.reads_rules:
                at = now or session.get_one(Case, results[-1].job.case_id).arrived_at
                may_adopt = self._may_adopt(gate.community)
                results = screen(gate, terms, results, at, may_adopt=may_adopt)
            mode, stand_in = self.settings.of(name).mode, auditor is not self.auditor
            Recorder(gate, terms, mode, auditor.name, stand_in).record(results, now)

    def _count_failure(self, job: Job) -> None:
        with self.store.write() as session:
            session.exec(update(Job).where(col(Job.id) == job.id).values(failures=Job.failures + 1))
