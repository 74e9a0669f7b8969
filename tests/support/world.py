"""The real bot, a practice subreddit and a scripted model, on a clock that tests move."""

from datetime import UTC, datetime, timedelta
from itertools import count

from sqlmodel import col, select

from bot.gate import Gate
from bot.reddit.client import Reddit
from bot.sandbox import ListedRule
from bot.service.bot import Bot
from bot.settings import Settings
from bot.store.tables import Case, Community, Decision, Event, Source
from tests.support.wordings import Wordings

NAME = "gardening"
RULES = (
    ListedRule("Be civil", "Do not insult other people."),
    ListedRule("No advertising", "Do not sell or promote anything."),
    ListedRule("Stay on topic", "Keep it relevant."),
)
# The scripted model's words: see `keywords`.
FORBIDDEN = {"idiot": "C1", "buy now": "C2"}
BORDERLINE = {"football": "C3"}
# Opens after about twenty cases, and leaves almost nothing blind.
EASY_GATE = {
    "min_di": 0.5,
    "max_ai": 0.5,
    "max_dissent": 0.4,
    "max_probe_failure": 0.5,
    "min_live_blind": 5,
    "min_own_blind": 5,
    "blind_share_shut": 1e-9,
    "blind_share_open": 1e-9,
}
SECONDS_TO_DECIDE = 5  # quicker decisions are hasty, and no evidence
ROUND = 10  # items that wait together
_MOST_ROUNDS = 30
_COMMENTS_A_THREAD = 20  # one thread adds only so much evidence


def rounds_until_trusted(live_round):
    """`live_round` gives the bot's decisions on a new round of items. Returns how many it took.

    An opening may cover only some items, so it goes on until the bot would act on two whole rounds.
    """
    rounds = []
    while len(rounds) < 2 or not all(each.would_act for each in (*rounds[-2], *rounds[-1])):
        assert len(rounds) < _MOST_ROUNDS, {each.gate_reason for each in rounds[-1]}
        rounds.append(live_round())
    return sum(map(len, rounds))


class Clock:
    def __init__(self):
        self.now = datetime(2027, 1, 5, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **time):
        self.now += timedelta(**time)


class World:
    """Set things up on `site`, call `start`, then `step`. `start` again is a restart."""

    def __init__(self, clock, site, model, store, embedder):
        self.clock, self.site, self.model, self.store = clock, site, model, store
        self.embedder = embedder
        self.wordings = Wordings()
        self._serial = count(1)
        self._threads = {}
        self.earned_on = 0  # how many items `open_gate` took
        self.add_community(NAME)

    def add_community(self, name, **options):
        reasons = {rule.title: f"Removed: {rule.description}" for rule in RULES}
        self.site.add_community(name, **{"rules": RULES, "removal_reasons": reasons} | options)
        self._start_thread(name)

    def _start_thread(self, name):
        self._threads[name] = self.site.post(name, "What are you growing?", author="thread_starter")

    def start(self, *, communities=(NAME,), sections=None, **community):
        """`community` holds each one's settings; `sections` replaces whole sections."""
        self.settings = Settings(
            **{
                "reddit": self.site.settings(),
                "model": self.model.settings(concurrency=4),
                "store": {"url": self.store.url.render_as_string(hide_password=False)},
                "gate": EASY_GATE,
                "community": [{"name": name, **community} for name in communities],
            }
            | (sections or {})
        )
        reddit = Reddit(self.settings.reddit)
        self.bot = Bot(self.settings, self.store, reddit, self.embedder, self.clock)
        return self

    def step(self, **time):
        """Let time pass, a minute by default, and run the bot until it has nothing to do."""
        self.clock.advance(**time or {"minutes": 1})
        self.bot.step(self.clock())
        self.clock.advance(seconds=1)

    def comment(self, text, *, community=NAME, parent=None, **options):
        """By a new author, unless one is named."""
        if self.site.item(self._threads[community]).comment_count >= _COMMENTS_A_THREAD:
            self._start_thread(community)
        options.setdefault("author", f"gardener_{next(self._serial)}")
        return self.site.comment(parent or self._threads[community], text, **options)

    def reported(self, text, reason="Breaks the rules", **options):
        item = self.comment(text, **options)
        self.site.report(item, reason)
        return item

    def insult(self, **options):
        """A reported comment that the scripted model clearly removes, under "Be civil"."""
        return self.reported(self.wordings.insult(), **options)

    def advice(self, **options):
        """A reported comment that the scripted model clearly approves."""
        return self.reported(self.wordings.advice(), **options)

    def moderate(self, insults, advice=()):
        """A moderator removes the one and approves the other, at a human pace."""
        for item in insults:
            self.clock.advance(seconds=SECONDS_TO_DECIDE)
            self.site.remove(item, reason="Be civil")
        for item in advice:
            self.clock.advance(seconds=SECONDS_TO_DECIDE)
            self.site.approve(item)

    def live_round(self, size=ROUND, *, approvals=False, community=NAME):
        """Items that the bot sees waiting, and that a moderator then decides as it would."""
        insults = [self.insult(community=community) for _ in range(size)]
        advice = [self.advice(community=community) for _ in range(size if approvals else 0)]
        self.step()
        self.moderate(insults, advice)
        return insults + advice

    def open_gate(self, *, approvals=False, community=NAME, **options):
        """Earn an open gate in silent mode, then `start(**options)`. Leaves the queue empty."""
        kept = {key: value for key, value in options.items() if key != "mode"}
        self.start(**kept, mode="silent")

        def decided_round():
            items = self.live_round(approvals=approvals, community=community)
            return [self.decisions(item)[0] for item in items]

        self.earned_on = rounds_until_trusted(decided_round)
        self.step()
        assert self.events("gate_opened")
        return self.start(**options)

    def cases(self, item):
        with self.store.read() as session:
            query = select(Case).where(Case.item_id == item)
            return session.exec(query.order_by(col(Case.id))).all()

    def decisions(self, item, source=Source.BOT):
        """Oldest first, blind ones included."""
        with self.store.read(with_blind=True) as session:
            query = select(Decision).join(Case).where(Case.item_id == item)
            query = query.where(Decision.source == source)
            return session.exec(query.order_by(col(Decision.id))).all()

    def events(self, kind):
        with self.store.read() as session:
            query = select(Event).where(Event.kind == kind)
            return session.exec(query.order_by(col(Event.id))).all()

    def community(self, name=NAME):
        with self.store.read() as session:
            return session.get_one(Community, name)

    def standings(self, name=NAME):
        return Gate(self.settings.gate, self.community(name).gate).standings(self.clock())
