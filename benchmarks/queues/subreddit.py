"""A log acted out on the practice Reddit: its comments arrive, and its moderators decide them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from random import Random

from benchmarks.faults.clock import SharedClock
from benchmarks.queues.logs import DecidedComment
from bot.sandbox import BOT, ListedRule, PracticeReddit

NAME = "practice"
COMMENTS_A_DAY = 300
THREADS_A_DAY = 60
# In seconds. Polls are rare because they take most of a run's real time. A moderator waits for
# longer still, so the bot sees every comment queued, as it would at its usual pace.
POLL = 30 * 60
MODERATORS_WAIT = POLL + 60
_GAP = 24 * 60 * 60 / COMMENTS_A_DAY
_JITTER = 120  # under half the gap, so that decisions keep their order and a human pace


@dataclass(frozen=True)
class Outcome:
    comments: int
    traced: int
    removed: int
    misses: int  # removed by the bot, though the real moderators kept them
    first_day: int | None  # counted from 1


class Subreddit:
    def __init__(
        self,
        site: PracticeReddit,
        clock: SharedClock,
        comments: Sequence[DecidedComment],
        rules: Iterable[ListedRule],
        *,
        reverses_misses: bool,
    ) -> None:
        self._site, self._clock, self._comments = site, clock, comments
        self._reverses_misses = reverses_misses
        self._began = clock()
        self._chance = Random(0)
        self._threads: list[str] = []
        self._names: list[str] = []  # of the comments so far, in their order
        team = {comment.moderator: ("all",) for comment in comments}
        site.add_community(NAME, rules=rules, moderators=team)

    def play(self, poll: Callable[[], None]) -> Outcome:
        """`poll` is the bot's turn."""
        events: list[tuple[float, Callable[[], None]]] = []
        for number in range(len(self._comments)):
            arrives = 1 + number * _GAP + self._chance.uniform(0, _JITTER)
            decided = arrives + MODERATORS_WAIT + self._chance.uniform(0, _JITTER)
            events += [(arrives, partial(self._arrive, number))]
            events += [(decided, partial(self._decide, number))]
        last = int(max(at for at, _ in events))
        events += [(at, poll) for at in range(0, last + POLL + 1, POLL)]
        for at, happen in sorted(events, key=lambda event: event[0]):
            self._clock.advance(max(0, at - self._clock.seconds()))
            happen()
        return self._outcome()

    def _arrive(self, number: int) -> None:
        site, comment = self._site, self._comments[number]
        if number % COMMENTS_A_DAY == 0:
            self._threads = [
                site.post(NAME, f"Thread {number + each}", author=f"poster{number + each}")
                for each in range(THREADS_A_DAY)
            ]
        thread = self._chance.choice(self._threads)
        self._names.append(name := site.comment(thread, comment.text, author=f"user{number}"))
        if comment.filter_reason is None:
            site.report(name, "This breaks a rule")
        else:
            site.automod_filter(name, comment.filter_reason)

    def _decide(self, number: int) -> None:
        site, comment, name = self._site, self._comments[number], self._names[number]
        bot_has_acted = site.item(name).decided_by == BOT
        if comment.removed and not bot_has_acted:
            site.remove(name, by=comment.moderator, reason=comment.removal_reason)
        elif not comment.removed and (self._reverses_misses or not bot_has_acted):
            site.approve(name, by=comment.moderator)

    def _outcome(self) -> Outcome:
        comments = dict(zip(self._names, self._comments, strict=True))
        removed_at = {
            entry.target.name: entry.at
            for entry in reversed(self._site.log(NAME))
            if entry.moderator == BOT and entry.action == "removecomment" and entry.target
        }
        first = min(removed_at.values(), default=None)
        return Outcome(
            comments=len(comments),
            traced=len({write.target for write in self._site.writes("report")}),
            removed=len(removed_at),
            misses=sum(not comments[name].removed for name in removed_at),
            first_day=(first - self._began) // timedelta(days=1) + 1 if first else None,
        )
