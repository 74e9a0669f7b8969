from datetime import timedelta

import pytest

from bot.sandbox import BOT
from bot.store.references import code_of
from bot.store.tables import DecisionText, OutboxRow, Outcome


def test_shadow_leaves_one_report_and_nothing_public(shadow):
    name = shadow.reported()
    shadow.settle(2)
    shadow.audit(name)
    shadow.restart()
    shadow.settle(1)
    expected = f"Would remove: Be civil (clearly supported) {code_of(1)}"
    assert shadow.site.item(name).mod_reports == {BOT: expected}
    assert shadow.written() == ["report"]
    assert shadow.site.public_writes() == []
    assert shadow.decision(name).outcome is Outcome.NOTHING


def test_a_queued_trace_follows_the_latest_audit(shadow):
    name = shadow.reported()
    shadow.actor.plan(shadow.now)
    shadow.audit(name, citation="C2")
    shadow.act()
    assert [write.text[:21] for write in shadow.site.writes("report")] == ["Would remove: No junk"]
    assert shadow.decision(name).outcome is Outcome.TRACED


def test_silent_mode_writes_nothing_even_if_it_was_queued(desk):
    name = desk.reported()
    desk.actor.plan(desk.now)
    desk.restart(mode="silent")
    desk.settle(1)
    assert desk.site.writes() == []
    assert desk.unfinished() == []
    assert desk.decision(name).outcome_reason == "The bot is in silent mode."


def test_a_filtered_item_gets_a_note_until_it_is_decided(shadow):
    name = shadow.reported(filtered=True)
    shadow.settle(1)
    assert [(note.item, note.user) for note in shadow.site.notes()] == [(name, "writer")]
    shadow.site.approve(name)
    shadow.settle(1)
    assert shadow.site.notes() == []
    assert {(row.author, row.body) for row in shadow.all(OutboxRow)} == {(None, "")}


def test_an_edited_item_gets_a_note_since_the_report_is_used(shadow):
    name = shadow.reported()
    shadow.settle(1)
    shadow.site.approve(name)
    shadow.now += timedelta(hours=1)
    shadow.site.edit(name, "Something worse")
    shadow.site.report(name, "Rude")
    shadow.audit(name)
    shadow.settle(1)
    assert shadow.written() == ["report", "note"]
    assert code_of(2) in shadow.site.notes()[0].text


def test_a_filtered_item_without_an_author_gets_nothing(shadow):
    name = shadow.reported(filtered=True)
    shadow.site.delete_account("writer")
    shadow.settle(1)
    assert shadow.written() == []
    assert shadow.decision(name).outcome is Outcome.NOTHING


@pytest.mark.slow
def test_notes_keep_within_their_own_limit(shadow):
    for _ in range(31):
        shadow.reported(filtered=True)
    shadow.act()
    assert len(shadow.site.notes()) == 28
    shadow.settle(1, seconds=61)
    assert len(shadow.site.notes()) == 31


def test_a_comment_gives_the_reasoning_and_is_removed_before_anything_else(desk):
    desk.restart(trace="comment")
    names = [desk.reported(would_act=False) for _ in range(2)]
    with desk.store.write() as session:
        session.add(DecisionText(decision_id=1, reasoning="Insults u/someone.", evidence="walnut"))
    desk.settle(1)
    assert desk.written() == ["comment", "remove", "comment", "remove"]
    (comment,) = desk.site.item(names[0]).replies
    assert comment.state == "removed"
    assert "Reasoning: Insults u\u2060/someone." in comment.body
    assert "Rude" not in comment.body


def test_a_comment_that_cannot_be_removed_is_deleted(desk):
    desk.restart(trace="comment")
    name = desk.reported(would_act=False)
    desk.site.faults.fail("5xx_before", "POST", "/api/remove")
    desk.act()
    assert desk.site.item(name).replies[0].state == "deleted"


def test_a_team_may_choose_comments_in_shadow_too(shadow):
    shadow.restart(trace="comment")
    name = shadow.reported()
    shadow.settle(1)
    assert shadow.written() == ["comment", "remove"]
    assert shadow.site.item(name).state == "visible"
