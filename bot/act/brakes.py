"""Why the bot may not act, or may not write at all. Each check gives a plain reason, or None."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from bot.act.outbox import UNDOINGS, Turn, rows_on, verdicts_on
from bot.audit.words import DOUBT_WORDS, HOLD_WORDS
from bot.items import Action, Item
from bot.judgement import Doubt, Hold
from bot.pipeline.permissions import UNPERMITTED_WORDS, Permissions, Unpermitted
from bot.settings import CommunitySettings, Settings
from bot.store.gates import gate_of
from bot.store.lost_writes import has_lost_verdict
from bot.store.tables import (
    Case,
    Community,
    Decision,
    Event,
    LogRow,
    OutboxRow,
    WriteKind,
    WriteState,
)
from bot.team import is_human_moderator
from bot.watch.holds import item_holds, reports_by_others
from rules import Rulebook

CALLER_ACTED = "caller_acted"  # the event of an action that a caller of the HTTP API carried out
EDITED = "The item was edited after this audit."
NOT_WAITING = "The item no longer awaits a moderator."
REAUDITED = "The item was audited again."
UNHEARD = "commands"  # the community's problem while Reddit refuses to show its modmail
SILENT = "The bot is in silent mode."
_LOG_BEHIND = "The bot has not caught up with the mod log, which might shut the gate."
# How long after the log was last read, and at least four polls, an audit may still be acted on.
_LOG_FRESH = timedelta(minutes=5)


def why_not_write(config: CommunitySettings, case: Case, decision: Decision) -> str | None:
    """What rules out both an action and a trace, as far as the store knows."""
    return _first(
        (config.mode == "silent", SILENT),
        (decision.hidden or bool(case.blind), "It is kept for moderators to decide unaided."),
        (not case.current, EDITED),
        (case.erased_at is not None, "The item's text was erased."),
        (case.verdict is not None, "A moderator decided it first."),
        (not case.waiting, NOT_WAITING),
        (not decision.current, REAUDITED),
    )


def why_not_write_on(item: Item | None, case: Case, account: str) -> str | None:
    """What rules out both an action and a trace, on the item as it is now."""
    if item is None or item.deleted:
        return "The item was deleted."
    return _first(
        (item.removed_by is not None, "The item had already been removed."),
        (item.content.digest != case.digest, EDITED),
        (not (item.held_by or reports_by_others(item, account)), NOT_WAITING),
        (item.reports_ignored and not item.held_by, "A moderator chose to ignore its reports."),
    )


def why_not_enforce(config: CommunitySettings, decision: Decision) -> str | None:
    """What makes a decision a matter for a trace from the start."""
    if decision.holds:
        return _held(Hold(decision.holds[0]))
    if decision.doubts:
        return f"It goes to a person because {DOUBT_WORDS[Doubt(decision.doubts[0])]}."
    return _first(
        (not decision.would_act, decision.gate_reason or "The gate is shut."),
        (config.mode != "enforce", f"The bot is in {config.mode} mode."),
    )


def why_not_act(turn: Turn, item: Item, account: str) -> str | None:
    """Everything but the caps that an action needs at the moment of writing."""
    holds = item_holds(item, turn.config, turn.community.moderators, account)
    return why_not_permitted(
        turn.settings,
        turn.community,
        turn.decision,
        turn.rulebook,
        holds,
        is_filtered=item.held_by is not None,
        now=turn.now,
    ) or _first(
        (_is_decided(turn, item, account), _held(Hold.ALREADY_DECIDED)),
        (_clears_teams_report(turn, item, account), "Approving would clear a moderator's report."),
        (_had_its_turn(turn, account), "The bot has acted on this item before."),
    )


def why_not_permitted(
    settings: Settings,
    community: Community,
    decision: Decision,
    rulebook: Rulebook,
    holds: Iterable[Hold],
    *,
    is_filtered: bool,
    now: datetime,
) -> str | None:
    """What the gate and the team's settings forbid now, whoever would carry out the action."""
    config = settings.of(community.name)
    permit = gate_of(community, settings).permit(decision.cell)
    is_current = community.counts(decision.epoch, decision.cell)
    forbidden = Permissions.of(settings, community.name, rulebook).against(
        decision.proposed, decision.citation, decision.auditor, decision.has_link, is_filtered
    )
    return why_not_enforce(config, decision) or _first(
        (community.paused_by is not None, "The bot is paused."),
        (UNHEARD in community.problems, "The bot cannot read modmail, so it might miss a pause."),
        (_is_log_behind(settings, community, now), _LOG_BEHIND),
        (not is_current, "The rules, the model or the gate changed after this audit."),
        (not permit.open, permit.reason),
        *((True, _forbidden(reason)) for reason in forbidden),
        *((True, _held(hold)) for hold in holds),
    )


