"""Carrying out one moderator's command."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, select

from bot.act import mail
from bot.act.undo import Undoable, find_undoable
from bot.control import answers, pausing
from bot.control.commands import Command
from bot.control.undoing import ask_to_undo, result_of, why_nothing_to_undo
from bot.reddit.values import Message
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import lock_community
from bot.store.references import code_of, find_case, link_of
from bot.store.tables import Community, Event, Told, UndoRequest
from bot.views.payoff import payoff_of
from bot.views.status import status_of
from bot.views.trace import trace_of

# Through the bot, a moderator can do no more than by hand.
_NEED_POSTS_PERMISSION = ("resume", "undo", "confirm", "publish")
_MOST_REFERENCES = 20
_TIME_TO_CONFIRM = timedelta(hours=1)
_SLOW_UNDO = timedelta(minutes=10)


@dataclass(frozen=True)
class Order:
    """`session` writes. Whatever is shown comes from `seen`, which hides blind proposals."""

    settings: Settings
    session: Session
    seen: Session
    community: str
    message: Message
    now: datetime

    def obey(self, command: Command, permissions: frozenset[str]) -> None:
        if answer := self._answer(command, permissions):
            mail.post(self.session, self.community, f"answer:{self.message.id}", answer, self.now)

    def _answer(self, command: Command, permissions: frozenset[str]) -> str:
        if command.verb in _NEED_POSTS_PERMISSION and not permissions & {"all", "posts"}:
            return answers.NEEDS_PERMISSION
        if len(command.references) > _MOST_REFERENCES:
            return answers.too_many(_MOST_REFERENCES)
        match command:
            case Command("pause"):
                is_news = pausing.pause(self.session, self.community, by=self._by, now=self._at)
                return answers.PAUSED if is_news else answers.STILL_PAUSED
            case Command("resume"):
                return self._resume()
            case Command("status"):
                community = self.seen.get_one(Community, self.community)
                asked = self.seen, self.settings, community, self.now
                return answers.status(status_of(*asked), payoff_of(*asked))
            case Command("confirm" | "publish"):
                return self._confirm(publish=command.verb == "publish")
            case Command("undo", span=timedelta() as span):
                found = find_undoable(self.seen, self.community, since=self._at - span)
                return self._ask(found) if found else answers.NONE_IN_RANGE
            case Command("undo" | "explain", references=()):
                return answers.lacks_subject(command.verb)
            case Command("undo"):
                return self._undo(command.references)
            case Command("explain"):
                return "\n\n".join(map(self._explain, command.references))
        return answers.HELP

    @property
    def _by(self) -> str:
        return self.message.author

    @property
    def _at(self) -> datetime:
        return self.message.at

    def _resume(self) -> str:
        """A reply that waited while the bot was down must not lift a later pause."""
        later = select(Event.id).where(
            Event.community == self.community, Event.kind == "paused", Event.at > self._at
        )
        is_paused = lock_community(self.session, self.community).paused_by is not None
        if is_paused and self.session.exec(later).first():
            return answers.PAUSED_SINCE
        if pausing.resume(self.session, self.community, by=self._by, now=self._at):
            return answers.resumed(self.settings.of(self.community).mode)
        return answers.NOT_PAUSED

    def _explain(self, reference: str) -> str:
        case = find_case(self.seen, reference, self.community)
        if case is None:
            return answers.UNKNOWN
        return answers.explanation(trace_of(self.seen, case), self.settings.console.public_url)

    def _undo(self, references: Sequence[str]) -> str:
        actions: dict[int, Undoable] = {}
        remarks = []
        for reference in references:
            case = find_case(self.seen, reference, self.community)
            if case is None:
                remarks.append(answers.UNKNOWN)
            elif found := find_undoable(self.seen, self.community, case_id=case.id):
                actions |= {action.id: action for action in found}
            else:
                name = answers.linked(code_of(case.id), link_of(case))
                remarks.append(
                    f"Nothing to undo for {name}. {why_nothing_to_undo(self.seen, case)}"
                )
        if any(action.publishes for action in actions.values()):
            remarks.append(self._ask(list(actions.values())))
        elif actions:
            self._queue(list(actions.values()), publish=False)
        return "\n\n".join(dict.fromkeys(remarks))

    def _ask(self, actions: Sequence[Undoable]) -> str:
        """A moderator has one open question at most, so a confirmation is never in doubt."""
        if earlier := self._open_question():
            self.session.delete(earlier)
        self._keep(actions, confirmed=False)
        return answers.question(actions)

    def _confirm(self, *, publish: bool) -> str:
        asked = self._open_question()
        # A reply written before the question was sent cannot be an answer to it.
        sent_at = asked and mail.sent_at(self.session, self.community, f"answer:{asked.message_id}")
        if not (asked and sent_at and sent_at <= self._at <= sent_at + _TIME_TO_CONFIRM):
            return answers.NOTHING_ASKED
        wanted = set(asked.actions)
        standing = find_undoable(self.seen, self.community, since=asked.since)
        standing = [action for action in standing if action.id in wanted]
        chosen = [action for action in standing if publish or not action.publishes]
        if standing and not chosen:
            return answers.ONLY_HIDDEN
        self.session.delete(asked)
        if not chosen:
            return answers.NONE_LEFT
        self._queue(chosen, publish=publish)
        return ""

    def _open_question(self) -> UndoRequest | None:
        own = select(UndoRequest).where(UndoRequest.community == self.community)
        own = own.where(UndoRequest.by == self._by, ~col(UndoRequest.confirmed))
        return self.session.exec(own).first()

    def _queue(self, actions: Sequence[Undoable], *, publish: bool) -> None:
        """The one answer to this is its result."""
        ask_to_undo(
            self.session, self.settings, actions, by=self._by, now=self.now, publish=publish
        )
        self._keep(actions, confirmed=True)

    def _keep(self, actions: Sequence[Undoable], *, confirmed: bool) -> None:
        self.session.add(
            UndoRequest(
                message_id=self.message.id,
                community=self.community,
                by=self._by,
                at=self.now,
                since=min(action.at for action in actions),
                actions=[action.id for action in actions],
                confirmed=confirmed,
            )
        )


def tell_results(store: Store, now: datetime) -> None:
    """Answer each undo once its result is known, and once before if that is slow. Costs 0."""
    with store.read() as session:
        requests = session.exec(select(UndoRequest).where(col(UndoRequest.confirmed))).all()
        known = [(each, [result_of(session, id_) for id_ in each.actions]) for each in requests]
    for request, results in known:
        is_final = all(result.is_final for result in results)
        if not is_final and now - request.at < _SLOW_UNDO:
            continue
        with store.write() as session:
            key = f"{'result' if is_final else 'slow'}:{request.message_id}"
            mail.post(session, request.community, key, answers.results(results), now)
            if is_final:
                _mark_as_told(session, request.community, {result.code for result in results})
                session.exec(
                    delete(UndoRequest).where(col(UndoRequest.message_id) == request.message_id)
                )


def _mark_as_told(session: Session, community: str, codes: set[str]) -> None:
    """Spare the team a second message about the same leftovers."""
    told = session.get(Told, (community, "undo")) or Told(community=community, topic="undo", mark=0)
    leftovers = select(Event).where(
        Event.community == community,
        col(Event.kind).in_(("needs_review", "undo_failed")),
        Event.id > told.mark,
    )
    events = session.exec(leftovers).all()
    if events and all(event.subject in codes for event in events):
        told.mark = max(event.id for event in events)
        session.add(told)
