"""The actor alone, between a store seeded with decisions and the practice Reddit."""

from contextlib import contextmanager
from datetime import timedelta
from functools import cache

from sqlmodel import col, select

from bot.act.actor import Actor
from bot.errors import RedditUnavailableError
from bot.gate import Gate
from bot.items import Action
from bot.judgement import NO_RULE, Cell
from bot.reddit.client import Reddit
from bot.sandbox import BOT, PracticeReddit
from bot.settings import CommunitySettings, GateSettings, Settings
from bot.store.communities import ensure_community
from bot.store.rulebooks import save_rules
from bot.store.tables import (
    Case,
    Community,
    Decision,
    Event,
    LogRow,
    OutboxRow,
    Outcome,
    Source,
)
from bot.team import is_human_moderator
from rules import Source as RulesSource
from tests.support.reddit import NOW, Stopwatch

RULES = '{"rules": [{"short_name": "Be civil"}, {"short_name": "No spam"}]}'
CIVIL = "Please keep it kind."


@cache
def open_gate():
    gate = Gate(GateSettings())
    for _ in range(50):
        gate.record_probe(failed=False, at=NOW)
    keys = [Cell(Action.REMOVE, "C1"), Cell(Action.APPROVE, NO_RULE)]
    for key in keys * 300:
        gate.record_audit(key, defensible=True, ambiguous=False, clear=True, at=NOW)
        gate.record_verdict(key, dissent=False, proposed_at=NOW, at=NOW)
    assert all(gate.permit(key).open for key in keys)
    return gate.dump()


@contextmanager
def open_desk(store, names=("books",), **options):
    desk = Desk(store, names, options)
    with desk.site:
        desk.restart()
        yield desk


class Desk:
    def __init__(self, store, names, options):
        self.now, self.store, self.names, self.options = NOW, store, names, options
        self.stopwatch = Stopwatch()
        self.site = PracticeReddit(lambda: self.now)
        self.posts = {}
        with store.write() as session:
            for name in names:
                self.site.add_community(name, removal_reasons={"Rule 1: Be civil": CIVIL})
                self.posts[name] = self.site.post(name, "A thread")
                community = ensure_community(session, name, NOW)
                community.gate, community.moderators = open_gate(), ["practice_mod", BOT]
                save_rules(session, name, [RulesSource("list", "rules", RULES)], NOW)

    def restart(self, stop=None, **options):
        """A new process, perhaps with other settings."""
        self.options |= options
        self.settings = Settings(
            reddit=self.site.settings().model_copy(update={"timeout": 5}),
            community=tuple(CommunitySettings(name=name, **self.options) for name in self.names),
        )
        watch = self.stopwatch
        self.reddit = Reddit(self.settings.reddit, clock=watch, sleep=watch.sleep)
        self.actor = Actor(self.settings, self.store, self.reddit, stop, monotonic=watch)

    def reported(self, community="books", *, filtered=False, author="writer", **decision):
        """A comment in the queue with a clear, pending decision. Returns its id."""
        name = self.site.comment(self.posts[community], "You utter walnut", author=author)
        if filtered:
            self.site.automod_filter(name)
        else:
            self.site.report(name, "Rude")
        self.audit(name, **decision)
        return name

    def audit(self, *names, proposed=Action.REMOVE, **fields):
        """As the pipeline would: a new case for new text, and a decision that replaces the last."""
        rule = "C1" if proposed is Action.REMOVE else NO_RULE
        items = self.reddit.items(names)
        with self.store.write() as session:
            for item in map(items.get, names):
                case = _latest(session, Case, Case.item_id == item.id)
                if case and case.digest != item.content.digest:
                    case.current = case.waiting = False
                    case = None
                case = case or Case(
                    community=item.community,
                    item_id=item.id,
                    kind=item.content.kind,
                    post_id=item.post_id,
                    digest=item.content.digest,
                    edited_at=item.edited_at,
                    arrived_at=self.now,
                    blind=False,
                )
                case.waiting = True
                session.add(case)
                session.flush()
                if earlier := _latest(session, Decision, Decision.case_id == case.id):
                    earlier.current = False
                session.add(decision_on(case, proposed, rule, **fields))

    def poll(self):
        """As the watcher would: copy the log, and note what has left the queue."""
        with self.store.write() as session:
            seen = set(session.exec(select(LogRow.entry_id)))
            for name in self.names:
                session.add_all(
                    LogRow(
                        entry_id=entry.id,
                        community=name,
                        item_id=entry.target.name,
                        at=entry.at,
                        moderator=entry.moderator,
                        kind=entry.action,
                        human=is_human_moderator(entry.moderator, [BOT]),
                    )
                    for entry in self.site.log(name)
                    if entry.id not in seen
                    and entry.action.startswith(("remove", "spam", "approve", "addremovalreason"))
                )
            queued = {thing.name for name in self.names for thing in self.site.queue(name)}
            for case in session.exec(select(Case).where(col(Case.waiting))):
                case.waiting = case.item_id in queued

    def act(self):
        """Plan and send, on a store that has not seen the latest from Reddit."""
        self.actor.plan(self.now)
        return self.actor.send(self.now)

    def settle(self, steps=4, seconds=45):
        for _ in range(steps):
            self.now += timedelta(seconds=seconds)
            self.poll()
            try:
                self.act()
            except RedditUnavailableError:
                continue

    def change(self, **fields):
        with self.store.write() as session:
            session.get_one(Community, "books").sqlmodel_update(fields)

    def all(self, table):
        with self.store.read() as session:
            return session.exec(select(table).order_by(*table.__table__.primary_key)).all()

    def decision(self, name):
        with self.store.read() as session:
            case = _latest(session, Case, Case.item_id == name)
            return _latest(session, Decision, Decision.case_id == case.id)

    def events(self):
        return [event.kind for event in self.all(Event)]

    def written(self):
        """The kinds of the bot's writes, but for mail to the moderators."""
        writes = self.site.writes()
        return [w.kind for w in writes if w.public or not w.kind.startswith("modmail")]

    def mail(self, community="books"):
        """The bot's messages to the moderators, after the first day's."""
        (thread,) = [each for each in self.site.modmail(community) if each.participant is None]
        return [message.body for message in thread.messages[1:]]

    def unfinished(self):
        return [row for row in self.all(OutboxRow) if row.state in ("queued", "sending")]


def decision_on(case, proposed=Action.REMOVE, rule="C1", **fields):
    defaults = {
        "source": Source.BOT,
        "rulebook_version": 1,
        "auditor": "a-model",
        "proposed_by": "model",
        "p_remove": 0.9,
        "settled": True,
        "precedents": [],
        "citation": rule,
        "precedent_weight": "high",
        "inverse": False,
        "level": 1,
        "clear": True,
        "doubts": [],
        "holds": [],
        "epoch": 0,
        "would_act": True,
        "gate_reason": "The record has earned it.",
        "outcome": Outcome.PENDING,
    }
    return Decision(
        case_id=case.id,
        community=case.community,
        at=case.arrived_at,
        arrived_at=case.arrived_at,
        proposed=proposed,
        proposed_rule=rule,
        **defaults | fields,
    )


def _latest(session, table, condition):
    return session.exec(select(table).where(condition).order_by(col(table.id).desc())).first()
