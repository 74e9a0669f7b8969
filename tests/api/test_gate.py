import pytest

from bot.store.communities import lock_community
from bot.store.tables import Case, Decision, Event, Job, OutboxRow, Outcome, Source
from tests.support.api import LISTING
from tests.support.world import NAME


def why_not(reply):
    assert (reply["gate"]["may_act"], reply["gate"]["action"]) == (False, None)
    return reply["gate"]["why"]


@pytest.mark.slow
def test_with_no_reddit_the_gate_opens_and_reversals_shut_it(api):
    assert api.earn().removals()["open"]
    assert why_not(api.start(mode="shadow").insult()) == "The bot is in shadow mode."
    api.start(mode="enforce", gate={"max_reversals": 2})
    first, second = api.insult(), api.insult(proposal={"action": "remove", "rule": "Be civil"})
    assert [each["gate"]["action"] for each in (first, second)] == ["remove", "remove"]

    assert api.act(first, "approve").status_code == 409
    acted = api.act(first).json()
    assert acted == api.act(first).json()
    assert why_not(acted) == "It has been acted on already."
    assert "reversed" in why_not(api.decide(first, "approve"))
    assert "reversed" in why_not(api.insult(id=first["id"]))
    assert api.removals()["open"]
    api.decide(second, "approve")
    api.act(second)  # told late, which must count all the same

    assert "Moderators reversed 2" in why_not(api.insult())
    assert [each.by for each in api.rows(Event, Event.kind == "caller_acted")] == ["bridge"] * 2
    assert api.rows(OutboxRow) == []


@pytest.mark.slow
def test_the_verdict_obeys_every_brake(api):
    api.earn(approvals=True).start(mode="enforce", exempt_users=["vip"], max_actions_per_hour=1)
    for fields, expected in (
        ({"has_media": True}, "media"),
        ({"url": "https://example.com/a"}, "lack a good enough record"),
        ({"author": "VIP"}, "exempt"),
        ({"author_is_moderator": True}, "a moderator wrote it"),
        ({"proposal": {"action": "approve"}}, "is the opposite"),
        ({"proposal": {"action": "remove", "rule": "C2"}}, "another rule"),
    ):
        reply = api.insult(**fields)
        assert expected in why_not(reply)
        assert expected in why_not(api.get(reply))
    assert "not permitted approvals" in why_not(api.advice())
    late = api.insult()
    assert late["gate"]["may_act"]
    text = late["trace"]["content"]["body"]
    assert "self-harm" in why_not(api.submit(text, id=late["id"], reports=["suicidal"]))
    api.act(api.insult())
    assert "limit of 1 automatic" in why_not(api.insult())

    api.start(mode="enforce", link_removals=False)
    assert "a link" in why_not(api.insult(url="https://example.com/a"))

    api.start(mode="enforce", enforce_rules=["No advertising"], allow_approvals=True)
    assert "not listed this rule" in why_not(api.insult())
    assert "what a filter holds" in why_not(api.advice(filter_reason=""))
    allowed = api.advice()
    assert allowed["gate"]["action"] == "approve"
    with api.store.write() as session:
        lock_community(session, NAME).paused_by = "alice"
    assert why_not(api.get(allowed)) == "The bot is paused."


@pytest.mark.slow
def test_new_rules_shut_the_gate_and_past_items_are_audited_again_unasked(api):
    item = api.earn().start(mode="enforce").insult()
    assert item["gate"]["may_act"]

    api.ok("PUT", "/rulebook", {"rules": [*LISTING["rules"], {"short_name": "No spoilers"}]})

    assert why_not(api.get(item))
    api.settle()
    again = api.rows(Decision, Decision.rulebook_version == 2, Decision.source == Source.BOT)
    assert len(again) == api.earned_on + 1
    assert not api.removals()["open"]


def test_beside_a_running_bot_an_api_item_never_reaches_reddit(api):
    world = api.world.start()
    seen = world.insult()
    world.step()
    writes = len(api.rows(OutboxRow))
    api.start(rules=False, sections={"reddit": world.site.settings()}, mode="shadow")

    item = api.insult()
    api.settle()
    world.model.down = True
    assert api.http.post("/items", json={"id": "left", "text": "An idiot"}).status_code == 503
    api.running.close()
    world.bot.watcher.poll(world.clock())
    assert len(api.rows(Job)) == 1
    world.model.down = False
    world.step()

    assert len(api.rows(OutboxRow)) == writes
    assert all(case.waiting and case.audited for case in api.rows(Case))
    assert world.decisions(f"api:{NAME}:left")[0].outcome is Outcome.NOTHING
    # With settings that name no Reddit, it still knows from the store that a bot is watching.
    api.start(rules=False)
    assert api.get(item)["trace"]["waiting"]
    assert api.http.put("/rulebook", json=LISTING).status_code == 409
    assert api.http.post("/items", json={"id": seen, "text": "Other words"}).status_code == 409
    assert api.http.get(f"/items/{seen}").status_code == 404


@pytest.mark.slow
def test_an_edit_neither_sheds_a_hold_nor_undoes_a_removal(api):
    api.earn(approvals=True).start(mode="enforce", allow_approvals=True)
    reported, by_moderator, by_caller = api.insult(reports=["suicidal"]), api.insult(), api.insult()
    api.decide(by_moderator, "remove")
    assert api.act(by_caller).is_success

    edits = [api.insult(id=reported["id"])]
    edits += [api.advice(id=each["id"]) for each in (by_moderator, by_caller)]

    assert [each["gate"]["may_act"] for each in edits] == [False] * 3
    assert "self-harm" in why_not(edits[0])
    assert all("earlier text was removed" in why_not(each) for each in edits[1:])
    api.decide(edits[1], "approve")
    assert api.advice(id=by_moderator["id"])["gate"]["action"] == "approve"


@pytest.mark.slow
def test_a_clear_item_unlike_those_that_earned_the_trust_goes_to_a_person(api):
    unlike = api.earn().start(mode="enforce").submit("Cheap seeds, buy now")

    assert unlike["trace"]["audit"]["clear"]
    assert why_not(unlike) == "Cases like this lack a good enough record of their own."
    assert api.insult()["gate"]["may_act"]
