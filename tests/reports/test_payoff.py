"""The payoff of a live community: its forecast, its parts, and one wording everywhere."""

from datetime import timedelta

import pytest

from bot.items import Action
from bot.reports.build import build_report
from bot.reports.markdown import to_markdown
from bot.store.communities import lock_community
from bot.views.payoff import payoff_of, words_of
from bot.views.terminal import payoff_lines
from tests.support.commands import modgate
from tests.support.console import HOME, signed_in
from tests.support.control import ask
from tests.support.records import NOW
from tests.support.world import EASY_GATE, NAME

KEEP = {"proposed": Action.APPROVE, "rule": "none", "clear": True}
REMOVED = {"verdict": Action.REMOVE}
QUEUED = {"live": True, "blind": True}


def payoff_in(store, settings, now):
    with store.read() as session:
        return payoff_of(session, settings, lock_community(session, NAME), now)


def recorded(records, **community):
    return payoff_in(records.store, records.settings(**community), NOW)


def live(world):
    return payoff_in(world.store, world.settings, world.clock())


def text_of(payoff):
    return " ".join(" ".join(payoff_lines(payoff)).split())


def test_every_item_is_in_one_part(records):
    records.add(6, rule="C3", inverse=True, doubts=["ambiguous"], case=QUEUED)
    records.add(1, level=3, inverse=True, doubts=["unsupported"], case=QUEUED | REMOVED)
    records.add(2, **KEEP, moderators={"level": 3}, case=QUEUED)
    records.add(4, **KEEP, moderators={"level": 3, "doubts": ["no_answer"]}, case=QUEUED)
    records.add(3, clear=True, holds=["media"], case=QUEUED)
    records.add(2, doubts=["unstable"], case=QUEUED)
    records.add(1, level=3, doubts=["no_answer"], epoch=None, case=QUEUED | REMOVED)
    records.add(1, rule="C2", inverse=True, doubts=["ambiguous"], case=QUEUED)
    records.add(5, clear=True, case=QUEUED | REMOVED)

    payoff = recorded(records, human_only_rules=["No advertising"])
    rest = payoff.as_json()["rest"]

    counts = {name: part["count"] for name, part in rest.items()}
    assert counts == {"ambiguous": 6, "no_written_rule": 3, "held": 11, "unproven": 5}
    assert (payoff.total, payoff.take.taken.count) == (25, 0)
    assert [(each["reason"], each["count"]) for each in rest["held"]["reasons"]] == [
        ("allow_approvals", 4),
        ("media", 3),
        ("unstable", 2),
        ("human_only", 1),
        ("no_answer", 1),
    ]
    assert rest["no_written_rule"]["count"] == records.report().unwritten.removals
    assert "a clear line to “Stay on topic”" in text_of(payoff)
    assert "Other reasons: 2." in text_of(payoff)


def test_approvals_that_moderators_overrule_are_not_called_nearly_proven(records):
    records.add(20, **KEEP, moderators={"level": 3}, case=QUEUED)
    records.add(10, **KEEP, case=QUEUED | {"verdict": Action.APPROVE})
    text = text_of(recorded(records, allow_approvals=True))
    assert "Moderators agreed on 10 of 30" in text
    assert "moderators disagree with too many like them" in text


def test_only_blind_verdicts_count_as_agreement_and_hidden_proposals_count_nowhere(records):
    records.add(3, clear=True, case=QUEUED | REMOVED)
    records.add(4, clear=True, case=QUEUED | REMOVED | {"blind": False})
    before = recorded(records)
    records.add(9, clear=True, hidden=True, case=QUEUED | {"waiting": True})
    assert recorded(records) == before
    assert "Moderators agreed on 3 of the 3 checked" in text_of(before)


def test_it_counts_the_week_within_bounds_and_never_a_voided_audit(records, monkeypatch):
    monkeypatch.setattr("bot.views.payoff.samples.FEWEST_ITEMS", 5)
    monkeypatch.setattr("bot.views.payoff.samples.MOST_ITEMS", 8)
    records.add(10, clear=True, days_ago=8, case=QUEUED)
    totals = []
    for number in (2, 4, 4):
        records.add(number, clear=True, epoch=number, case=QUEUED)
        totals.append(recorded(records).total)
    assert totals == [5, 6, 8]
    with records.store.write() as session:
        lock_community(session, NAME).voided = {"comment": 5}
    assert "too early" in text_of(recorded(records))


