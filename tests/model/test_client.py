import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from bot.audit.prompt import audit_request
from bot.errors import ModelUnavailableError, SpendCapError
from bot.items import Action
from bot.model.client import ModelClient
from bot.model.ledger import CUT_OFF, INVALID, REFUSED, TOO_LONG, MemoryLedger, Reply
from bot.model.request import Quirk, Request, Text
from bot.settings import ModelSettings
from tests.support.briefs import INSULT, brief
from tests.support.model_server import Answer, Raw, ScriptedModel, error

REQUEST = audit_request(brief(), Action.REMOVE)


class Clock:
    now = 0.0

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def connect(model, clock):
    def connect(ledger=None, **settings):
        return ModelClient(
            model.settings(**settings),
            ledger or MemoryLedger(),
            clock=lambda: clock.now,
            sleep=clock.sleep,
        )

    return connect


def in_turn(*answers):
    remaining = list(answers)
    return lambda asked: remaining.pop(0) if remaining else Answer()


def test_a_finished_call_is_free_after_a_restart(model, connect):
    first = connect()
    reply = first.ask(REQUEST)
    again = connect(first.ledger, daily_spend_cap=0, input_price=1).ask(REQUEST)
    assert (reply.reused, again) == (False, reply.model_copy(update={"reused": True}))
    assert Reply.model_validate_json(reply.model_dump_json()) == reply
    [asked] = model.requests
    assert (asked.body["store"], asked.body["top_logprobs"], asked.temperature) == (False, 20, 0)


def test_another_schema_can_be_asked_for(model, connect):
    model.script = lambda asked: {"rewrite": "Be kind."}
    request = Request(
        "rewrite", "Rewrite.", "Be nice.", {"rewrite": Text(900)}, max_output_tokens=800
    )
    assert json.loads(connect().ask(request).text) == {"rewrite": "Be kind."}
    assert model.requests[0].body["max_completion_tokens"] == 800
    assert "logprobs" not in model.requests[0].body


def test_identical_calls_at_once_are_paid_for_once(model, connect):
    model.delay = 0.02
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(connect().ask, [REQUEST] * 8))
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("answer", "failure", "recorded"),
    [
        (Answer(refusal=True), REFUSED, 1),
        (Answer(finish_reason="content_filter"), REFUSED, 1),
        (Answer(finish_reason="length"), CUT_OFF, 1),
        (Answer(rule="C2"), INVALID, 1),
        ("Sure!", INVALID, 1),
        (error(400, "This model's maximum context length is 8192 tokens"), TOO_LONG, 0),
        (error(400, "request exceeds the available context size"), TOO_LONG, 0),
        (error(400, "The prompt triggered the content management policy"), REFUSED, 0),
    ],
)
def test_a_failure_of_one_item_is_a_reply(model, connect, answer, failure, recorded):
    model.script = lambda asked: answer
    client = connect()
    assert client.ask(REQUEST).failure == failure
    assert len(client.ledger.replies) == recorded


@pytest.mark.parametrize(
    ("answer", "advice", "tries"),
    [
        (error(401, "Incorrect API key: hunter2"), "model.api_key", 1),
        (error(404, "No such model"), "model.name", 1),
        (error(400, f"Bad input\n{INSULT}"), "JSON schemas", 1),
        (error(429, "insufficient_quota"), "no credit", 1),
        (error(429, "Slow down"), "requests_per_minute", 7),
        (error(429, "Tomorrow", [("retry-after", "900")]), "wait 900 seconds", 1),
        (error(503, INSULT), "HTTP 503", 3),
        (Raw(200, b"<html>"), "not a chat completion", 1),
    ],
)
def test_no_answer_is_one_clear_line_and_nothing_is_recorded(model, connect, answer, advice, tries):
    model.script = lambda asked: answer
    client = connect(api_key="hunter2")
    with pytest.raises(ModelUnavailableError, match=advice) as raised:
        client.ask(REQUEST)
    assert not any(part in str(raised.value) for part in ("\n", "hunter2", "idiot"))
    assert (client.ledger.replies, len(model.requests)) == ({}, tries)


