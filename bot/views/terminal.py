"""Status and traces as plain text for a terminal."""

import shutil
import textwrap
from collections.abc import Iterator
from datetime import datetime

from bot.escape import one_line
from bot.items import Action
from bot.judgement import PRECEDENT_AUDITOR
from bot.plural import counted
from bot.store.tables import Source
from bot.views.figures import percent
from bot.views.payoff import Payoff, words_of
from bot.views.status import CohortStatus, Status
from bot.views.trace import ShownAudit, Trace

DONE = {Action.REMOVE: "removed", Action.APPROVE: "approved"}
ESTIMATE = (
    "No model is set, so the rules were not read: these are estimates from precedent, "
    "that is, from the team's earlier decisions on similar text."
)
_MODES = {
    "silent": "silent mode: it writes nothing at all",
    "shadow": "shadow mode: it leaves traces for moderators, and takes no action",
    "enforce": "enforce mode: it acts where the gate is open",
    "replay": "a replayed log",
}
WHOSE = {
    Source.BOT: "The bot's proposal",
    Source.AUTOMOD: "AutoModerator's action",
    Source.MODERATOR: "The moderator's decision",
    Source.CALLER: "The proposal sent over the API",
}


def _width() -> int:
    return max(min(shutil.get_terminal_size().columns, 100), 40)


def wrapped(text: str, lead: str = "") -> str:
    """One paragraph. Every line after the first is indented, so no text can pose as ours."""
    line, width = one_line(text), _width()
    if line and len(lead) + len(line) <= width:
        return lead + line  # textwrap is slow, and a fleet's status has thousands of lines
    return textwrap.fill(
        line,
        width,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
    )


