import subprocess
import sys

import pytest

from bot.errors import RedditRejectedError
from bot.reddit import limits
from bot.reddit.values import Note, OwnComment, RemovalReason
from bot.sandbox import BOT
from tests.support.reddit import NOW

AWKWARD = 'a&b=c + "quotes" \\ é 日本\nline'


@pytest.fixture
def post(site):
    return site.post("books", "A thread", "Its text", author="ann")


def test_moderators_come_with_their_permissions(site, reddit):
    site.set_moderator("books", BOT, ["posts", "mail"])
    assert reddit.moderators("books") == {"practice_mod": {"all"}, BOT: {"posts", "mail"}}


def test_a_removal_is_not_spam_unless_asked(site, reddit, post):
    reddit.remove(post)
    assert site.item(post).state == "removed"
    reddit.remove(post, spam=True)
    assert site.item(post).state == "spam"
    reddit.approve(post)
    item = reddit.items([post])[post]
    assert (item.approved_by, item.approved_at, item.removed_by) == (BOT, NOW, None)


@pytest.mark.parametrize(
    ("happening", "held_by", "removed_by"),
    [
        ("automod_filter", "AutoModerator", None),
        ("spam_filter", "reddit", None),
        ("automod_remove", None, "AutoModerator"),
        ("admin_remove", None, "Anti-Evil Operations"),
        ("remove", None, "practice_mod"),
        ("delete", None, None),
    ],
)
def test_posts_and_comments_show_what_hides_them(
    site, reddit, post, happening, held_by, removed_by
):
    names = [post, site.comment(post, "Text")]
    for name in names:
        getattr(site, happening)(name)
    seen = [(one.held_by, one.removed_by, one.deleted) for one in reddit.items(names).values()]
    assert seen == [(held_by, removed_by, happening in ("delete", "admin_remove"))] * 2


def test_a_report_arrives_as_written_up_to_the_limit(reddit, post):
    with pytest.raises(RedditRejectedError, match="TOO_LONG"):
        reddit.report(post, "x" * (limits.REPORT_REASON + 1))
    reason = AWKWARD.ljust(limits.REPORT_REASON, "x")
    reddit.report(post, reason)
    assert reddit.items([post])[post].mod_reports == ((reason, BOT),)


def test_a_removal_gets_the_teams_reason(site, reddit, post):
    [reason] = reddit.removal_reasons("books")
    assert reason == RemovalReason(reason.id, "Civil", "Be nice.")
    reddit.remove(post)
    reddit.add_removal_reason(post, reason.id, AWKWARD)
    assert (site.item(post).reason_title, site.item(post).mod_note) == ("Civil", AWKWARD)


@pytest.mark.parametrize("on_comment", [False, True])
def test_a_notice_by_comment_can_be_found_and_retracted(site, reddit, post, on_comment):
    target = site.comment(post, "Text") if on_comment else post
    reddit.remove(target)
    notice = reddit.send_removal_notice(target, "A long title " * 9, AWKWARD, "comment")
    assert reddit.own_comments() == [OwnComment(notice, target, AWKWARD, NOW)]
    reddit.delete(notice)
    assert reddit.own_comments() == []


def test_a_notice_by_modmail_can_be_found(reddit, post):
    reddit.remove(post)
    reddit.send_removal_notice(post, "Civil", "Be nice.", "modmail")
    [thread] = reddit.conversations(["books"], "archived")
    assert (thread.subject, thread.participant) == ("Civil", "ann")
    assert thread.last_message.body.startswith("Be nice.")


def test_a_comment_is_read_back_with_its_removal(site, reddit, post):
    comment = reddit.comment(post, AWKWARD)
    reddit.remove(comment)
    assert reddit.own_comments() == [OwnComment(comment, post, AWKWARD, NOW, removed=True)]
    site.delete(post)
    with pytest.raises(RedditRejectedError, match="DELETED_LINK"):
        reddit.comment(post, "Text")


def test_a_note_is_read_back_and_deleted(site, reddit, post):
    note = reddit.add_note("books", "ann", post, AWKWARD)
    assert reddit.notes("books", "ann") == [Note(note, BOT, post, AWKWARD, NOW)]
    reddit.delete_note("books", "ann", note)
    assert reddit.notes("books", "ann") == []
    site.delete_account("ann")
    with pytest.raises(RedditRejectedError, match="USER_DOESNT_EXIST"):
        reddit.add_note("books", "ann", post, "Text")


def test_a_discussion_stays_among_moderators_and_in_order(site, reddit):
    thread = reddit.start_discussion("books", "Subject", "First")
    site.reply_modmail(thread, "pause")
    last = reddit.reply(thread, AWKWARD)
    messages = reddit.messages(thread)
    assert [(one.author, one.body, one.internal) for one in messages] == [
        (BOT, "First", True),
        ("practice_mod", "pause", True),
        (BOT, AWKWARD, True),
    ]
    [listed] = reddit.conversations(["books"], "mod")
    assert (listed.id, listed.community, listed.participant) == (thread, "books", None)
    assert (listed.last_message, listed.last_message.id) == (messages[-1], last)
    assert site.public_writes() == []


def test_the_light_modules_do_not_load_praw():
    code = (
        "import sys, bot.reddit.limits, bot.reddit.parse, bot.checks.access;"
        "sys.exit('prawcore' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
