import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from bot.store.references import find_case
from bot.store.tables import Case, CaseText, Decision, Event, Source
from tests.support.api import LISTING, wait_until

ALL_BLIND = {"blind_share_shut": 1}
INSULT = {"id": "c1", "text": "You are an idiot"}


def test_a_submission_gets_its_trace_and_a_shut_gate(api):
    reply = api.start().submit("You are an idiot", id="c1", context={"post": "Show your roses"})

    audit = reply["trace"]["audit"]
    assert (audit["proposed"], audit["rule"]["title"], audit["clear"]) == (
        "remove",
        "Be civil",
        True,
    )
    assert reply["trace"]["context"] == {"post": "Show your roses", "parent": ""}
    assert reply["gate"] == {
        "may_act": False,
        "action": None,
        "why": "The bot has not yet earned the right to act on such cases.",
    }
    assert api.get(reply) == reply
    with api.store.read() as session:
        assert find_case(session, "c1").from_api


def test_it_works_with_no_model(api):
    api.start(sections={"model": {}})
    first = api.insult()
    api.decide(first, "remove")

    shown = api.insult()["trace"]["audit"]["precedents"]

    assert [(each["code"], each["action"]) for each in shown] == [
        (first["trace"]["code"], "remove")
    ]
    assert api.ok("GET", "/cohorts")["estimated_from_precedent"]


def test_repeats_sent_at_once_count_once(api):
    api.start()
    body = INSULT | {"proposal": {"action": "approve"}}
    ruling = {"action": "remove", "moderator": "alice", "rule": "C1", "reason": "Rudeness"}

    for method, path, sent in (
        ("POST", "/items", body),
        ("POST", "/items/c1/decision", ruling),
        ("PUT", "/rulebook", LISTING),
    ):
        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(api.ok, [method] * 6, [path] * 6, [sent] * 6))
        assert replies == [api.ok(method, path, sent)] * 6
    api.settle()

    assert sorted(each.source for each in api.rows(Decision)) == [Source.BOT, Source.CALLER]
    assert [(each.kind, each.by) for each in api.rows(Event, Event.case_id > 0)] == [
        ("caller_submitted", "bridge"),
        ("caller_proposed", "bridge"),
        ("caller_decided", "bridge"),
    ]
    [case] = api.rows(Case)
    assert (case.verdict_rule, case.verdict_reason) == ("C1", "Rudeness")
    assert api.removals()["proposals"] == 1
    assert not api.ok("POST", "/items", body)["trace"]["waiting"]


def test_a_callers_proposal_is_audited_but_is_no_evidence(api):
    reply = api.start().advice(proposal={"action": "remove", "rule": "Be civil"})

    [audit] = reply["trace"]["other_audits"]
    assert (audit["source"], audit["proposed"], audit["level"]) == ("caller", "remove", 3)
    assert (api.removals()["proposals"], api.removals()["di"]["rate"]) == (1, 1)


def test_a_blind_item_gives_nothing_away_until_it_is_decided(api):
    api.start(gate=ALL_BLIND)
    before = api.ok("GET", "/cohorts")

    insult = api.insult(proposal={"action": "remove"})
    advice = api.advice(proposal={"action": "remove"})
    api.settle()

    assert insult["gate"] == advice["gate"]
    assert insult["gate"]["why"].startswith("Send it to a person.")
    trace = api.get(insult)["trace"]
    assert (trace["blind"], trace["audit"], trace["other_audits"]) == (True, None, [])
    assert api.ok("GET", "/cohorts") == before
    assert api.act(insult).json() == api.act(advice).json()
    revealed = api.decide(insult, "remove")["trace"]
    assert (revealed["audit"]["proposed"], len(revealed["other_audits"])) == ("remove", 1)
    assert api.removals()["live_blind"] == 1


def test_an_edit_is_a_new_case_and_a_late_repeat_does_not_undo_it(api):
    first = api.start().submit("You are an idiot", id="c1")
    edited = api.submit("You are a dear", id="c1")

    late = api.submit("You are an idiot", id="c1")

    assert edited["trace"]["code"] != first["trace"]["code"] == late["trace"]["code"]
    assert late["gate"]["why"] == "The item was edited after this audit."
    assert api.get(first) == edited
    back = {"id": "c1", "edited_at": api.clock().isoformat()}
    reverted = api.submit("You are an idiot", **back)
    assert api.submit("You are an idiot", **back) == reverted
    assert len(api.rows(Case)) == 3
    assert api.http.post("/items", json=back | {"text": "Something older"}).status_code == 409