def cap_reached(session: Session, config: CommunitySettings, now: datetime) -> str | None:
    """The caps count the last 60 minutes and 24 hours, and writes that are still unconfirmed."""
    for cap, span, words in (
        (config.max_actions_per_day, timedelta(days=1), "a day"),
        (config.max_actions_per_hour, timedelta(hours=1), "an hour"),
    ):
        made = select(func.count()).where(
            OutboxRow.community == config.name,
            OutboxRow.kind == WriteKind.ACTION,
            col(OutboxRow.sent_at) > now - span,
            col(OutboxRow.state).not_in((WriteState.QUEUED, WriteState.DROPPED)),
        )
        by_callers = select(func.count()).where(
            Event.community == config.name, Event.kind == CALLER_ACTED, Event.at > now - span
        )
        if session.exec(made).one() + session.exec(by_callers).one() >= cap:
            return f"The bot has reached its limit of {cap} automatic actions {words}."
    return None


def is_approved_as_it_reads(item: Item, bots: Iterable[str]) -> bool:
    """Whether a moderator approved the present text. A tie in time counts as yes."""
    if not is_human_moderator(item.approved_by or "", tuple(bots)):
        return False
    return item.approved_at is None or _follows_edit(item.approved_at, item.edited_at)


def is_ruling_on(case: Case, entry: LogRow) -> bool:
    """Whether a logged verdict is a moderator's, on this version of the text."""
    return entry.human and _follows_edit(entry.at, case.edited_at)


def _follows_edit(at: datetime, edited_at: datetime | None) -> bool:
    return edited_at is None or at >= edited_at.replace(microsecond=0)


def _is_log_behind(settings: Settings, community: Community, now: datetime) -> bool:
    """A store that was restored from a backup looks like this until a bot has read the log."""
    is_watched = settings.reddit and any(each.name == community.name for each in settings.community)
    if not is_watched or community.log_checked_at is None:
        return False
    polls = timedelta(seconds=4 * settings.watch.poll_seconds)
    return now - community.log_checked_at > max(_LOG_FRESH, polls)


def _is_decided(turn: Turn, item: Item, account: str) -> bool:
    # A filter that holds an approved item again wipes the approval from it, but not from the log.
    return is_approved_as_it_reads(item, (account, *turn.config.other_bots)) or any(
        is_ruling_on(turn.case, entry) for entry in verdicts_on(turn.session, item.id)
    )


def _clears_teams_report(turn: Turn, item: Item, account: str) -> bool:
    bots = (account, *turn.config.other_bots)
    return turn.decision.proposed is Action.APPROVE and any(
        is_human_moderator(name, bots) for _, name in item.mod_reports
    )


def _had_its_turn(turn: Turn, account: str) -> bool:
    """One action for each text, and none on an item where one was taken back, or may have been."""
    if has_lost_verdict(turn.session, turn.item_id, account):
        return True
    for row in rows_on(turn.session, turn.item_id):
        if row.kind in (*UNDOINGS, WriteKind.RESTORE):
            return True
        if row.kind is WriteKind.ACTION and row.sent_at and row.id != turn.row.id:
            unsettled = row.state is WriteState.SENDING
            if unsettled or row.case_id == turn.case.id or turn.at(row).decision.reversed_at:
                return True
    return False


def _forbidden(reason: Unpermitted | Hold) -> str:
    if isinstance(reason, Hold):
        return _held(reason)
    return f"{UNPERMITTED_WORDS[reason].capitalize()}."


def _held(hold: Hold) -> str:
    return f"It goes to a person because {HOLD_WORDS[hold]}."


def _first(*checks: tuple[bool, str]) -> str | None:
    return next((reason for applies, reason in checks if applies), None)
