"""The bot's replies to commands: short enough for a phone, and quoting no user and no model."""

from collections.abc import Sequence

from bot.act.outcomes import PAST
from bot.act.undo import Undoable
from bot.control.undoing import Result
from bot.escape import for_markdown
from bot.items import Action
from bot.judgement import PRECEDENT_AUDITOR
from bot.views.markdown import markdown_entry, plain_markdown
from bot.views.payoff import Payoff, words_of
from bot.views.status import Status
from bot.views.trace import Trace

_LINE = 300
_MOST_LISTED = 20
_MOST_COHORTS = 5

HELP = """Reply with one of these, and nothing else:

- `pause`: take no automatic action until someone replies `resume`
- `status`: how much of the queue the bot can take, and any problem
- `explain #k3f9`: the bot's view of one item, by its code or address
- `undo #k3f9`: take back an automatic action
- `undo 2h`: take back those of the last two hours, once you confirm"""
PAUSED = (
    "**Paused.** The bot takes no automatic action here until a moderator replies `resume`. "
    "It still leaves traces. To take back what it did, reply `undo 2h`, say."
)
STILL_PAUSED = "The bot was paused already. Reply `resume` to end that."
NOT_PAUSED = "The bot was not paused."
PAUSED_SINCE = "**Still paused:** someone paused the bot after you wrote. Reply `resume` again."
NEEDS_PERMISSION = "Nothing was done: that needs the permission to manage posts and comments."
NOTHING_ASKED = "Nothing was done: no question to you is open. Reply `undo` with a code or a time."
UNKNOWN = "The bot has no such item in this community. Give its code, or its full address."
NONE_IN_RANGE = "Nothing to undo: no automatic action of that time still stands untouched."
NONE_LEFT = "Nothing was done: it has been undone, decided or edited since the bot asked."
ONLY_HIDDEN = "Nothing was done. To publish what a filter had hidden, reply `publish`."


def resumed(mode: str) -> str:
    if mode == "enforce":
        return "**Resumed.** The bot acts again where its gate is open."
    return f"**Resumed.** The bot is in {mode} mode, so it still takes no action."


def lacks_subject(verb: str) -> str:
    return f"Nothing was done. Say which item, as in `{verb} #k3f9`, or reply `help`."


def too_many(most: int) -> str:
    return f"Nothing was done. Name at most {most} items in one reply."


def status(shown: Status, payoff: Payoff) -> str:
    paused = f", **paused** by {for_markdown(shown.paused_by)}" if shown.paused_by else ""
    lines = [f"- **Problem:** {for_markdown(problem, _LINE)}" for problem in shown.problems]
    opened = shown.open_cohorts
    lines += [f"- Gate open: {for_markdown(each.label, _LINE)}" for each in opened[:_MOST_COHORTS]]
    if len(opened) > _MOST_COHORTS:
        lines.append(f"- It is open for {len(opened) - _MOST_COHORTS} more kinds of case.")
    if not opened:
        lines.append("- The gate is shut, so every item waits for you.")
    if shown.is_estimate:
        lines.append("- No model is set, so its views are estimates from precedent.")
    lines.append(f"- In the queue: {shown.waiting:,}. Still to audit: {shown.audits_to_do:,}.")
    words = words_of(payoff)
    parts = [
        f"**{plain_markdown(words.headline)}** {plain_markdown(f'{words.answer} {words.caveat}')}",
        f"**The bot is in {shown.mode} mode**{paused}.",
        "\n".join(lines),
    ]
    for listing in words.listings:
        entries = (markdown_entry(each.lead, each.text, each.details) for each in listing.entries)
        parts += [f"{plain_markdown(listing.title)}:", "\n".join(entries)]
    return "\n\n".join(parts)


def explanation(trace: Trace, console: str | None) -> str:
    audit, lines = trace.audit, []
    if trace.blind:
        lines.append("This is a blind case: the bot's view is hidden until a moderator decides it.")
    elif audit is None:
        lines.append("The bot has not audited it.")
    else:
        rule = "Rule" if audit.proposed is Action.REMOVE else "Closest rule"
        estimate = ", estimated from precedent" if audit.auditor == PRECEDENT_AUDITOR else ""
        lines.append(f"The bot's view: {audit.proposed}, {audit.support}{estimate}.")
        lines += [f"{rule}: {audit.rule.title}"] if audit.rule else []
        lines.append(audit.why)
    if any(each.what == "undone" for each in trace.history):
        lines.append("A moderator undid the action.")
    if trace.edited_since:
        lines.append("It has been edited since.")
    if trace.verdict:
        lines.append(f"A moderator {PAST[trace.verdict]} it.")
    code = trace.code[1:]
    where = f"[the console]({console}/c/{code})" if console else f"`modgate explain {code}`"
    closing = f"Modmail cannot be erased, so the reasoning is only in {where}."
    if trace.content is None:
        closing = "Its text and the reasoning have been erased."
    listed = [f"- {for_markdown(line, 2 * _LINE)}" for line in lines]
    heading = f"**{linked(trace.code, trace.link)}**"
    return "\n".join([heading, "", *listed, *(("", closing) if audit else ())])


def question(actions: Sequence[Undoable]) -> str:
    hidden = sum(action.publishes for action in actions)
    lines = [
        f"{linked(each.code, each.link)}: {PAST[each.action]}"
        + (", **and a filter had hidden it before**" if each.publishes else "")
        for each in sorted(actions, key=lambda action: not action.publishes)
    ]
    if not hidden:
        how = "Reply `confirm` within an hour to go ahead."
    elif hidden == len(actions):
        how = "Undoing makes it public for the first time. Reply `publish` within an hour to do so."
    else:
        how = (
            f"Within an hour, reply `confirm` to undo all but the {hidden} that a filter had "
            "hidden, or `publish` to undo those too, which makes them public for the first time."
        )
    return f"**Nothing is undone yet.** This would take back:\n\n{_listed(lines)}\n\n{how}"


def results(outcomes: Sequence[Result]) -> str:
    undone = sum(each.state == "undone" for each in outcomes)
    lines = [
        f"{linked(each.code, each.link)}: {each.state}. {for_markdown(each.detail, _LINE)}"
        for each in sorted(outcomes, key=lambda result: result.state == "undone")
    ]
    more = "" if all(each.is_final for each in outcomes) else " so far. The bot keeps trying"
    # Whatever failed needs a person, so none of that is left out.
    most = max(_MOST_LISTED, len(outcomes) - undone)
    return f"**Undone: {undone} of {len(outcomes)}{more}.**\n\n{_listed(lines, most)}"


def linked(code: str, link: str | None) -> str:
    return f"[{code}]({link})" if link else f"`{code}`"


def _listed(lines: Sequence[str], most: int = _MOST_LISTED) -> str:
    rest = [f"and {len(lines) - most:,} more"] if len(lines) > most else []
    return "\n".join(f"- {line}" for line in (*lines[:most], *rest))