def test_a_silent_server_times_out_and_a_stopped_one_is_unreachable(clock):
    with ScriptedModel(fault_rate=1, faults=["timeout"]) as model:
        client = ModelClient(model.settings(timeout=0.1), MemoryLedger(), sleep=clock.sleep)
        with pytest.raises(ModelUnavailableError, match=r"model\.timeout"):
            client.ask(REQUEST)
    with pytest.raises(ModelUnavailableError, match="cannot be reached"):
        client.ask(REQUEST)


def test_it_waits_as_told_and_goes_on(model, connect, clock):
    model.script = in_turn(error(429, "Wait", [("retry-after", "7")]), error(500, "Oops"))
    assert connect().ask(REQUEST).failure is None
    assert clock.now == 7.5


def test_a_long_wait_holds_back_other_calls_too(model, connect, clock):
    model.script = in_turn(error(429, "Wait", [("retry-after", "100")]))
    client = connect()
    for sample in range(2):
        with pytest.raises(ModelUnavailableError):
            client.ask(replace(REQUEST, sample=sample))
    clock.now = 50
    client.ask(REQUEST)
    assert (clock.now, len(model.requests)) == (100, 2)


def test_requests_are_spaced(connect, clock):
    client = connect(requests_per_minute=30)
    for sample in range(4):
        client.ask(replace(REQUEST, sample=sample))
    assert clock.now == 6


def test_many_threads_all_get_through_a_tight_rate_limit():
    with ScriptedModel(rate_limit=2, rate_window=0.03) as model, ThreadPoolExecutor(32) as pool:
        client = ModelClient(model.settings(), MemoryLedger())
        replies = list(pool.map(client.ask, [replace(REQUEST, sample=n) for n in range(40)]))
    assert [reply.failure for reply in replies] == [None] * 40


def test_32_threads_use_the_budget_without_passing_it(model, connect):
    model.delay = 0.01
    client = connect(name="gpt-4o-mini", daily_spend_cap=0.002)
    with ThreadPoolExecutor(32) as pool:
        calls = [pool.submit(client.ask, replace(REQUEST, sample=n)) for n in range(64)]
    assert {type(call.exception()) for call in calls} == {type(None), SpendCapError}
    assert 0.0015 < client.ledger.spent_today() <= 0.002


@pytest.mark.parametrize(
    ("refuses", "complaint", "quirk"),
    [
        (lambda body: "logprobs" in body, "Logprobs is not enabled", Quirk.NO_LOGPROBS),
        (lambda body: "logprobs" in body, "Unknown field top_logprobs", Quirk.NO_LOGPROBS),
        (
            lambda body: body["top_logprobs"] > 5,
            "'top_logprobs' must be <= 5",
            Quirk.FEW_ALTERNATIVES,
        ),
        (lambda body: "temperature" in body, "Unsupported: 'temperature'", Quirk.NO_TEMPERATURE),
        (
            lambda body: "maxLength" in str(body),
            "'maxLength' is not permitted",
            Quirk.NO_MAX_LENGTH,
        ),
        (lambda body: "store" in body, 'Unknown name "store"', Quirk.NO_STORE),
        (lambda body: "max_tokens" not in body, "No max_completion_tokens", Quirk.OLD_TOKEN_LIMIT),
    ],
)
def test_it_adapts_once_to_what_a_server_refuses(model, connect, refuses, complaint, quirk):
    model.script = lambda asked: error(400, complaint) if refuses(asked.body) else Answer()
    client = connect()
    client.ask(REQUEST)
    model.requests.clear()
    reply = client.ask(replace(REQUEST, sample=1))
    assert (quirk in client.quirks, len(model.requests), reply.failure) == (True, 1, None)
    assert bool(reply.probabilities) == (quirk is not Quirk.NO_LOGPROBS)


@pytest.mark.parametrize("key", [None, "ours"])
def test_what_the_environment_holds_for_openai_goes_to_no_other_host(
    model, connect, monkeypatch, key
):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: for-openai\nauthorization: for-openai")
    connect(api_key=key).ask(REQUEST)
    assert "for-openai" not in str(model.requests[0].headers)
    assert model.requests[0].headers["authorization"] == f"Bearer {key or 'none'}"


@pytest.mark.parametrize("key", [None, "two\nlines", "“quoted”"])
def test_a_missing_or_mangled_key_is_named_before_any_call(monkeypatch, key):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(ModelUnavailableError, match=r"model\.api_key"):
        ModelClient(ModelSettings(name="gpt-4o-mini", api_key=key), MemoryLedger())
