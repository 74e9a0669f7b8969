"""Which of the decisions that a caller sends are evidence, and which are reversals."""

from datetime import timedelta

import pytest

from bot.store.tables import Case, Decision, Discount


def rule_at_once(api, items, **fields):
    for item in items:
        body = {"action": "remove", "moderator": "alice"} | fields
        assert api.http.post(f"/items/{item['id']}/decision", json=body).is_success


def discounts(api):
    return [case.verdict_discount for case in sorted(api.rows(Case), key=lambda case: case.id)]


def test_only_rulings_that_give_their_time_can_be_hasty(api):
    api.start(mode="silent")
    rule_at_once(api, [api.insult() for _ in range(4)])
    api.clock.advance(minutes=1)
    rule_at_once(api, [api.insult() for _ in range(4)], decided_at=api.clock().isoformat())
    assert discounts(api) == [None] * 6 + [Discount.HASTY] * 2
    assert api.removals()["dissent"]["total"] == 6


def test_a_ruling_from_before_the_item_was_sent_is_history(api):
    api.start(mode="silent")
    for ago in (timedelta(days=3), timedelta(seconds=30)):
        api.decide(api.insult(), "remove", decided_at=(api.clock() - ago).isoformat())
    assert discounts(api) == [Discount.EARLIER, None]
    assert api.removals()["dissent"]["total"] == 1


def test_apps_and_sweeps_give_no_evidence(api):
    api.start(mode="silent")
    for name in ("word-filter", "SpamBot"):
        api.decide(api.insult(), "remove", moderator=name)
    for _ in range(4):
        api.decide(api.insult(author="banned"), "remove")
    assert discounts(api) == [Discount.APP] * 2 + [Discount.SWEPT] * 4
    assert api.removals()["dissent"]["total"] == 0


def test_marking_an_account_as_an_app_withdraws_its_rulings(api):
    api.start(mode="silent").decide(api.insult(), "remove")
    api.start(mode="silent", other_bots=["alice"]).decide(api.insult(), "remove", moderator="bo")
    assert discounts(api) == [Discount.APP, None]
    assert api.removals()["dissent"]["total"] == 1


@pytest.mark.parametrize("action_told_last", [False, True])
def test_the_opposite_ruling_on_an_edit_is_a_reversal(api, action_told_last):
    item = api.earn().start(mode="enforce").insult()
    assert action_told_last or api.act(item).is_success
    api.submit("You idiot. EDIT: why?", id=item["id"])
    api.decide(item, "approve")
    assert not action_told_last or api.act(item).is_success
    assert len([each for each in api.rows(Decision) if each.reversed_at]) == 1


def test_a_posts_flair_reaches_the_auditor_and_a_comment_has_none(api):
    api.start().submit("Seeds for sale", kind="post", flair="Swap shop")
    assert "Swap shop" in str(api.world.model.requests[0])
    refused = api.http.post("/items", json={"id": "c9", "text": "Hello", "flair": "Regular"})
    assert (refused.status_code, "author_flair" in refused.text) == (422, True)
