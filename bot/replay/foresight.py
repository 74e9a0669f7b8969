"""The model calls that a replay is going to make, worked out ahead so that they can be batched.

Precedents come from the log alone. So feeding the log to a spare store, and auditing nothing, gives
the very briefs that the replay will build.
"""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

from sqlmodel import delete, select

from bot.audit.prompt import audit_request
from bot.errors import ModgateError
from bot.items import Action
from bot.judgement import Proposal
from bot.model.prices import likely_cost
from bot.pipeline.core import Pipeline
from bot.settings import GateSettings, Settings
from bot.store import Store
from bot.store.batches import StoreBatchBook
from bot.store.rulebooks import edition
from bot.store.tables import Case, Job, Source
from bot.trials.examiner import BATCH_UNDER_WAY, Batching, Estimate, Examiner
from bot.trials.tasks import AuditTask

_PRICED_PROBES = 1000
_REPORT_EVERY = 5000


class Foresight:
    """Tasks that can be gone through many times. They wait in a nameless file, not in memory."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._chunks = 0
        self._decisions = 0

    def note(self, pipeline: Pipeline, community: str) -> None:
        """Take the spare store's jobs, in place of doing them."""
        with pipeline.store.write() as session:
            rulebook = edition(session, community).rulebook
            query = select(Job.case_id, Job.source, Job.action, Case.verdict).join(Case)
            jobs = session.exec(query).all()
            session.exec(delete(Job))
        briefs = pipeline.briefer.briefs(community, [job[0] for job in jobs], rulebook)
        tasks = []
        for case_id, source, action, verdict in jobs:
            if source is Source.BOT:
                self._decisions += 1
                if self._decisions % _REPORT_EVERY == 0:
                    self._report(f"{self._decisions:,} decisions read.")
                tasks.append(AuditTask(briefs[case_id]))
            # Whatever is proposed, the moderator's action is audited: as the bot's if they agree,
            # and as the moderator's if not. So it need not wait for the proposal.
            if given := action or verdict:
                tasks.append(AuditTask(briefs[case_id], Proposal(Action(given))))
        pickle.dump(tasks, self._file)
        self._chunks += 1

    def __iter__(self) -> Iterator[AuditTask]:
        self._file.seek(0)
        for _ in range(self._chunks):
            yield from pickle.load(self._file)

    def estimate(self, examiner: Examiner, gate: GateSettings) -> Estimate:
        """With the probes, which are ordinary calls: the gate picks them as the replay goes."""
        estimate = examiner.estimate(self)
        if not estimate.calls:
            return estimate
        first = min(self._decisions, gate.first_probes)
        probes = first + (self._decisions - first) // gate.probe_every
        prices = [
            likely_cost(audit_request(task.brief, task.brief.recall.lean), examiner.model)
            for task in islice(self, _PRICED_PROBES)
        ]
        dollars = estimate.dollars + probes * sum(prices) / len(prices)
        return replace(estimate, calls=estimate.calls + probes, dollars=dollars)

    def close(self) -> None:
        self._file.close()


def fetch_ahead(
    settings: Settings,
    store: Store,
    batching: Batching | None,
    rehearse: Callable[[Foresight], None],
) -> None:
    """If asked to, put the replies that the replay will need in its store, by batch."""
    if batching is None:
        if StoreBatchBook(store, settings.model).unfinished():
            raise ModgateError(BATCH_UNDER_WAY)
        return
    examiner = Examiner(settings, store, batching=batching)
    examiner.fetch_ahead([])  # collects what was sent, and fails early where there is no Batch API
    batching.report("Working out every call that the replay needs.")
    with closing(Foresight(batching.report)) as foresight:
        rehearse(foresight)
        batching.agree(foresight.estimate(examiner, settings.gate))
        examiner.fetch_ahead(foresight)
