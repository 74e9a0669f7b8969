"""The line of audits still to be made."""

from collections.abc import Collection, Sequence
from math import ceil

from sqlmodel import Session, col, delete, func, select

from bot.items import Action
from bot.judgement import NO_RULE
from bot.store.tables import Case, Job, Priority, Source
from bot.store.tables.cases import API_PREFIX

# After this many failures a job goes to the back, so that one item cannot hold up the rest.
PATIENCE = 3
# History is audited with this share of the day's model budget; the rest is kept for the queue.
HISTORY_SHARE = 0.5


def job_for(case: Case, source: Source, action: Action | None = None, rule: str = NO_RULE) -> Job:
    priorities = {
        Source.BOT: Priority.WAITING if case.waiting else Priority.HISTORY,
        Source.CALLER: Priority.WAITING,
        Source.PROBE: Priority.PROBE,
    }
    return Job(
        community=case.community,
        case_id=case.id,
        source=source,
        priority=priorities.get(source, Priority.REPORTING),
        action=action,
        rule=rule,
    )


def add_jobs(session: Session, jobs: Sequence[Job]) -> None:
    """A job replaces any other for the same case and source, and keeps its place in line."""
    if not jobs:
        return
    query = select(Job).where(col(Job.case_id).in_({job.case_id for job in jobs}))
    queued = {(job.case_id, job.source): job for job in session.exec(query)}
    for job in jobs:
        kept = queued.setdefault((job.case_id, job.source), job)
        kept.priority, kept.action, kept.rule = job.priority, job.action, job.rule
        session.add(kept)


def drop_jobs(session: Session, case_ids: Collection[int], source: Source | None = None) -> None:
    if case_ids:
        query = delete(Job).where(col(Job.case_id).in_(case_ids))
        session.exec(query if source is None else query.where(col(Job.source) == source))


def next_jobs(
    session: Session,
    communities: Collection[str],
    limit: int,
    *,
    down_to: Priority,
    unaudited_only: bool = False,
    api_only: bool = False,
) -> list[Job]:
    """The most urgent jobs, shared evenly between the communities that have any."""
    sent = select(Case.id).where(Case.id == Job.case_id, col(Case.item_id).startswith(API_PREFIX))
    scope = [sent.exists()] if api_only else []
    urgency = (
        select(Job.community, func.min(Job.priority))
        .where(col(Job.community).in_(communities), Job.priority <= down_to, *scope)
        .group_by(col(Job.community))
    )
    most_urgent = dict(session.exec(urgency).all())
    pressing = [name for name, priority in most_urgent.items() if priority == Priority.WAITING]
    waiting = select(Job).where(
        col(Job.community).in_(pressing), Job.priority == Priority.WAITING, *scope
    )
    if pressing and session.exec(waiting.where(Job.failures < PATIENCE).limit(1)).first():
        down_to = min(down_to, Priority.PROBE)  # history must not slow a waiting item
    busy = [name for name, priority in most_urgent.items() if priority <= down_to]
    query = select(Job).where(Job.priority <= down_to, *scope)
    if unaudited_only:
        query = query.join(Case).where(~col(Case.audited), Job.source == Source.BOT)
    query = query.order_by(col(Job.failures) // PATIENCE, col(Job.priority), col(Job.id))
    jobs = [
        job
        for name in busy
        for job in session.exec(query.where(Job.community == name).limit(ceil(limit / len(busy))))
    ]
    if pressing and down_to > Priority.PROBE:
        # Waiting items that keep failing, as in an outage, follow one batch of history, not all.
        taken = {job.id for job in jobs}
        stuck = session.exec(waiting.order_by(col(Job.failures), col(Job.id)).limit(limit))
        jobs += [job for job in stuck if job.id not in taken]
    return jobs
