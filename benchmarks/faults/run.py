"""One run: the servers and their failures, the crowd, and the bot's many lives."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from random import Random
from typing import Any

from sqlmodel import col, func, select

from benchmarks.faults.clock import SharedClock
from benchmarks.faults.crowd import Crowd
from benchmarks.faults.killer import Killer, Moment
from benchmarks.faults.plan import Plan
from benchmarks.faults.process import BotProcess
from benchmarks.faults.record import GateThen, Record, read_claims
from bot.act.outbox import UNFINISHED
from bot.gate import Gate
from bot.sandbox import Fault, PracticeReddit
from bot.sandbox.records import Served
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import ensure_community
from bot.store.tables import Community, Event, Job, OutboxRow
from tests.support.model_server import ScriptedModel, keywords
from tests.support.world import BORDERLINE, FORBIDDEN, NAME

FAILING_SHARE = 0.2
# Time-outs are waited for in real time, so they are drawn half as often as the others.
_TIMEOUTS = (Fault.TIMEOUT_BEFORE, Fault.TIMEOUT_AFTER)
_PROMPT = (Fault.RATE_LIMIT, Fault.ERROR_BEFORE, Fault.ERROR_AFTER, Fault.GARBAGE)
REDDIT_FAULTS = (*_TIMEOUTS, Fault.DROP_BEFORE, Fault.DROP_AFTER, *_PROMPT, *_PROMPT)
_VERDICT_PATHS = ("/api/remove", "/api/approve")
# Simulated seconds. A time-out outlasts the freshness of the bot's last read.
_REQUEST, _TIMEOUT, _LONGEST_DOWNTIME = 0.1, 6, 30
_QUIET, _LONGEST_CATCHING_UP = 300, 3 * 3600
_HUNG = 120  # real seconds


class _CountingModel(ScriptedModel):
    def __init__(self, seed: int, on_request: Callable[[], None]) -> None:
        super().__init__(keywords(FORBIDDEN, BORDERLINE), fault_rate=FAILING_SHARE, seed=seed)
        self.counts = Counter[str]()
        self._on_request = on_request

    def respond(self, body: Any, headers: Any = None) -> Any:
        self._on_request()
        response = super().respond(body, headers)
        if response is None:
            outcome = "timeout"
        elif response.status == 200:
            outcome = "answered" if response.body.startswith(b"{") else "garbage"
        else:
            outcome = str(response.status)
        with self._lock:
            self.counts[outcome] += 1
            self.requests.clear()  # whole prompts
        return response


class Run:
    def __init__(self, plan: Plan, store: Store) -> None:
        self._plan, self._store = plan, store
        self._clock = SharedClock()
        self._site = PracticeReddit(self._clock)
        self._model = _CountingModel(plan.seed, self._on_model_request)
        self._crowd = Crowd(self._site, self._clock, plan)
        self._killer = Killer(plan.seed, plan.kills, plan.items)
        self._gates_then: dict[str, list[GateThen]] = defaultdict(list)
        self._last_write = self._crowd_left = 0.0

    def play(self, progress: Callable[[int], None] = lambda submitted: None) -> Record:
        """Failures go on to the very end: the bot gets no calm in which to catch up."""
        with self._store.write() as session:
            ensure_community(session, NAME, self._clock()).blind_secret = str(self._plan.seed)
        faults = self._site.faults
        faults.fail_randomly(FAILING_SHARE, REDDIT_FAULTS, seed=self._plan.seed, path="")
        for method in ("GET", "POST", "DELETE"):
            faults.before(method, "", self._before, times=None)
            faults.after(method, "", self._after, times=None)
        downtimes = Random(self._plan.seed)
        with self._site, self._model, BotProcess(self._settings(), self._clock) as bot:
            self._killer.arm(bot.kill)
            last_sign = self._clock.seconds(), time.monotonic()
            while not self._is_over():
                if bot.was_killed(within=0.2):
                    with self._site.mutex:
                        self._clock.advance(downtimes.uniform(0, _LONGEST_DOWNTIME))
                    bot.start()
                    self._killer.arm(bot.kill)
                if self._clock.seconds() != last_sign[0]:
                    last_sign = self._clock.seconds(), time.monotonic()
                elif time.monotonic() - last_sign[1] > _HUNG:
                    raise SystemExit(f"The bot has made no request for {_HUNG} seconds.")
                progress(len(self._crowd.submissions))
        return self._record()

    def _settings(self) -> Settings:
        plan = self._plan
        community = {
            "name": NAME,
            "mode": "enforce",
            "allow_approvals": True,
            "allow_publishing_filtered": True,
            "removal_notice": plan.notice,
            "max_actions_per_hour": plan.items,
            "max_actions_per_day": plan.items,
        }
        values = {
            "reddit": self._site.settings().model_copy(update={"timeout": 0.2}),
            "model": self._model.settings(concurrency=16, timeout=0.6),
            "store": {"url": self._store.url.render_as_string(hide_password=False)},
            "gate": plan.gate,
            "watch": {"poll_seconds": 60},
            "service": {"log_level": "error"},
            "community": [community],
        }
        return _OwnSettings(**values)

    def _before(self, request: Served) -> None:
        if request.path in _VERDICT_PATHS:
            with self._store.read() as session:
                mark = session.exec(select(func.max(Event.id))).one() or 0
                gate = Gate(self._plan.gate, session.get_one(Community, NAME).gate)
            cells = frozenset(gate.covered_at(self._plan.gate.max_dissent))
            self._gates_then[request.params["id"]].append(GateThen(self._clock(), mark, cells))
        with self._site.mutex:
            self._clock.advance(_REQUEST)
            self._crowd.catch_up()
            if _is_write(request):
                self._last_write = self._clock.seconds()
                self._crowd.before_write(request)
                self._offer(Moment.IN_FLIGHT)
        self._offer(Moment.ANY)

    def _after(self, request: Served) -> None:
        with self._site.mutex:
            if _is_write(request) and (not request.fault or Fault(request.fault).takes_effect):
                self._crowd.after_write(request)
                self._offer(Moment.TOOK_EFFECT)
            if request.fault in _TIMEOUTS:
                self._clock.advance(_TIMEOUT)

    def _on_model_request(self) -> None:
        with self._site.mutex:
            self._clock.advance(_REQUEST)
        self._offer(Moment.MODEL)

    def _offer(self, moment: Moment) -> None:
        self._killer.offer(moment, len(self._crowd.submissions), is_late=self._crowd.is_done)

    def _is_over(self) -> bool:
        now = self._clock.seconds()
        if not (self._crowd.is_done and self._killer.is_done):
            self._crowd_left = now
        if now - self._crowd_left > _LONGEST_CATCHING_UP:
            return True  # the checks will name what is left
        since = max(self._crowd_left, self._last_write)
        with self._site.mutex:
            polls = sum(
                request.path.endswith("/log") and "after" not in request.params
                for request in self._site.requests[-30:]
                if not request.fault and (self._clock() - request.at).total_seconds() < now - since
            )
        if now - since < _QUIET or polls < 4:
            return False
        unfinished = select(OutboxRow.id).where(col(OutboxRow.state).in_(UNFINISHED))
        with self._store.read() as session:
            return not (session.exec(unfinished).first() or session.exec(select(Job.id)).first())

    def _record(self) -> Record:
        site = self._site
        return Record(
            submissions=self._crowd.submissions,
            things={item: site.item(item) for item in self._crowd.submissions},
            writes=site.writes(),
            notes=site.notes(),
            modmail=site.modmail(),
            gates_then=self._gates_then,
            gate=self._plan.gate,
            claims=read_claims(self._store),
            counts={
                "Reddit requests": Counter(str(r.fault or "answered") for r in site.requests),
                "Model requests": self._model.counts,
                "Kills": self._killer.counts,
                "Items with a twist": self._crowd.items,
                "Moderators' races": self._crowd.races,
            },
            hours=self._clock.seconds() / 3600,
        )


class _OwnSettings(Settings):
    """Deaf to MODGATE_ variables, which could point the run at a real Reddit, model or store."""

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, init_settings: Any, **_: Any) -> Any:
        return (init_settings,)


def _is_write(request: Served) -> bool:
    return request.method != "GET" and "access_token" not in request.path
