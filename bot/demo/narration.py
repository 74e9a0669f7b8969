"""The story in moderators' words, for a terminal."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from bot.demo.stage import DAYS
from bot.demo.story import Chapter, Enforced, Mail, Queue, Reversed, Shadow, Week
from bot.demo.subreddit import NAME, RULES
from bot.plural import counted
from bot.views.terminal import cohort_lines, trace_lines, wrapped

_INDENT = "  "
_SECTIONS_SHOWN = 4  # the findings, which come first; the rest are figures


class Heading(str):
    """A line to print in bold."""

    __slots__ = ()


def opening() -> Iterator[str]:
    yield Heading(f"modgate demo: {DAYS // 7} weeks in r/{NAME}")
    yield ""
    yield wrapped(
        "This is the real bot, with its default limits, in a practice subreddit on this computer. "
        "The posts and comments are model-written and the moderators are simulated. A small "
        "script stands in for the language model, so this shows how the bot works, not how "
        "accurate it is."
    )
    yield ""
    for rule in RULES:
        yield f"{_INDENT}{rule.title:<23}{rule.description}"
    yield from heading("1. Weeks in shadow")
    yield paragraph(
        "The bot acts on nothing. It leaves its view, a trace, on about half of the queue. The "
        "other half is its test: do moderators, deciding blind, do what it would have done?"
    )
    yield ""


def lines_of(chapter: Chapter) -> Iterator[str]:
    match chapter:
        case Week():
            return _week(chapter)
        case Shadow():
            return _shadow(chapter)
        case Enforced():
            return _enforced(chapter)
        case Reversed():
            return _reversed(chapter)
        case Queue():
            return _queue(chapter)
        case Mail():
            return _mail(chapter)


def _week(week: Week) -> Iterator[str]:
    if week.number == 0:
        yield _row("", "Items", "Traces", "Best blind record", "Gate")
    records = (each.standing.dissent for each in week.status.cohorts)
    agreed, total = max(((r.total - r.count, r.total) for r in records), default=(0, 0))
    yield _row(
        f"Week {week.number}" if week.number else "Old mod log",
        str(week.items),
        str(week.traces),
        f"{agreed} of {total} agreed" if total else "none yet",
        "open" if week.status.open_cohorts else "shut",
    )


def _row(name: str, items: str, traces: str, record: str, gate: str) -> str:
    return f"{_INDENT}{name:<11}{items:>7}{traces:>8}{record:>21}   {gate}"


def _shadow(shadow: Shadow) -> Iterator[str]:
    yield ""
    yield paragraph(f"Changes that users could see: {shadow.public_writes or 'none'}.")
    yield from heading("2. What it has earned")
    opened = shadow.status.open_cohorts
    yield paragraph(
        "The gate opens only for cases on which that record leaves little doubt."
        + ("" if opened else " In this run, it opened for none.")
    )
    for cohort in opened:
        yield ""
        yield from cohort_lines([cohort])
    if len(opened) < len(shadow.status.cohorts):
        yield ""
        yield paragraph("The rest stays with people. `modgate status` says what it lacks.")


def _enforced(week: Enforced) -> Iterator[str]:
    yield from heading('3. The team sets mode = "enforce"')
    done = (
        f"In the next week the bot removed {week.removed or 'none'} of the {week.items} items by "
        "itself, and left the rest to people."
    )
    trace = week.example
    if not (trace and trace.content and trace.audit):
        yield paragraph(done)
        return
    yield paragraph(f"{done} For example:")
    yield ""
    yield wrapped(f"u/{trace.author}: {trace.content.text}", "    ")
    yield ""
    yield paragraph(
        f"{trace.audit.reasoning} To take it back, a moderator replies `undo {trace.code}` in "
        "modmail."
    )


def _reversed(evening: Reversed) -> Iterator[str]:
    yield from heading("4. Moderators overrule it")
    trace = evening.example
    if not (trace and trace.content):
        yield paragraph("Some users sold plants for a good cause. The bot removed none of them.")
        return
    yield paragraph(
        "One evening, users sell things for a good cause. The rule makes no exception, so the bot "
        f"removes {counted(evening.restored, 'comment')} like this one:"
    )
    yield ""
    yield wrapped(f"u/{trace.author}: {trace.content.text}", "    ")
    yield ""
    gate = (
        f"The gate shuts by itself: “{evening.shut_because}”"
        if evening.shut_because
        else "In this run, the gate stayed open."
    )
    yield paragraph(
        f"Moderators put them back. {gate} Of the next {evening.later_items} items, the bot "
        f"removes {evening.later_removed or 'none'}."
    )


def _queue(queue: Queue) -> Iterator[str]:
    yield from heading("5. A trace in the queue")
    if queue.example is None:
        yield paragraph(f"None of the {queue.waiting} waiting items has a borderline trace.")
        return
    yield paragraph("One item that is waiting now has this report, which only moderators see:")
    yield ""
    yield wrapped(queue.note or "", "    ")
    yield ""
    yield paragraph(f"`modgate explain {queue.example.code[1:]}` gives the reasoning:")
    yield ""
    yield from trace_lines(queue.example)


def _mail(mail: Mail) -> Iterator[str]:
    yield from heading("6. The weekly report")
    if mail.markdown is None:
        yield paragraph("No report reached the subreddit's modmail in this run.")
        return
    yield paragraph("This has just arrived in the subreddit's modmail:")
    parts = re.split(r"^(?=## )", mail.markdown, flags=re.MULTILINE)
    yield from _plain("".join(parts[: _SECTIONS_SHOWN + 1]))
    if rest := [part.splitlines()[0].removeprefix("## ") for part in parts[_SECTIONS_SHOWN + 1 :]]:
        yield ""
        yield paragraph(f"It goes on with: {'; '.join(rest).lower()}.")
    if (trace := mail.example) and trace.content:
        yield ""
        yield paragraph(
            "Modmail cannot be deleted, so the report quotes nobody. This is "
            f"{trace.code}, from the unwritten rule:"
        )
        yield ""
        yield wrapped(f"u/{trace.author}: {trace.content.text}", "    ")


def _plain(markdown: str) -> Iterator[str]:
    """Headings, paragraphs and lists. A link keeps its label."""
    depth, is_heading = 0, False
    for token in MarkdownIt().parse(markdown):
        if token.tag == "ul":
            depth += token.nesting
        elif token.type.startswith("heading"):
            is_heading = token.nesting > 0
        elif token.type == "inline":
            text = "".join(part.content for part in token.children or ())
            if is_heading:
                yield from ("", Heading(wrapped(text, "    ")))
            else:
                yield wrapped(text, "  " * (depth + 2) + "- " if depth else " " * 6)


def heading(title: str) -> Iterator[str]:
    yield from ("", "", Heading(title), "")


def paragraph(text: str) -> str:
    return wrapped(text, _INDENT)
