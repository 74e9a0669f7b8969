"""The practice subreddit: its rules, its users, its AutoModerator and its moderators' habits."""

import random
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.demo import texts
from bot.demo.writer import Writer
from bot.sandbox import ListedRule, PracticeReddit

NAME = "practice_plants"
SELLING = ListedRule("No selling", "Do not sell or advertise anything, here or by message.")
KINDNESS = ListedRule("No insults", "Disagree with the advice. Do not call people names.")
EFFORT = ListedRule("No low-effort content", "Contributions should add something.")
RULES = (SELLING, KINDNESS, EFFORT)

# How often each moderator removes what only the vague rule covers.
_STRICTNESS = {"practice_mod_ash": 0.85, "practice_mod_birch": 0.5, "practice_mod_cedar": 0.15}
_AUTOMOD_WORDS = re.compile(r"\b(?:cheap|discount|sale)\b")
_AUTOMOD_REASON = "Shopping words"
_ITEMS_A_THREAD = 5


@dataclass(frozen=True)
class Sort:
    """One sort of item that reaches the queue."""

    parts: texts.Parts
    a_week: int
    report: str
    removed: bool | None  # None where it depends on the moderator
    reason: ListedRule | None = None
    is_post: bool = False


SORTS = (
    Sort(texts.ADVERTS, 98, SELLING.title, True, SELLING),
    Sort(texts.INSULTS, 4, KINDNESS.title, True, KINDNESS),
    Sort(texts.ONE_LINERS, 17, EFFORT.title, None, EFFORT),
    Sort(texts.BARE_QUESTIONS, 8, EFFORT.title, None, EFFORT, is_post=True),
    Sort(texts.ADVICE, 6, "This is misinformation", False),
    Sort(texts.BARGAINS, 8, "Spam", False),
    # The team removes these, and no rule says so.
    Sort(texts.PET_SCARES, 6, "Needs a vet", True, is_post=True),
)
FUNDRAISER = Sort(texts.FUNDRAISERS, 0, SELLING.title, False)
ITEMS_A_DAY = sum(sort.a_week for sort in SORTS) // 7


class Subreddit:
    """Plays everyone but the bot. The same seed gives the same items and verdicts."""

    def __init__(self, site: PracticeReddit, seed: int) -> None:
        self._site = site
        self._random = random.Random(seed)
        self._deck: list[Sort] = []
        self._writer = Writer()
        self._sorts: dict[str, Sort] = {}
        site.add_community(
            NAME,
            rules=RULES,
            removal_reasons={rule.title: rule.description for rule in RULES},
            moderators=dict.fromkeys(_STRICTNESS, ("all",)),
        )
        self._thread = ""

    def make_history(self, days: int) -> None:
        """Items that were decided in the days up to now."""
        start = self._site.clock() - timedelta(days=days)
        gap = timedelta(days=1) / ITEMS_A_DAY
        for place in range(days * ITEMS_A_DAY):
            self.decide(self.arrive(at=start + gap * place), start + gap * (place + 0.5))
        self._deck.clear()  # so that each week from now has the whole mix

    def arrive(self, sort: Sort | None = None, *, at: datetime | None = None) -> str:
        """Someone writes an item, and it is reported or filtered."""
        sort, site = sort or self._draw(), self._site
        if len(self._sorts) % _ITEMS_A_THREAD == 0:
            title = Writer().write(texts.THREADS, self._random)  # titles may repeat
            self._thread = site.post(NAME, title, author=self._author(), created=at)
        first, *rest = self._writer.pieces(sort.parts, self._random)
        text = " ".join([first, *rest])
        if sort.is_post:
            item = site.post(NAME, first, " ".join(rest), author=self._author(), created=at)
        else:
            item = site.comment(self._thread, text, author=self._author(), created=at)
        if _AUTOMOD_WORDS.search(text):
            site.automod_filter(item, _AUTOMOD_REASON, at=at)
        else:
            site.report(item, sort.report)
        self._sorts[item] = sort
        return item

    def waiting(self) -> list[str]:
        """Its items in the queue, oldest first."""
        queue = reversed(self._site.queue(NAME))
        return [thing.name for thing in queue if thing.name in self._sorts]

    def decide(self, item: str, at: datetime | None = None) -> None:
        """One of the moderators decides, and pays its trace no heed."""
        sort = self._sorts[item]
        moderator = self._random.choice(list(_STRICTNESS))
        is_strict = self._random.random() < _STRICTNESS[moderator]
        if is_strict if sort.removed is None else sort.removed:
            reason = sort.reason.title if sort.reason else None
            self._site.remove(item, by=moderator, reason=reason, at=at)
        else:
            self._site.approve(item, by=moderator, at=at)

    def _draw(self) -> Sort:
        if not self._deck:
            week = [sort for sort in SORTS for _ in range(sort.a_week)]
            self._deck = self._random.sample(week, len(week))
        return self._deck.pop()

    def _author(self) -> str:
        choose, number = self._random.choice, self._random.randrange(10, 100)
        return f"fake_{choose(texts.ADJECTIVES)}_{choose(texts.NOUNS)}{number}"
