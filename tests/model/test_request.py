from dataclasses import replace

import pytest

from bot.model.prices import ASSUMED, FREE, LIST_PRICES, Prices, prices_of
from bot.model.request import Request, Text, is_openai, request_body, request_key
from bot.settings import ModelSettings

REQUEST = Request("test", "stable", "changing", {"why": Text(50), "level": (1, 2)}, ("level",))
SETTINGS = ModelSettings(name="gpt-4o-mini")


def test_the_key_covers_all_that_could_change_the_answer():
    requests = [
        {},
        {"stable": "other"},
        {"changing": "other"},
        {"fields": {"level": (1, 2), "why": Text(50)}},
        {"temperature": 0.5},
        {"sample": 1},
    ]
    settings = [{"name": "other"}, {"reasoning_effort": "low"}, {"extra_body": {"seed": 1}}]
    keys = [request_key(replace(REQUEST, **change), SETTINGS) for change in requests]
    keys += [request_key(REQUEST, SETTINGS.model_copy(update=change)) for change in settings]
    assert len(set(keys)) == len(keys)
    assert request_key(replace(REQUEST, case_id=5, temperature=0.0), SETTINGS) == keys[0]


def test_only_newer_openai_models_get_a_cache_breakpoint():
    newer = request_body(REQUEST, ModelSettings(name="gpt-6-luna"))
    assert newer["messages"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}
    assert "prompt_cache_options" not in request_body(REQUEST, SETTINGS)
    elsewhere = ModelSettings(name="gpt-6-luna", base_url="https://example.com/v1")
    assert "prompt_cache" not in str(request_body(REQUEST, elsewhere))


@pytest.mark.parametrize(
    "url",
    [
        "https://api.openai.com.example.com",
        "https://api.openai.com@example.com",
        "http://api.openai.com",
    ],
)
def test_a_lookalike_address_is_not_openai(url):
    assert not is_openai(ModelSettings(name="m", base_url=url))


@pytest.mark.parametrize(
    ("settings", "prices"),
    [
        ({"name": "gpt-4o-mini-2024-07-18"}, LIST_PRICES["gpt-4o-mini"]),
        ({"name": "gpt-4o-mini-audio"}, ASSUMED),
        ({"name": "m", "base_url": "https://example.com/v1"}, ASSUMED),
        ({"name": "m", "base_url": "http://localhost:8080/v1"}, FREE),
        ({"name": "m", "base_url": "http://[::1]:8080/v1"}, FREE),
        ({"name": "m", "base_url": "http://192.168.1.9/v1"}, FREE),
        ({"name": "m", "input_price": 1, "output_price": 0}, Prices(1, 1, 0)),
        ({"name": "m", "input_price": 1}, Prices(1, 1, 25, assumed=True)),
    ],
)
def test_prices(settings, prices):
    assert prices_of(ModelSettings(**settings)) == prices
