import pytest
from praw.exceptions import RedditAPIException
from prawcore import Forbidden

from bot.sandbox import BOT


@pytest.fixture
def seen(reddit, comment):
    return next(reddit.info(fullnames=[comment]))


def kinds(writes):
    return [write.kind for write in writes]


def error_of(call):
    with pytest.raises(RedditAPIException) as raised:
        call()
    return raised.value.items[0].error_type


def test_a_removal_carries_its_reason_and_note(site, reddit, seen, comment):
    [reason] = reddit.subreddit("books").mod.removal_reasons
    seen.mod.remove(reason_id=reason.id, mod_note="why")
    [after] = reddit.info(fullnames=[comment])
    assert (after.banned_by, after.mod_reason_title, after.mod_note) == (BOT, "Be civil", "why")
    assert kinds(site.writes()) == ["remove", "removal_reason"]
    assert kinds(site.public_writes()) == ["remove"]


def test_a_long_note_fails_alone(site, seen, comment):
    assert error_of(lambda: seen.mod.remove(mod_note="x" * 101)) == "TOO_LONG"
    assert site.item(comment).state == "removed"


def test_remove_means_spam_unless_told_otherwise(site, http, comment):
    http("POST", "/api/remove", id=comment)
    assert site.item(comment).state == "spam"


def test_verdicts_repeat_but_ignore_deleted_items(site, seen, comment):
    seen.mod.approve()
    seen.mod.approve()
    site.delete(comment)
    seen.mod.remove()
    assert kinds(site.writes()) == ["approve", "approve"]
    assert len(site.log("books")) == 2


def test_one_report_per_account_requeues_an_approved_item(site, reddit, seen, comment):
    site.approve(comment)
    assert error_of(lambda: seen.report("x" * 101)) == "TOO_LONG"
    seen.report("x" * 100)
    seen.report("second")
    [queued] = reddit.subreddit("books").mod.modqueue()
    assert queued.mod_reports == [["x" * 100, BOT]]
    assert (kinds(site.writes()), site.public_writes()) == (["report"], [])


def test_a_report_vanishes_from_a_filtered_item(site, seen, comment):
    site.automod_filter(comment)
    seen.report("lost")
    assert (site.item(comment).mod_reports, site.writes()) == ({}, [])


@pytest.mark.parametrize(
    ("type_", "author"), [("public", BOT), ("public_as_subreddit", "Books-ModTeam")]
)
def test_a_public_removal_message_is_a_distinguished_reply(site, reddit, seen, type_, author):
    site.remove(seen.fullname)
    sent = seen.mod.send_removal_message(message="Sorry", type=type_)
    [found] = reddit.redditor(author).comments.new()
    assert (found, found.parent_id, found.distinguished) == (sent, seen.fullname, "moderator")
    assert kinds(site.public_writes()) == ["removal_message"]


@pytest.mark.parametrize("type_", ["private", "private_exposed"])
def test_a_private_removal_message_is_modmail_to_the_author(site, reddit, post, type_):
    site.remove(post)
    next(reddit.info(fullnames=[post])).mod.send_removal_message(
        message="Sorry", title="Gone", type=type_
    )
    [found] = reddit.subreddit("books").modmail.conversations(state="archived")
    assert (found.subject, found.participant.name) == ("Gone", "poster")
    assert kinds(site.public_writes()) == ["removal_message"]


def test_a_comment_is_public_until_it_is_removed(site, reddit, seen):
    mine = seen.reply("first")
    mine.mod.distinguish()
    mine.mod.remove()
    assert mine.edit("second").body == "second"
    mine.delete()
    assert kinds(site.writes()) == ["comment", "distinguish", "remove", "edit", "delete"]
    assert kinds(site.public_writes()) == ["comment", "distinguish", "remove"]
    assert list(reddit.redditor(BOT).comments.new()) == []


def test_only_the_bots_own_text_can_be_changed(site, seen, comment):
    seen.delete()
    with pytest.raises(Forbidden):
        seen.edit("changed")
    assert site.item(comment).body == "A comment"


def test_replies_fail_on_locked_archived_and_deleted_items(site, seen, post, comment):
    site.lock(post)
    assert seen.reply("moderators may").body == "moderators may"
    site.set_moderator("books", BOT, ["mail"])
    assert error_of(lambda: seen.reply("r")) == "THREAD_LOCKED"
    site.archive(post)
    assert error_of(lambda: seen.reply("r")) == "TOO_OLD"
    site.delete(comment)
    assert error_of(lambda: seen.reply("r")) == "DELETED_COMMENT"


def test_notes_are_made_listed_and_deleted(site, reddit, seen, comment):
    notes = reddit.subreddit("books").mod.notes
    made = [notes.create(note=f"note {n}", thing=seen) for n in range(102)]
    made.pop(0).delete()
    listed = list(notes.redditors("commenter", limit=None))
    assert [note.id for note in listed] == [note.id for note in reversed(made)]
    assert {note.item for note in site.notes()} == {comment}
    assert site.public_writes() == []


def test_a_note_needs_short_text_and_a_living_author(site, reddit, seen):
    notes = reddit.subreddit("books").mod.notes
    assert error_of(lambda: notes.create(note="x" * 251, thing=seen)) == "TOO_LONG"
    site.delete_account("commenter")
    assert error_of(lambda: notes.create(note="x", thing=seen)) == "USER_DOESNT_EXIST"


def test_a_discussion_shows_who_replied_and_stays_private(site, reddit):
    modmail = reddit.subreddit("books").modmail
    first, second = (modmail.create(subject=s, body="b", recipient=None) for s in "12")
    site.reply_modmail(first.id, "pause")
    site.reply_modmail(first.id, "resume", by="outsider")
    assert first.reply(body="done").body_markdown == "done"
    assert list(modmail.conversations(state="mod", sort="recent")) == [first, second]
    assert list(modmail.conversations(state="all")) == []
    messages = modmail(first.id).messages
    assert [one.author.is_subreddit_mod for one in messages] == [True, True, False, True]
    assert site.public_writes() == []


def test_only_internal_replies_are_hidden_from_a_user(site, reddit):
    asked = site.send_modmail("books", "Why?", "Tell me", by="poster")
    [found] = reddit.subreddit("books").modmail.conversations(state="new")
    found.reply(body="between us", internal=True)
    found.reply(body="because")
    assert [(write.target, write.text) for write in site.public_writes()] == [(asked, "because")]


@pytest.mark.parametrize(("subject", "body"), [(101, 1), (1, 10_001)])
def test_modmail_has_length_limits(site, reddit, subject, body):
    create = reddit.subreddit("books").modmail.create
    too_long = {"subject": "x" * subject, "body": "x" * body, "recipient": None}
    assert error_of(lambda: create(**too_long)) == "TOO_LONG"
    assert site.modmail() == []


@pytest.mark.parametrize(
    ("path", "needed"),
    [
        ("/api/remove", "posts"),
        ("/api/approve", "posts"),
        ("/api/mod/notes", "access"),
        ("/api/mod/conversations", "mail"),
    ],
)
def test_each_write_needs_its_permission(site, http, comment, path, needed):
    form = {"id": comment, "subreddit": "books", "user": "commenter", "note": "n"}
    form |= {"srName": "books", "subject": "s", "body": "b"}
    site.set_moderator("books", BOT, {"posts", "access", "mail", "wiki"} - {needed})
    assert (http("POST", path, **form).status_code, site.writes()) == (403, [])
    site.set_moderator("books", BOT, [needed])
    assert http("POST", path, **form).ok