def test_an_open_gate_gives_one_answer_in_every_place(world):
    world.open_gate(approvals=True, mode="enforce")
    payoff = live(world)
    taken, words = payoff.take.taken, words_of(payoff)
    assert (taken.count, payoff.total) == (world.earned_on // 2, world.earned_on)
    assert taken.agreed.count == taken.agreed.total == taken.count
    assert words.headline == "The bot can take 50.0% of the queue now."
    assert [each.taken.count for each in payoff.tolerances] == [0, 0, 0, taken.count]
    assert f"setting allow_approvals would add {taken.count}." in text_of(payoff)

    with world.store.read() as session:
        report = build_report(session, world.settings, world.community(), until=world.clock())
    world.step()
    [mail] = ask(world, "status")
    assert mail.startswith(f"**{words.headline}** {words.answer}")
    assert f"{words.headline} {words.answer}" in signed_in(world).read(HOME)[:400]
    assert f"**{words.headline}** {words.answer}" in to_markdown(report).split("## ")[1]

    world.start(allow_approvals=True)
    assert live(world).take.taken.share == 1
    world.start(enforce_rules=["No advertising"])
    assert "can take none of the queue" in words_of(live(world)).headline


def test_status_opens_with_the_payoff(world, store_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.store.ledger.real_time", world.clock)
    world.open_gate()
    limits = {f"MODGATE_GATE__{key.upper()}": str(value) for key, value in EASY_GATE.items()}
    printed = modgate("status", env=limits | {"MODGATE_STORE__URL": store_url}).stdout
    assert printed.splitlines()[2].startswith("The bot can take 100.0% of the queue now.")
    assert "It acts only in enforce mode" in " ".join(printed.split())


def history_of(world, texts):
    """Moderators remove each, four a day, before the bot starts."""
    for text in texts:
        item = world.comment(text)
        world.clock.advance(hours=6)
        world.site.remove(item, reason="Be civil")


@pytest.mark.parametrize(("blind_share", "mode"), [(0.5, "shadow"), (1, "silent")])
def test_history_gives_a_forecast_at_its_pace_and_opens_nothing(world, blind_share, mode):
    history_of(world, [world.wordings.insult() for _ in range(40)])
    world.start(mode=mode, sections={"gate": EASY_GATE | {"blind_share_shut": 0.5}}).step()
    payoff = live(world)
    wait = payoff.take.wait

    assert (payoff.basis, payoff.take.taken.count, payoff.total) == ("forecast", 40, 40)
    assert 10 <= wait.cases * blind_share <= 30
    assert wait.days == pytest.approx(wait.cases / 4, abs=1)
    assert words_of(payoff).headline == (
        f"Forecast: the bot could take 100.0% of the queue in about {wait.days} days."
    )
    at_five = payoff.tolerances[1]
    assert at_five.taken.count == 0 and at_five.wait.days > 10 / blind_share
    assert not world.events("gate_opened")
    assert not any(each.open or each.dissent.total for each in world.standings())


def test_a_history_too_short_to_prove_anything_forecasts_only_a_ceiling(world):
    history_of(world, [world.wordings.insult() for _ in range(12)] + ["Football!"] * 4)
    world.start(sections={"gate": {}}).step()
    payoff = live(world)
    assert payoff.take.taken.count == 0
    assert words_of(payoff).headline == (
        "Forecast: the bot could take up to 75.0% of the queue, "
        f"starting in about {payoff.take.wait.days} days."
    )


def test_a_history_of_copies_promises_nothing(world):
    history_of(world, [world.wordings.insult()] * 40)
    world.start().step()
    assert (live(world).basis, live(world).take.taken.count) == ("forecast", 0)


def test_the_live_queue_replaces_the_forecast(world):
    history_of(world, [world.wordings.insult() for _ in range(8)])
    world.start(mode="silent").step()
    assert live(world).basis == "forecast"
    world.live_round(8)
    world.step()
    world.clock.now += timedelta(hours=1)
    payoff = live(world)
    assert (payoff.basis, payoff.total, payoff.take.taken.count) == ("live", 8, 0)
    assert f"It could start in about {payoff.take.wait.days} day" in text_of(payoff)
