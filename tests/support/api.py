"""A caller of the HTTP API, against the real server on loopback."""

import time
from contextlib import ExitStack
from itertools import count

import httpx
import pytest
from sqlmodel import col, func, select

from bot.api.tokens import create_token
from bot.console.server import serving
from bot.settings import Settings
from bot.store.communities import ensure_community
from bot.store.tables import Decision, Job, Source
from tests.support.world import (
    EASY_GATE,
    NAME,
    ROUND,
    RULES,
    SECONDS_TO_DECIDE,
    rounds_until_trusted,
)

LISTING = {"rules": [{"short_name": r.title, "description": r.description} for r in RULES]}


class Api:
    """Call `start`; again for a restart. There is no Reddit unless `sections` adds one."""

    def __init__(self, world):
        self.world, self.store, self.clock = world, world.store, world.clock
        self.running = ExitStack()
        self._serial = count(1)
        self._token = self.token("bridge")
        self.earned_on = 0  # how many items `earn` took

    def token(self, name, community=NAME):
        with self.store.write() as session:
            now = self.clock()
            return create_token(session, name, ensure_community(session, community, now), now)

    def start(self, *, rules=True, gate=None, sections=None, **community):
        self.running.close()
        self.settings = Settings(
            **{
                "model": self.world.model.settings(concurrency=4),
                "gate": EASY_GATE | (gate or {}),
                "watch": {"poll_seconds": 0.2},
                "community": [{"name": NAME, **community}] if community else [],
            }
            | (sections or {})
        )
        server = serving(self.settings, self.store, port=0, clock=self.clock)
        self.address = self.running.enter_context(server)
        self.http = self.client(self._token)
        if rules:
            self.ok("PUT", "/rulebook", LISTING)
        return self

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.Client(
            base_url=f"{self.address}/api", headers=headers, timeout=30, trust_env=False
        )
        return self.running.enter_context(client)

    def ok(self, method, path, body=None):
        self.clock.advance(seconds=1)
        response = self.http.request(method, path, json=body)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def submit(self, text, **fields):
        """Each item has an author and a thread of its own, unless they are given."""
        id = fields.pop("id", None) or f"c{next(self._serial)}"
        own = {"id": id, "text": text, "author": f"author_{id}", "context": {"post_id": f"p{id}"}}
        return self.ok("POST", "/items", own | fields)

    def insult(self, **fields):
        return self.submit(self.world.wordings.insult(), **fields)

    def advice(self, **fields):
        return self.submit(self.world.wordings.advice(), **fields)

    def get(self, item):
        return self.ok("GET", f"/items/{item['id']}")

    def decide(self, item, action, **fields):
        self.clock.advance(seconds=SECONDS_TO_DECIDE)
        body = {"action": action, "moderator": "alice"} | fields
        return self.ok("POST", f"/items/{item['id']}/decision", body)

    def act(self, item, action="remove"):
        body = {"action": action, "code": item["trace"]["code"]}
        return self.http.post(f"/items/{item['id']}/action", json=body)

    def removals(self):
        return self.ok("GET", "/cohorts")["cohorts"][0]["standing"]

    def rows(self, table, *where):
        with self.store.read(with_blind=True) as session:
            return session.exec(select(table).where(*where)).all()

    def settle(self):
        """Wait for the audits that the server makes in the background."""

        def is_done():
            with self.store.read() as session:
                return not session.exec(select(func.count(col(Job.id)))).one()

        wait_until(is_done)

    def earn(self, *, approvals=False):
        """Open the gate in silent mode, where every item is blind."""
        self.start(mode="silent")

        def decided_round():
            insults = [self.insult() for _ in range(ROUND)]
            advice = [self.advice() for _ in range(ROUND if approvals else 0)]
            for item in insults:
                self.decide(item, "remove", rule="Be civil")
            for item in advice:
                self.decide(item, "approve")
            self.settle()
            decisions = self.rows(Decision, Decision.source == Source.BOT)
            return sorted(decisions, key=lambda each: each.id)[-len(insults + advice) :]

        self.earned_on = rounds_until_trusted(decided_round)
        return self


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def api(world, monkeypatch):
    # The real embedder, loaded once for all tests.
    monkeypatch.setattr("bot.api.engine.Embedder", lambda _: world.embedder)
    caller = Api(world)
    with caller.running:
        yield caller
