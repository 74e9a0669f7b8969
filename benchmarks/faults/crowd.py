"""The authors and moderators of the practice subreddit. The text is model-written."""

import heapq
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from random import Random

from benchmarks.faults.clock import SharedClock
from benchmarks.faults.plan import Plan
from bot.demo import texts
from bot.demo.writer import Writer
from bot.items import Action
from bot.sandbox import BOT, PracticeReddit
from bot.sandbox.records import Served
from tests.support.world import NAME, RULES, SECONDS_TO_DECIDE

# Enough to keep up with an item every two seconds, and still decide at a human pace.
MODERATORS = tuple(f"mod_{number:02}" for number in range(60))
_KEYWORDS = {"insult": "You are an idiot", "order": "Buy now"}  # the scripted model's
_FOOTBALL = (
    (
        "Who saw the football on {day}?",
        "My {person} is football mad.",
        "Football starts in {month}.",
    ),
)
_ITEMS_A_THREAD = 20
_SECONDS_PER_ITEM = 2
_FLOOD_EVERY = 1500  # items; a flood makes the queue several pages deep
_FLOOD = 250


@dataclass(frozen=True)
class Topic:
    """`action` is what both the team and the scripted model make of it."""

    share: int
    action: Action
    is_clear: bool
    rule: str | None
    parts: texts.Parts


INSULT = Topic(38, Action.REMOVE, True, "Be civil", texts.INSULTS)
ADVERT = Topic(22, Action.REMOVE, True, "No advertising", texts.ADVERTS)
ADVICE = Topic(37, Action.APPROVE, True, None, texts.ADVICE)
OFF_TOPIC = Topic(3, Action.REMOVE, False, "Stay on topic", _FOOTBALL)
TOPICS = (INSULT, ADVERT, ADVICE, OFF_TOPIC)


@dataclass
class Submission:
    topics: list[Topic]  # one for each version of the text
    is_held: bool  # by a moderator, or with a report that needs a person