def when(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else "never"


def payoff_lines(payoff: Payoff, *, in_full: bool = True) -> Iterator[str]:
    words = words_of(payoff)
    yield wrapped(f"{words.headline} {words.answer}")
    if not in_full:
        return
    if words.caveat:
        yield wrapped(words.caveat)
    for listing in words.listings:
        yield ""
        yield wrapped(f"{listing.title}:")
        for entry in listing.entries:
            yield wrapped(f"{entry.lead} {entry.text}", "  - ")
            yield from (wrapped(detail, " " * 6) for detail in entry.details)


def status_lines(status: Status, payoff: Payoff, most: int | None = None) -> Iterator[str]:
    """With `most`, as for a fleet, only the payoff's answer and so many shut cohorts."""
    yield f"r/{status.community}: {_MODES[status.mode]}"
    if status.paused_by:
        yield wrapped(f"PAUSED by {status.paused_by}. `modgate resume` lets it act again.", "  ")
    for problem in status.problems:
        yield wrapped(problem, "  PROBLEM: ")
    yield ""
    yield from payoff_lines(payoff, in_full=not most)
    yield ""
    if status.mode != "replay":
        yield f"  Queue last read: {when(status.last_poll_at)}"
        yield f"  Last new item:   {when(status.last_item_at)}"
        yield f"  In the queue: {status.waiting:,}. Audits still to make: {status.audits_to_do:,}."
    if status.auditor:
        auditor = ESTIMATE if status.is_estimate else f"Audits are made by {status.auditor}."
        yield wrapped(f"Rules version {status.rules_version}. {auditor}", "  ")
    yield ""
    yield from cohort_lines(status.cohorts, most)


def cohort_lines(cohorts: list[CohortStatus], most: int | None = None) -> Iterator[str]:
    """Open cohorts first. With `most`, only that many shut ones, and what they chiefly lack."""
    ordered = sorted(cohorts, key=lambda cohort: not cohort.standing.open)
    shown = [c for place, c in enumerate(ordered) if c.standing.open or place < (most or 1e9)]
    for cohort in shown:
        standing = cohort.standing
        yield wrapped(cohort.label, "  OPEN  " if standing.open else "  shut  ")
        lead = " " * 8
        if standing.covers:
            yield wrapped(f"It covers {standing.covers}.", lead)
        if standing.proposals:
            yield wrapped(_record(cohort), lead)
        if standing.shut_reason and not standing.open:
            yield wrapped(standing.shut_reason, f"{lead}It shut: ")
        yield from (wrapped(lack, f"{lead}- ") for lack in standing.lacks[: 2 if most else None])
        if standing.wait:
            yield f"{lead}Could open: {standing.wait}."
    if len(shown) < len(ordered):
        yield f"  Smaller groups, also shut: {len(ordered) - len(shown)}. --json lists them."


def _record(cohort: CohortStatus) -> str:
    standing = cohort.standing
    # Both community cohorts are judged on the proposals for either action.
    pooled = " of both kinds" if standing.cohort.is_community else ""
    defensible = f"{percent(standing.di.rate)} defensible, " if standing.di else ""
    text = (
        f"{counted(standing.proposals, 'proposal')}{pooled}: "
        f"{defensible}{percent(standing.ai.rate)} ambiguous."
    )
    if standing.dissent.total:
        dissent = standing.dissent
        text += f" Moderators disagreed with {dissent.count:,} of {dissent.total:,} clear ones."
    return text


def trace_lines(trace: Trace) -> Iterator[str]:
    yield one_line(f"{trace.code} in r/{trace.community}  {trace.link or trace.item_id}")
    if trace.content is None or trace.context is None:
        yield "  Its text has been erased."
    else:
        if trace.context.post:
            yield wrapped(one_line(trace.context.post, 300), "  Post:    ")
        if trace.context.parent:
            yield wrapped(one_line(trace.context.parent, 300), "  Parent:  ")
        yield wrapped(trace.content.text, "  Item:    ")
        if trace.content.flair:
            yield wrapped(trace.content.flair, "  Flair:   ")
    if trace.edited_since:
        yield "  It has been edited since, so this audit no longer counts."
    if trace.automod_reason is not None:
        yield wrapped(f"AutoModerator held it: {trace.automod_reason or 'no reason given'}", "  ")
    if trace.verdict:
        reason = f" ({trace.verdict_reason})" if trace.verdict_reason else ""
        yield wrapped(
            f"{trace.verdict_by or 'A moderator'} {DONE[trace.verdict]} it{reason}.", "  "
        )
    for each in trace.history:
        yield wrapped(f"{when(each.at)}: {each.what} by {each.by}. {each.reason}", "  ")
    if trace.blind:
        yield "\nThis is a blind case: the bot's view stays hidden until a moderator decides it."
    elif not trace.audit and not trace.other_audits:
        yield "\nThe bot has not audited it."
    for audit in filter(None, (trace.audit, *trace.other_audits)):
        yield ""
        yield from _audit_lines(audit)


def _audit_lines(audit: ShownAudit) -> Iterator[str]:
    by = "an estimate from precedent" if audit.auditor == PRECEDENT_AUDITOR else audit.auditor
    yield one_line(f"{WHOSE[audit.source]}: {audit.proposed}, {audit.support} ({by})")
    if audit.rule:
        lead = "  Rule:       " if audit.proposed is Action.REMOVE else "  Close rule: "
        yield wrapped(f"{audit.rule.title} (rules version {audit.rules_version})", lead)
        if audit.rule.detail:
            yield wrapped(one_line(audit.rule.detail, 600), " " * 14)
    if audit.evidence:
        yield wrapped(f"“{audit.evidence}”", "  Evidence:   ")
    yield wrapped("erased" if audit.reasoning is None else audit.reasoning, "  Reasoning:  ")
    yield f"  Opposite:   {'could be defended too' if audit.inverse else 'could not be defended'}"
    yield f"  Stability:  {'unknown' if audit.stability is None else f'{audit.stability:.2f} of 1'}"
    if audit.source is Source.BOT:
        yield wrapped(audit.why, "  Outcome:    ")
        if audit.sureness:
            yield f"  Score:      {audit.score:+.2f}, so the bot is {audit.sureness}"
        for place, weighing in enumerate(audit.weighed):
            lead = " " * 14 if place else "  Weighed:    "
            yield wrapped(weighing.text, f"{lead}{weighing.weight:+.2f} ")
        if audit.as_evidence:
            yield wrapped(audit.as_evidence, "  Record:     ")
        for place, each in enumerate(audit.precedents):
            done = DONE[each.action] if each.action else "undecided"
            lead = " " * 14 if place else "  Precedents: "
            lead += f"{each.code} {done:<8} {each.similarity:4.0%} alike  "
            room = max(_width() - len(lead), 20)
            yield lead + ("(erased)" if each.text is None else one_line(each.text, room))
