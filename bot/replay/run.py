"""Feeding a log to the pipeline, in order, as if each row had just been decided blind."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlmodel import func, select

from bot.audit import score
from bot.audit.model_auditor import model_basis
from bot.errors import ModelUnavailableError, ModgateError
from bot.logfile import Log, Row
from bot.pipeline.auditors import auditor_for
from bot.pipeline.core import Pipeline
from bot.pipeline.inputs import Arrival, Verdict
from bot.pipeline.people import follow_account_settings
from bot.precedents.embedding import Embedder
from bot.replay.foresight import Foresight, fetch_ahead
from bot.replay.workspace import workspace
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import all_communities, ensure_community
from bot.store.ledger import StoreLedger
from bot.store.rulebooks import save_rules
from bot.store.tables import Case, Community, Event
from bot.trials.examiner import Batching, require_model
from rules import Source

_UNDATED_START = datetime(2000, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=2)
# Probes follow their chunk, so chunks start small, while probes still decide when the gate opens.
_FIRST_CHUNK, _LARGEST_CHUNK = 32, 512

Advance = Callable[[int], None]


@dataclass(frozen=True)
class Replayed:
    store: Store
    community: str


def community_for(log: Log, path: Path) -> str:
    """The log's own subreddit, or else a name made from the file's."""
    name = re.sub(r"[^a-z0-9]+", "_", log.community or path.stem.lower()).strip("_")[:40]
    return name if len(name) > 1 else "replay"


@contextmanager
def replayed(
    settings: Settings,
    log: Log,
    sources: Sequence[Source],
    community: str,
    *,
    keep: Path | None = None,
    advance: Advance = lambda rows: None,
    audit: bool = True,
    batching: Batching | None = None,
) -> Iterator[Replayed]:
    """Replay the log and yield its store. With a model, a second run resumes an interrupted one.

    Without `audit` the cases are only stored, for a trial that will audit those it wants.
    """
    identity = _identity(settings, log, sources, community) + ("" if audit else " unaudited")
    if batching and audit:
        require_model(settings, "--batch")
    key = identity if settings.model.name or not audit else None
    with workspace(keep, key, batched=batching is not None) as store:
        times = _times(log)
        done = _begin(store, log, sources, community, identity, times)
        auditor = auditor_for(settings.model, StoreLedger(store))
        embedder = Embedder(settings.precedents.embedding_model)
        pipeline = Pipeline(settings, store, embedder, auditor)
        pipeline.terms(community, times[0])
        follow_account_settings(store, settings, community, times[0])
        timed = log.timed
        rows = [(row, at, timed) for row, at in zip(log.rows, times, strict=True)]

        def rehearse(foresight: Foresight) -> None:
            with workspace(None, None) as spare:
                _begin(spare, log, sources, community, identity, times)
                twin = Pipeline(settings, spare, embedder, auditor)
                twin.terms(community, times[0])
                follow_account_settings(spare, settings, community, times[0])
                _feed(twin, community, rows, 0, lambda rows: None, audit, foresight.note)

        try:
            if audit:
                fetch_ahead(settings, store, batching, rehearse)
            _drain(pipeline, community)
            advance(done)
            _feed(pipeline, community, rows, done, advance, audit, _drain)
        except ModelUnavailableError as error:
            raise type(error)(f"{error} The same command resumes where this stopped.") from None
        yield Replayed(store, community)


def _feed(
    pipeline: Pipeline,
    name: str,
    rows: list[tuple[Row, datetime, bool]],
    start: int,
    advance: Advance,
    audit: bool,
    judge: Callable[[Pipeline, str], None],
) -> None:
    """Each chunk is embedded while the one before it is judged."""
    reads_rules, workers = pipeline.auditor.reads_rules, pipeline.settings.model.concurrency

    def prepare(first: int) -> tuple[list[Arrival], list[Verdict], dict[str, bytes]]:
        smallest = min(max(first, workers), pipeline.batch_size) if reads_rules else _FIRST_CHUNK
        chunk = rows[first : first + max(smallest, min(first // 4, _LARGEST_CHUNK))]
        arrivals = [_arrival(row, at, audit) for row, at, _ in chunk]
        verdicts = [
            Verdict(row.id, row.human, at + _TICK / 2, row.moderator, row.rule, timed)
            for row, at, timed in chunk
            if row.human
        ]
        return arrivals, verdicts, pipeline.fingerprint(arrivals)

    with ThreadPoolExecutor(1, thread_name_prefix="embedding") as embedding:
        coming = embedding.submit(prepare, start)
        while start < len(rows):
            arrivals, verdicts, fingerprints = coming.result()
            start += len(arrivals)
            coming = embedding.submit(prepare, start)
            pipeline.admit(name, arrivals, verdicts, fingerprints)
            judge(pipeline, name)
            advance(len(arrivals))


def _drain(pipeline: Pipeline, name: str) -> None:
    while pipeline.work([name], None):
        pass


def _arrival(row: Row, at: datetime, audit: bool) -> Arrival:
    post = re.search(r"/comments/([a-z0-9]+)", row.permalink)
    return Arrival(
        item_id=row.id,
        content=row.content,
        at=at,
        context=row.context,
        live=row.human is not None,
        propose=audit and row.human is not None,
        automod_reason=row.automod_reason if audit else None,
        queued_by=row.queued_by,
        author=row.author,
        post_id=f"t3_{post[1]}" if post and row.content.kind == "comment" else None,
    )


def _times(log: Log) -> list[datetime]:
    """Strictly rising, so that a row has every earlier one as a precedent, and no later one."""
    times: list[datetime] = []
    for place, row in enumerate(log.rows):
        at = row.at or _UNDATED_START + timedelta(minutes=place)
        times.append(max(at, times[-1] + _TICK) if times else at)
    return times


def _identity(settings: Settings, log: Log, sources: Sequence[Source], community: str) -> str:
    """Changes with anything that would change the result."""
    model = (model_basis(settings.model), settings.model.base_url)
    own = settings.of(community)
    team = own.human_only_rules, own.people, own.other_bots
    terms = (settings.gate_of(community), settings.precedents, team, score.VERSION)
    digest = hashlib.sha256(repr((community, model, terms, sources)).encode())
    for row in log.rows:
        digest.update(repr(row).encode())
    return digest.hexdigest()


def _begin(
    store: Store,
    log: Log,
    sources: Sequence[Source],
    name: str,
    identity: str,
    times: list[datetime],
) -> int:
    """Set the store up, or check that it holds this same replay. Returns the rows already in."""
    with store.write() as session:
        if not all_communities(session):
            ensure_community(session, name, times[0], "log" if log.dated else "undated log")
            session.get_one(Community, name).last_item_at = times[-1]
            save_rules(session, name, sources, times[0])
            session.add(Event(community=name, at=times[0], kind="replay", subject=identity))
        if session.exec(select(Event.subject).where(Event.kind == "replay")).first() != identity:
            raise ModgateError(
                f"{store.path} already holds other decisions. Give --store a new file name."
            )
        return session.exec(select(func.count()).select_from(Case)).one()