def test_a_dated_decision_falls_on_the_text_of_its_time_and_never_undoes_a_newer_one(api):
    item = api.start().submit("You are an idiot", id="c1")
    then = api.clock().isoformat()
    api.submit("You are a dear", id="c1")

    assert api.decide(item, "remove", decided_at=then)["trace"]["waiting"]
    api.decide(item, "approve")
    api.decide(item, "remove", decided_at=then)

    assert [c.verdict for c in sorted(api.rows(Case), key=lambda c: c.id)] == ["remove", "approve"]


def test_bots_admins_unknown_rules_and_future_times_are_refused_as_decisions(api):
    api.start(other_bots=["helper"]).ok("POST", "/items", INSULT)
    tomorrow = (api.clock() + timedelta(days=1)).isoformat()
    names = ("AutoModerator", "Anti-Evil Operations", "Helper", " ")

    for fields in (*({"moderator": n} for n in names), {"rule": "C99"}, {"decided_at": tomorrow}):
        body = {"action": "remove", "moderator": "alice"} | fields
        assert api.http.post("/items/c1/decision", json=body).status_code == 422

    assert api.rows(Case)[0].verdict is None


def test_with_the_model_down_nothing_is_guessed_and_nothing_is_lost(api):
    api.start().world.model.down = True

    refused = api.http.post("/items", json=INSULT)

    assert (refused.status_code, refused.headers["retry-after"]) == (503, "30")
    assert "127.0.0.1" not in refused.text
    assert api.get(INSULT)["gate"]["why"] == "It has not been audited yet. Submit it again."
    assert api.rows(Decision) == []
    api.world.model.down = False
    api.settle()
    assert api.get(INSULT)["trace"]["audit"]["proposed"] == "remove"


def test_a_spent_budget_says_to_come_back_at_midnight(api):
    model = api.world.model.settings(name="gpt-4o-mini", daily_spend_cap=0)

    refused = api.start(sections={"model": model}).http.post("/items", json=INSULT)

    assert (refused.status_code, refused.headers["retry-after"]) == (503, str(12 * 3600 - 1))
    assert api.world.model.requests == []


@pytest.mark.slow
def test_a_stuck_model_call_holds_up_neither_reads_nor_other_communities(api):
    honest, release = api.world.model.script, threading.Event()

    def script(asked):
        if "stuck" in asked.text:
            release.wait(25)
        return honest(asked)

    api.start().world.model.script = script
    other = api.client(api.token("other", "poetry"))
    other.put("/rulebook", json=LISTING)
    with ThreadPoolExecutor(50) as pool:  # more than the server's shared threads
        stuck = [pool.submit(api.submit, f"stuck {number}") for number in range(50)]
        wait_until(lambda: len(api.world.model.requests) >= 4)
        assert other.post("/items", json=INSULT).json()["trace"]["audit"]["clear"]
        assert api.removals()["proposals"] == 0
        assert not any(each.done() for each in stuck)
        release.set()
    assert all(each.result()["trace"]["audit"] for each in stuck)


def test_erasing_takes_the_text_its_copies_and_its_influence_for_good(api):
    body = INSULT | {"author": "mallory"}
    api.decide(api.start().ok("POST", "/items", body), "remove")
    answer = api.submit("Be nice", context={"parent": INSULT["text"], "parent_id": "c1"}, id="c2")

    for _ in range(2):
        assert api.http.delete("/items/c1").status_code == 204

    again = api.ok("POST", "/items", body)
    assert (again["trace"]["content"], again["trace"]["author"]) == (None, None)
    assert "idiot" not in str([again, api.get(answer), api.rows(CaseText)])
    assert api.insult()["trace"]["audit"]["precedents"] == []
    assert [each.by for each in api.rows(Event, Event.kind == "erased")] == ["bridge"]


def test_an_item_erased_before_it_arrives_is_not_stored(api):
    api.start().ok("DELETE", "/items/c1")

    reply = api.http.post("/items", json=INSULT)

    assert "idiot" not in reply.text
    assert (reply.status_code, api.rows(CaseText)) == (409, [])


def test_old_items_stop_waiting_and_lose_their_text_with_no_bot_running(api):
    item = api.start().insult()
    api.settle()

    api.clock.advance(days=8)
    wait_until(lambda: not api.get(item)["trace"]["waiting"])
    assert api.get(item)["trace"]["content"]
    api.clock.advance(days=90)
    wait_until(lambda: api.get(item)["trace"]["content"] is None)
