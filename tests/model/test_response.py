import json
import math

import pytest

from bot.errors import ModelUnavailableError
from bot.model.ledger import INVALID, REFUSED
from bot.model.logprobs import Token, label_probabilities
from bot.model.prices import FREE, Prices
from bot.model.request import Request, Text
from bot.model.response import read_response
from tests.support.data import DATA, needs_data

REQUEST = Request("test", "stable", "changing", {"why": Text(50), "level": (1, 2)}, ("level",))


def completion(content='{"why": "a", "level": 1}', usage=None, **choice):
    return json.dumps({"choices": [{"message": {"content": content}, **choice}], "usage": usage})


@pytest.mark.parametrize(
    "content",
    [
        None,
        "",
        "level 1",
        "[]",
        '{"why": "a"}',
        '{"why": "a", "level": 3}',
        '{"why": "a", "level": true}',
        '{"why": "a", "level": [1]}',
        '{"why": 5, "level": 1}',
        '{"why": "a", "level": 1, "more": 1}',
        '{"why": "\\ud800", "level": 1}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_content_outside_the_schema_is_a_failure_that_keeps_no_text(content):
    reply = read_response(REQUEST, completion(content), FREE)
    assert (reply.failure, reply.text) == (INVALID, "")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff",
        b"<html>",
        b"null",
        b'{"choices": []}',
        b'{"error": {"code": 502}}',
        completion(finish_reason="error"),
    ],
)
def test_what_is_no_completion_is_an_outage(body):
    with pytest.raises(ModelUnavailableError, match="not a chat completion"):
        read_response(REQUEST, body, FREE)


@pytest.mark.parametrize("logprobs", [None, 7, {"content": None}, {"content": [{"bytes": [999]}]}])
def test_odd_log_probabilities_are_unknown_and_the_answer_stands(logprobs):
    reply = read_response(REQUEST, completion(logprobs=logprobs), FREE)
    assert (json.loads(reply.text), reply.probabilities) == ({"why": "a", "level": "1"}, {})


def test_cached_tokens_are_charged_at_their_own_price():
    usage = {"prompt_tokens": 1000, "completion_tokens": 10}
    usage["prompt_tokens_details"] = {"cached_tokens": 800}
    reply = read_response(REQUEST, completion(usage=usage), Prices(2, 1, 10))
    assert reply.cost == pytest.approx((200 * 2 + 800 + 100) / 1e6)


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": -5, "completion_tokens": 0}])
def test_a_call_without_usable_counts_is_not_free(usage):
    assert read_response(REQUEST, completion(usage=usage), Prices(2, 1, 10)).cost > 0


@needs_data
def test_a_label_of_two_tokens_in_a_recorded_reply():
    recorded = json.loads(
        (DATA / "model-replies/openai_structured_output_logprobs.json").read_text()
    )
    tokens = [Token(**each) for each in recorded["choices"][0]["logprobs"]["content"]]
    found = label_probabilities(
        tokens, "name", "Science Fair", ("Science Fair", "Science Day", "Gala")
    )
    science, fair = math.exp(-0.00012964146), math.exp(-0.000058603408)
    assert found == pytest.approx(
        {"Science Fair": science * fair, "Science Day": science * (1 - fair), "Gala": 1 - science}
    )


@needs_data
def test_a_recorded_refusal():
    lines = (DATA / "model-replies/openai_refusal_logprobs.sse").read_text().splitlines()
    chunks = [json.loads(line[6:]) for line in lines if line.startswith("data: {")]
    choices = [choice for chunk in chunks for choice in chunk["choices"]]
    refusal = "".join(choice["delta"].get("refusal", "") for choice in choices)
    body = completion(
        message={"content": None, "refusal": refusal}, logprobs=choices[1]["logprobs"]
    )
    assert read_response(REQUEST, body, FREE).failure == REFUSED
