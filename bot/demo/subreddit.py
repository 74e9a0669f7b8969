"""The practice subreddit: its rules, its users, its AutoModerator and its moderators' habits."""

import random
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.demo import texts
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
_TRIES_FOR_A_NEW_TEXT = 50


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
    Sort(texts.ADVERTS, 49, SELLING.title, True, SELLING),
    Sort(texts.INSULTS, 3, KINDNESS.title, True, KINDNESS),
    Sort(texts.ONE_LINERS, 12, EFFORT.title, None, EFFORT),
    Sort(texts.BARE_QUESTIONS, 6, EFFORT.title, None, EFFORT, is_post=True),
    Sort(texts.ADVICE, 6, "This is misinformation", False),
    Sort(texts.BARGAINS, 9, "Spam", False),
    # The team removes these, and no rule says so.
    Sort(texts.PET_SCARES, 6, "Needs a vet", True, is_post=True),
)
ITEMS_A_DAY = sum(sort.a_week for sort in SORTS) // 7


class Subreddit:
    """Plays everyone but the bot. The same seed gives the same items and verdicts."""

    def __init__(self, site: PracticeReddit, seed: int) -> None:
        self._site = site
        self._random = random.Random(seed)
        self._deck: list[Sort] = []
        self._written: set[tuple[str, ...]] = set()
        self._sorts: dict[str, Sort] = {}
        site.add_community(
            NAME,
            rules=RULES,
            removal_reasons={rule.title: rule.description for rule in RULES},
            moderators=dict.fromkeys(_STRICTNESS, ("all",)),
        )
        self._threads: list[str] = []

    def make_history(self, days: int) -> None:
        """Items that were decided in the days up to now."""
        start = self._site.clock() - timedelta(days=days)
        gap = timedelta(days=1) / ITEMS_A_DAY
        self._threads = [
            self._site.post(NAME, title, author=self._author(), created=start)
            for title in texts.THREADS
        ]
        for place in range(days * ITEMS_A_DAY):
            self._decide(self.arrive(start + gap * place), start + gap * (place + 0.5))
        self._deck.clear()  # so that each week from now has the whole mix

    def arrive(self, at: datetime | None = None) -> str:
        """Someone writes an item, and it is reported or filtered."""
        if not self._deck:
            week = [sort for sort in SORTS for _ in range(sort.a_week)]
            self._deck = self._random.sample(week, len(week))
        sort, site = self._deck.pop(), self._site
        first, *rest = self._compose(sort.parts)
        text = " ".join([first, *rest])
        if sort.is_post:
            item = site.post(NAME, first, " ".join(rest), author=self._author(), created=at)
        else:
            thread = self._random.choice(self._threads)
            item = site.comment(thread, text, author=self._author(), created=at)
        if _AUTOMOD_WORDS.search(text):
            site.automod_filter(item, _AUTOMOD_REASON, at=at)
        else:
            site.report(item, sort.report)
        self._sorts[item] = sort
        return item

    def moderate(self, *, leaving: int = 0) -> list[str]:
        """Moderators decide all but the newest items in the queue. They pay traces no heed."""
        due = [thing.name for thing in reversed(self._site.queue(NAME)[leaving:])]
        decided = [item for item in due if item in self._sorts]
        for item in decided:
            self._decide(item)
        return decided

    def _decide(self, item: str, at: datetime | None = None) -> None:
        sort = self._sorts[item]
        moderator = self._random.choice(list(_STRICTNESS))
        is_strict = self._random.random() < _STRICTNESS[moderator]
        if is_strict if sort.removed is None else sort.removed:
            reason = sort.reason.title if sort.reason else None
            self._site.remove(item, by=moderator, reason=reason, at=at)
        else:
            self._site.approve(item, by=moderator, at=at)

    def _compose(self, parts: texts.Parts) -> tuple[str, ...]:
        """A text repeats only when a long run has used up the combinations."""
        for _ in range(_TRIES_FOR_A_NEW_TEXT):
            blanks = {blank: self._random.choice(words) for blank, words in texts.BLANKS.items()}
            text = tuple(self._random.choice(group).format_map(blanks) for group in parts)
            if text not in self._written:
                break
        self._written.add(text)
        return text

    def _author(self) -> str:
        choose = self._random.choice
        return f"fake_{choose(texts.ADJECTIVES)}_{choose(texts.NOUNS)}"
