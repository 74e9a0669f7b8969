"""The real bot, wired to the practice subreddit and the stand-in, on a clock that can jump."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import get_args

from pydantic import SecretStr

from bot.demo.stand_in import MODEL_NAME, judge
from bot.demo.subreddit import NAME, Subreddit
from bot.precedents.embedding import Embedder
from bot.reddit.client import Reddit
from bot.reports.weekly import queue_due_reports
from bot.sandbox import PracticeReddit
from bot.sandbox.model import serving_script
from bot.service.bot import Bot
from bot.settings import (
    CommunitySettings,
    Mode,
    ModelSettings,
    PrecedentSettings,
    Settings,
    StoreSettings,
    Weekday,
)
from bot.store import Store
from bot.store.communities import ensure_community
from bot.store.ledger import real_time

_HISTORY_DAYS = 2
# Each week brings about 50 blind cases of the clear rule. The gate takes well over 100.
SHADOW_WEEKS = 4
DAYS = 7 * (SHADOW_WEEKS + 1)


class Clock:
    """Stands still at `now`, or with None tells the real time."""

    def __init__(self, now: datetime | None) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now or real_time()


class Stage:
    """Begins DAYS before this hour, since `status` and the console judge by the real time."""

    def __init__(
        self, store: Store, site: PracticeReddit, clock: Clock, model_url: str, seed: int
    ) -> None:
        self.store, self.site, self.clock = store, site, clock
        self.began = clock()
        self._model = ModelSettings(name=MODEL_NAME, base_url=model_url, concurrency=2)
        self._embedder = Embedder(PrecedentSettings().embedding_model)
        self.subreddit = Subreddit(site, seed)
        self.subreddit.make_history(_HISTORY_DAYS)
        with store.write() as session:
            # Otherwise random. With it fixed, every run draws the same blind sample.
            ensure_community(session, NAME, self.began).blind_secret = f"demo {seed}"
        self.start("shadow")

    def settings(self, mode: Mode) -> Settings:
        """The defaults. Validating would read the user's MODGATE_ variables, so it is skipped."""
        community = CommunitySettings(
            name=NAME,
            mode=mode,
            report_day=get_args(Weekday)[self.began.weekday()],
            report_hour=self.began.hour,
        )
        return Settings.model_construct(
            reddit=self.site.settings(),
            model=self._model,
            store=StoreSettings(url=SecretStr(self.store.url.render_as_string())),
            community=(community,),
        )

    def start(self, mode: Mode) -> None:
        """Start the bot anew, as a team does after changing the config."""
        reddit = Reddit(self.site.settings())
        self.bot = Bot(self.settings(mode), self.store, reddit, self._embedder, self.clock)

    def step(self) -> None:
        self.bot.step(self.clock())
        if queue_due_reports(self.store, self.bot.settings, self.clock()):
            self.bot.step(self.clock())


@contextmanager
def staging(store: Store, seed: int) -> Iterator[Stage]:
    clock = Clock(real_time().replace(minute=0, second=0, microsecond=0) - timedelta(days=DAYS))
    with PracticeReddit(clock) as site, serving_script(judge) as model_url:
        yield Stage(store, site, clock, model_url, seed)