class Crowd:
    """Acts between any two of the bot's requests, and on purpose around its writes."""

    def __init__(self, site: PracticeReddit, clock: SharedClock, plan: Plan) -> None:
        seed, items = plan.seed, plan.items
        self._site, self._clock, self._dice = site, clock, Random(seed)
        self._items, self._race_share = items, plan.race_share
        self._filtered_share = plan.filtered_share
        self._review_seconds = plan.review_seconds
        self._reversal_gap = plan.gate.reversal_limit[1] + 2
        self._agenda: list[tuple[float, int, Callable[[], object]]] = []
        self._order = count()
        self._since_reversal = Counter[Topic | None]()
        self._owed_reversals = 0
        self.submissions: dict[str, Submission] = {}
        self.items, self.races = Counter[str](), Counter[str]()
        site.add_community(
            NAME,
            rules=RULES,
            removal_reasons={rule.title: f"Removed: {rule.description}" for rule in RULES},
            moderators=dict.fromkeys(MODERATORS, ("all",)),
        )
        self._threads = [site.post(NAME, "How is yours?") for _ in range(0, items, _ITEMS_A_THREAD)]
        self._writer = Writer()
        self._last_decided = dict.fromkeys(MODERATORS, -math.inf)
        at = 60.0
        for number in range(items):
            if number % _FLOOD_EVERY < _FLOOD_EVERY - _FLOOD:
                at += self._dice.expovariate(1 / _SECONDS_PER_ITEM)
            # An item's own dice make its story the same however the processes interleave.
            dice = Random(f"{seed}:{number}")
            (topic,) = dice.choices(TOPICS, [each.share for each in TOPICS])
            self._after(at, partial(self._submit, number, topic, self._write(topic, dice), dice))

    @property
    def is_done(self) -> bool:
        return not self._agenda

    def catch_up(self) -> None:
        while self._agenda and self._agenda[0][0] <= self._clock.seconds():
            heapq.heappop(self._agenda)[2]()

    def before_write(self, request: Served) -> None:
        """The bot has read the item again, and its write is about to take effect."""
        item = request.params.get("id", "")
        if item not in self.submissions:
            return
        if "report" in request.path:
            if self._dice.random() < self._race_share:
                self._race(item, "just before a report", may_reverse=False)
        elif self._dice.random() < (self._race_share if self._is_waiting(item) else 0.3):
            self._race(item, "just before a verdict", may_reverse=True)

    def after_write(self, request: Served) -> None:
        item = request.params.get("id", "")
        if item not in self.submissions or "report" in request.path:
            return
        if self._site.item(item).decided_by != BOT:
            return
        self._since_reversal.update((None, self.submissions[item].topics[-1]))
        if self._owed_reversals and self.submissions[item].topics[-1] is INSULT:
            self._owed_reversals -= 1
            self._decide(item, Action.APPROVE)
            self.races["on top of a verdict, reversing it"] += 1
        elif self._dice.random() < self._race_share / 2:
            race = partial(self._race, item, "on top of a verdict", may_reverse=True)
            self._after(self._dice.choice((0, self._dice.uniform(0, 120))), race)
            self.catch_up()

    def _after(self, seconds: float, deed: Callable[[], object]) -> None:
        heapq.heappush(self._agenda, (self._clock.seconds() + seconds, next(self._order), deed))

    def _write(self, topic: Topic, dice: Random) -> str:
        # On dice of their own, since the number of tries depends on what was written before.
        return self._writer.write(topic.parts + texts.ASIDES, Random(dice.random()), **_KEYWORDS)

    def _submit(self, number: int, topic: Topic, text: str, dice: Random) -> None:
        site = self._site
        by_moderator, at_risk = dice.random() < 0.01, dice.random() < 0.02
        author = dice.choice(MODERATORS) if by_moderator else f"user_{dice.randrange(self._items)}"
        if dice.random() < 0.1:
            item = site.post(NAME, "From my garden", text, author=author)
        else:
            item = site.comment(self._threads[number // _ITEMS_A_THREAD], text, author=author)
        self.submissions[item] = Submission([topic], by_moderator or at_risk)
        if at_risk:
            site.report(item, "Someone is considering suicide or serious self-harm")
        # Notes go only on filtered items, and mostly on those that the bot cannot act on.
        elif dice.random() < (self._filtered_share if topic.is_clear else 0.6):
            dice.choice((site.automod_filter, site.spam_filter))(item)
            self.items["filtered"] += 1
        else:
            site.report(item, "Breaks the rules")
        fate = dice.random()
        if fate < 0.04 and not at_risk:
            self._after(dice.uniform(0, 400), partial(self._edit, item, dice))
        elif fate > 0.99:
            self._after(dice.uniform(0, 200), partial(site.delete, item))
            self.items["deleted"] += 1
        # What nobody ever decides shows whether the bot got to it.
        if dice.random() > 0.03 and number < 0.97 * self._items:
            self._review_later(item, dice)
        if number == self._items // 2:
            self._owed_reversals = 2  # shuts a cohort, which then has to earn its way back

    def _edit(self, item: str, dice: Random) -> None:
        if self._site.item(item).state in ("removed", "spam"):
            return
        topics = self.submissions[item].topics
        topics.append(INSULT if topics[-1] is ADVICE else ADVICE)
        self._site.edit(item, self._write(topics[-1], dice))
        self._site.report(item, "Edited")
        self.items["edited"] += 1
        self._review_later(item, dice)

    def _review_later(self, item: str, dice: Random) -> None:
        longest = self._review_seconds
        delay = dice.uniform(0, 90) if dice.random() < 0.15 else dice.uniform(longest / 4, longest)
        self._after(delay, partial(self._review, item))

    def _review(self, item: str) -> None:
        """Moderators never tidy up after the bot: what only its report requeued is left."""
        if not self._is_waiting(item):
            return
        if self._clock.seconds() - min(self._last_decided.values()) < SECONDS_TO_DECIDE:
            self._after(SECONDS_TO_DECIDE, partial(self._review, item))  # all of them are busy
        else:
            self._decide(item, self.submissions[item].topics[-1].action)

    def _is_waiting(self, item: str) -> bool:
        thing = self._site.item(item)
        return thing.state == "filtered" or bool(thing.user_reports)

    def _race(self, item: str, when: str, *, may_reverse: bool) -> None:
        """Opposite decisions are spaced out, or the gate would hardly ever be open."""
        topic, since = self.submissions[item].topics[-1], self._since_reversal
        is_repair = when == "just before a verdict" and not self._is_waiting(item)
        reverses = may_reverse and min(since[None], since[topic]) > self._reversal_gap
        if reverses and not is_repair:
            since[None] = since[topic] = 0
        action = topic.action.opposite if reverses else topic.action
        self._decide(item, action, spam=self._dice.random() < 0.5)
        when = "just before a repair" if is_repair else when
        self.races[f"{when}, reversing it" if reverses and not is_repair else when] += 1

    def _decide(self, item: str, action: Action, *, spam: bool = False) -> None:
        by = min(MODERATORS, key=self._last_decided.__getitem__)  # the longest idle
        self._last_decided[by] = self._clock.seconds()
        rule = self.submissions[item].topics[-1].rule
        if action is Action.APPROVE:
            self._site.approve(item, by=by)
        else:
            self._site.remove(item, by=by, spam=spam, reason=rule)
