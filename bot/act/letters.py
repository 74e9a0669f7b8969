"""The wording of modmail to the team and of notices to authors. None of it quotes a user."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from sqlmodel import Session

from bot.act.outbox import UNDOINGS, is_touched, rows_on
from bot.escape import for_markdown
from bot.items import Action
from bot.reddit import limits
from bot.settings import CommunitySettings, GateSettings
from bot.store.references import code_of, link_of
from bot.store.tables import Case, Decision, Event, OutboxRow, WriteKind, WriteState
from bot.watch.restores import RECORD_GAP, SHUT_MARK

UPGRADED = "upgraded"  # the event of migration 0002
_TITLE = 120
_TRACE_PLACES = {
    "report": "a report, or a mod note where a report would vanish. Only moderators see it",
    "note": "a mod note. Only moderators see it",
    "comment": "a comment that it removes at once. The author may see it",
}


def welcome(config: CommunitySettings, gate: GateSettings) -> str:
    if config.mode == "enforce":
        mode = (
            "It is in enforce mode, but acts only on kinds of case where its record here has "
            "earned that. You get a message when that changes, and a list of each day's actions."
        )
    else:
        mode = "It is in shadow mode: it removes and approves nobody's posts or comments."
    place = _TRACE_PLACES[config.trace]
    return (
        f"**modgate is now watching the queue of r/{config.name}.** {mode}\n\n"
        f"**Traces.** On items that wait for you it leaves its view, as {place}. For example: "
        "`Would remove: Be civil (borderline) #k3f9`. That is only an opinion; decide as you "
        "always do. Its notes are deleted once you have decided.\n\n"
        f"**The blind sample.** About {gate.blind_share_shut:.0%} of items get no trace on "
        f"purpose, and {gate.blind_share_open:.0%} where the bot has earned the right to act. "
        "What you decide without seeing its view is how it is tested.\n\n"
        "**Commands.** Reply here with `status`, `explain #k3f9`, `pause`, `resume`, "
        "`undo #k3f9` or `help`. The bot writes to you in this discussion only."
    )


def gate_news(config: CommunitySettings, gate: GateSettings, events: Sequence[Event]) -> str:
    """Empty if there is nothing to tell this team."""
    paragraphs = [
        f"**The bot's record has a gap.** {for_markdown(event.reason, 1000)}"
        for event in events
        if event.kind == RECORD_GAP
    ]
    if config.mode == "enforce" and any(event.kind == UPGRADED for event in events):
        paragraphs.insert(0, _upgrade(gate))
    if lines := _changes([event for event in events if event.kind.startswith("gate_")]):
        paragraphs += ["**The gate has changed.**", "\n".join(lines), _effect(config)]
    if events[-1].kind == "gate_opened":
        paragraphs.append("If more opens in the next 24 hours, you hear of it in one message.")
    return "\n\n".join(paragraphs)


def _changes(changes: Sequence[Event]) -> list[str]:
    """In order. A run of changes with one reason makes one line."""
    lines = []
    for (kind, reason), run in groupby(changes, lambda change: (change.kind, change.reason)):
        subjects = "; ".join(for_markdown(change.subject, 2 * _TITLE) for change in run)
        mark = "**Opened:**" if kind == "gate_opened" else SHUT_MARK
        lines.append(f"- {mark} {subjects}. {for_markdown(reason, 1000)}")
    return lines


def _effect(config: CommunitySettings) -> str:
    if config.mode != "enforce":
        return 'The bot is in shadow mode, so it acts on nothing until you set `mode = "enforce"`.'
    return (
        "Where the gate is open, the bot acts on clear cases as far as your settings permit. "
        "Where it is shut, items wait for you. Reply `pause` to stop all actions."
    )


def _upgrade(gate: GateSettings) -> str:
    def switch(name: str, is_on: bool) -> str:
        if is_on:
            return f"To keep this off, set `{name} = false`."
        return f"You have this off, with `{name} = false`."

    return (
        "**modgate was upgraded, and its gate starts again.** It now counts only your own blind "
        "decisions on items that it saw in the queue, and copies of a text only once. It looks at "
        "your recent decisions again, and acts on nothing until those and at least "
        f"{gate.min_live_blind} new ones have earned it. Two things are new.\n\n"
        "- **Bands.** The bot can earn the right to act on its surest cases, even while the rest "
        f"of the queue is too unclear for it. {switch('bands', gate.bands)}\n"
        "- **Items with links.** It can remove one for the words in it, once such items have a "
        "good record of their own. It never opens a link or approves an item with one, and media "
        f"still waits for you. {switch('link_removals', gate.link_removals)}\n\n"
        "Either setting goes in `config.toml`, under `[gate]` or under your `[[community]]`."
    )


def cap_alert(reason: str) -> str:
    return (
        f"**{reason}** Until it is under the limit again, it leaves traces and the items wait for "
        "you. The limits are `max_actions_per_hour` and `max_actions_per_day`. "
        "You will not get this alert again for 24 hours."
    )


def model_alert(problems: Sequence[str]) -> str:
    return (
        f"**The bot cannot audit new items.** {for_markdown(' '.join(problems), 1000)}\n\n"
        "They wait for you as usual, and the bot catches up by itself. "
        "You will not get this alert again for 24 hours."
    )


def undo_news(session: Session, events: Sequence[Event]) -> str:
    lines = [f"- {_linked(session, e.case_id)}: {for_markdown(e.reason)}" for e in events]
    return "\n".join(["**After the undo, these need your eye.**", "", *lines])


def digest(
    session: Session, config: CommunitySettings, day: date, actions: Sequence[OutboxRow]
) -> str:
    counts = Counter(row.action for row in actions if row.state is WriteState.DONE)
    zone = ZoneInfo(config.timezone)
    lines = [
        f"- {(row.sent_at or row.created_at).astimezone(zone):%H:%M} "
        f"{_linked(session, row.case_id)}: {_fate(session, row)}"
        for row in actions
    ]
    heading = (
        f"**Automatic actions on {day:%A} {day.day} {day:%B %Y}** ({for_markdown(config.timezone)})"
        f": {counts[Action.REMOVE]} removed, {counts[Action.APPROVE]} approved."
    )
    closing = "Reply `explain` or `undo` with a code, to see the reasoning or to take one back."
    return "\n".join([heading, "", *lines, "", closing])


def _fate(session: Session, action: OutboxRow) -> str:
    if action.state is not WriteState.DONE:
        return f"The bot asked Reddit to {action.action} it, and has no answer yet."
    since = {
        row.kind
        for row in rows_on(session, action.item_id)
        if row.parent_id == action.id and row.state is WriteState.DONE
    }
    done = for_markdown(action.reason, 2 * _TITLE)
    if since.intersection(UNDOINGS):
        return f"{done} Since undone."
    if WriteKind.RESTORE in since:
        return f"{done} Someone had decided it a moment before, so that decision was put back."
    if session.get_one(Decision, action.decision_id).reversed_at:
        return f"{done} Since reversed by a moderator."
    return f"{done} Since decided by someone else." if is_touched(session, action) else done


def _linked(session: Session, case_id: int | None) -> str:
    case = session.get_one(Case, case_id)
    link = link_of(case)
    return f"[{code_of(case.id)}]({link})" if link else f"`{code_of(case.id)}`"


def notice(case: Case, rule_title: str | None, teams_message: str) -> str:
    """The team's own words, that a bot acted, and how to appeal."""
    code = code_of(case.id)
    form = {
        "to": f"/r/{case.community}",
        "subject": f"Appeal of removal {code}",
        "message": f"Please look again at {link_of(case) or case.item_id}",
    }
    appeal = f"https://www.reddit.com/message/compose?{urlencode(form, quote_via=quote)}"
    footer = (
        f"*A bot removed this {case.kind} for the moderators of r/{case.community}. If it got this "
        f"wrong, [appeal to them]({appeal}) and a person will look at it. Reference {code}.*"
    )
    under = f" under the rule “{for_markdown(rule_title, _TITLE)}”" if rule_title else ""
    # Reddit adds a link of its own to a notice sent by modmail.
    room = limits.COMMENT - len(footer) - 500
    return f"{teams_message.strip()[:room] or f'Your {case.kind} was removed{under}.'}\n\n{footer}"


def retraction(case: Case) -> str:
    return (
        f"A moderator has looked again and restored your {case.kind}. Please disregard the "
        f"removal notice above. Reference {code_of(case.id)}."
    )
