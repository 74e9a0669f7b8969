import pytest
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from bot.errors import ModgateError
from bot.service.heartbeat import State
from bot.service.metrics import BotMetrics, serving_metrics
from tests.support.process import free_port
from tests.support.world import EASY_GATE, NAME


def scrape(world):
    text = generate_latest(BotMetrics(world.bot, lambda: State.ACTIVE, world.clock)).decode()
    assert "idiot" not in text
    return {
        (
            each.name.removeprefix("modgate_"),
            *sorted(set(each.labels.values()) - {NAME}),
        ): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }


def test_counts_and_times(world):
    world.insult(), world.insult(), world.advice()
    world.start().step()
    polled = world.community().last_poll_at
    world.site.faults.outage = True
    world.step()
    expected = {
        ("items",): 3,
        ("queue_items",): 3,
        ("audits_waiting",): 0,
        ("decisions", "remove", "traced"): 2,
        ("writes", "done", "report"): 3,
        ("outbox_waiting",): 0,
        ("open_cohorts",): 0,
        ("problems", "reddit"): 1,
        ("last_poll_timestamp_seconds",): polled.timestamp(),
        ("reddit_requests_total",): world.bot.reddit.requests_made,
        ("state", "active"): 1,
        ("state", "standby"): 0,
        ("store_up",): 1,
    }
    scraped = scrape(world)
    assert {key: scraped.get(key) for key in expected} == expected


def test_a_blind_proposal_is_counted_only_once_a_moderator_has_decided(world):
    item = world.insult()
    world.start(sections={"gate": EASY_GATE | {"blind_share_shut": 1}}).step()
    assert world.decisions(item)
    assert [key for key in scrape(world) if key[0] == "decisions"] == []
    world.site.remove(item)
    world.step()
    assert scrape(world)["decisions", "nothing", "remove"] == 1


def test_a_port_in_use_is_one_line(world):
    world.start()
    serve = (world.settings.service, free_port(), BotMetrics(world.bot, lambda: State.ACTIVE))
    with (
        serving_metrics(*serve),
        pytest.raises(ModgateError, match="Address already in use"),
        serving_metrics(*serve),
    ):
        pass
