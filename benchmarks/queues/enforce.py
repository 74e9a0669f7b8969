"""What the real bot removes, through PRAW, when a log is acted out in `enforce`."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.clock import SharedClock, Waiting
from benchmarks.inputs import rules_of
from benchmarks.queues.logs import DecidedComment, human_decisions, recorded_model
from benchmarks.queues.report import Part, Result, share
from benchmarks.queues.subreddit import (
    COMMENTS_A_DAY,
    MODERATORS_WAIT,
    NAME,
    POLL,
    THREADS_A_DAY,
    Outcome,
    Subreddit,
)
from bot.logs import configure_logging
from bot.precedents.embedding import Embedder
from bot.reddit.client import Reddit
from bot.sandbox import ListedRule, PracticeReddit
from bot.service.bot import Bot
from bot.service.duties import Duties
from bot.service.lease import lease_on
from bot.settings import ModelSettings, Settings
from bot.store import Store
from bot.store.communities import ensure_community

_LIMIT = 0.10
_DRAWS = (1, 2, 3)  # of the blind sample, on which a log this short turns
_MUST_ACT_ON = "nba"
_METHOD = (
    "Removals are the bot's own entries in the practice Reddit's log, after blind sampling, "
    "holds and caps. A miss is one that the real moderators kept. The audits are "
    "model-labelled. The log has no times, authors or threads, so these are made up, and favour "
    f"the bot: {COMMENTS_A_DAY} comments a day on a simulated clock, each by its own author, over "
    f"{THREADS_A_DAY} threads a day, with no sweeps. What AutoModerator took down first arrives "
    f"through its filter, and the rest by a report. The bot polls every {POLL // 60} minutes. "
    f"After about {MODERATORS_WAIT // 60 + 1} minutes a moderator makes the log's last decision, "
    "unless the bot has acted."
)


def enforced(
    comments: Sequence[DecidedComment],
    rules: Sequence[ListedRule],
    model: ModelSettings,
    limit: float,
    *,
    reverses_misses: bool,
    draw: int = 1,
) -> Outcome:
    clock = SharedClock()
    with TemporaryDirectory() as folder, PracticeReddit(clock) as site:
        subreddit = Subreddit(site, clock, comments, rules, reverses_misses=reverses_misses)
        settings = Settings(
            reddit=site.settings(),
            model=model,
            store={"url": f"sqlite:///{folder}/modgate.db"},
            gate={"max_dissent": limit},
            watch={"poll_seconds": POLL},
            service={"log_level": "warning"},
            community=[{"name": NAME, "mode": "enforce"}],
        )
        with _polling_bot(settings, clock, draw) as poll:
            return subreddit.play(poll)


@contextmanager
def _polling_bot(settings: Settings, clock: SharedClock, draw: int) -> Iterator[Callable[[], None]]:
    """What `modgate run` does at each poll, without the scheduler's real waits."""
    configure_logging(settings.service)
    with Store.open(settings) as store, lease_on(store) as lease:
        with store.write() as session:
            # Otherwise random. With it fixed, a draw is the same blind sample in every run.
            ensure_community(session, NAME, clock()).blind_secret = "queues" * draw
        bot = Bot(
            settings,
            store,
            Reddit(settings.reddit, clock=clock.seconds, sleep=clock.sleep),
            Embedder(settings.precedents.embedding_model),
            clock,
            stop=Waiting(clock),
            before_write=lease.check,
            monotonic=clock.seconds,
        )
        duties = Duties(bot, lease, clock)

        def poll() -> None:
            while not duties.poll():  # no wait means that work remains
                pass

        yield poll


def judged(name: str, found: Outcome, *, reverses_misses: bool, draw: int = 1) -> Result:
    must_act = name == _MUST_ACT_ON
    cells = {
        "Log": name,
        "Limit": f"{_LIMIT:.0%}",
        "Draw": str(draw),
        "Reversed": "every miss" if reverses_misses else "no miss",
        "Comments": f"{found.comments:,}",
        "Traced": f"{found.traced:,}",
        "Removed by bot": share(found.removed, found.comments),
        "Target": "some" if must_act else "-",
        "Misses": share(found.misses, found.removed),
        "First action": f"day {found.first_day}" if found.first_day else "never",
    }
    return Result(cells, found.removed > 0 if must_act else None)


def _run(log: Path, reverses_misses: bool, draw: int) -> Result:
    rules = [
        ListedRule(rule["short_name"], rule["description"], rule["kind"], rule["violation_reason"])
        for rule in json.loads(rules_of(log).read_text("utf-8"))["rules"]
    ]
    with recorded_model(log) as model:
        found = enforced(
            human_decisions(log), rules, model, _LIMIT, reverses_misses=reverses_misses, draw=draw
        )
    return judged(log.stem, found, reverses_misses=reverses_misses, draw=draw)


def part(log: Path) -> Part:
    runs = [partial(_run, log, reverses, draw) for draw in _DRAWS for reverses in (False, True)]
    return Part("A real log, through PRAW in enforce", _METHOD, [*runs])
