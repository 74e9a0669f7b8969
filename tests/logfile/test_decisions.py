import pytest

from bot.items import Action, Content, Context

REMOVE, APPROVE = Action.REMOVE, Action.APPROVE


def entry(action, mod="ann", second=0, **fields):
    return {
        "id": f"ModAction_{second}",
        "created_utc": 1_700_000_000 + second,
        "action": action,
        "mod": mod,
        "subreddit": "Books",
        "target_fullname": "t1_a",
        "target_body": "some words",
    } | fields


FILTERED = entry("removecomment", "AutoModerator", details="Word list")
REASON = entry("addremovalreason", second=2, description="Be civil")
IGNORED = entry("ignorereports", second=1)


@pytest.mark.parametrize(
    ("newest_first", "outcome"),
    [
        ([entry("spamcomment", details="confirm_spam")], (REMOVE, None, None)),
        ([entry("approvecomment", "bo", 1), entry("removecomment")], (APPROVE, None, None)),
        ([entry("approvecomment", "bo"), entry("removecomment")], (APPROVE, None, None)),
        ([IGNORED], (APPROVE, None, None)),
        ([IGNORED, entry("removecomment")], (REMOVE, None, None)),
        ([entry("removecomment", second=2), IGNORED], (REMOVE, None, None)),
        ([IGNORED, FILTERED], (None, None, "Word list")),
        ([FILTERED], (None, None, "Word list")),
        ([FILTERED | {"details": "remove"}], (None, None, "")),
        ([entry("approvecomment", second=1), FILTERED], (APPROVE, None, "Word list")),
        ([FILTERED, entry("approvecomment", second=-1)], (APPROVE, None, "Word list")),
        ([entry("removecomment", "reddit", 1), entry("approvecomment")], (APPROVE, None, None)),
        ([REASON, entry("removecomment", details="remove")], (REMOVE, "Be civil", None)),
        ([entry("removecomment", second=3), REASON], (REMOVE, "Be civil", None)),
        ([entry("approvecomment", second=3), REASON], (APPROVE, None, None)),
        (
            [entry("removecomment", second=4), entry("approvecomment", second=3), REASON],
            (REMOVE, None, None),
        ),
        (
            [entry("removecomment", second=1, target_body="[removed]"), entry("approvecomment")],
            (REMOVE, None, None),
        ),
        (
            [entry("removecomment", second=1, target_body="edited"), entry("approvecomment")],
            (REMOVE, None, None),
        ),
    ],
)
def test_one_items_entries_become_one_row(read, newest_first, outcome):
    log = read(newest_first)
    assert [(row.human, row.rule, row.automod_reason) for row in log.rows] == [outcome]
    assert log.skipped.total() == len(newest_first) - 1
    assert (log.rows[0].id, log.dated, log.community) == ("t1_a", True, "books")


def test_everything_else_is_counted_by_reason(read):
    entries = [
        entry("removecomment"),
        *(entry("removecomment", mod) for mod in ("Anti-Evil Operations", "u/Helper", None)),
        entry("approvecomment", "AutoModerator"),
        entry("banuser", target_fullname=None, target_body=None),
        entry("an_action_added_later"),
        REASON | {"target_fullname": "t1_other"},
        *(
            entry("removecomment", target_fullname=f"t1_{n}", target_body=body)
            for n, body in enumerate(["[deleted]", "[ Removed by Reddit ]", " "])
        ),
    ]
    log = read(entries, bots=["helper"])
    assert len(log.rows) == 1
    assert log.skipped == {
        "done by Reddit or another bot": 4,
        "not a removal or approval": 3,
        "text deleted or missing": 3,
    }


def test_a_reused_id_loses_no_row_and_a_repeated_item_keeps_its_last_decision(read):
    log = read("id,text,action\n1,a,remove\n1,b,remove\n1#2,c,keep\n1,a,approve\n,d,keep\n2,e,\n")
    assert [(row.id, row.content.body, row.human) for row in log.rows] == [
        ("1", "b", REMOVE),
        ("1#2", "c", APPROVE),
        ("1#3", "a", APPROVE),
        ("line-6", "d", APPROVE),
    ]
    assert log.skipped == {"further entries for the same item": 1, "no decision given": 1}


def test_optional_fields(read):
    post, comment = read(
        "id,text,action,title,url,kind,post,parent,moderator,permalink,automod_reason\n"
        "1,,approve,News,https://example.com,post,,,,/r/a/1,\n"
        "2,No,,,,comment,News,Yes,,,Too short\n"
    ).rows
    assert post.content == Content("post", "", "News", "https://example.com")
    assert (post.human, post.permalink, post.automod_reason) == (APPROVE, "/r/a/1", None)
    assert (comment.content, comment.context) == (Content("comment", "No"), Context("News", "Yes"))
    assert (comment.human, comment.automod_reason) == (None, "Too short")


def test_a_comments_title_is_context_not_its_own_words(read):
    (row,) = read([entry("removecomment", target_title="News")]).rows
    assert (row.content.text, row.context.post) == ("some words", "News")


def test_a_mixed_log_needs_a_choice_of_community(read, refusal):
    entries = [entry("removecomment"), entry("removelink", subreddit="DIY", target_fullname="t3_b")]
    assert 'mixes 2 subreddits, such as "books", "diy"' in refusal(entries)
    assert 'no row is from "cats"' in refusal(entries, community="cats")
    log = read(entries, community="r/DIY")
    assert [(row.id, row.content.kind) for row in log.rows] == [("t3_b", "post")]
    assert (log.community, log.skipped) == ("diy", {"from another subreddit": 1})


@pytest.mark.parametrize("by", ["reddit", "Anti-Evil Operations", "SpamBot"])
def test_ignoring_the_reports_of_what_others_hid_is_no_decision(read, by):
    log = read([entry("approvelink", target_fullname="t3_b"), IGNORED, entry("removecomment", by)])
    assert [row.id for row in log.rows] == ["t3_b"]
    assert log.skipped == {"done by Reddit or another bot": 1, "not a removal or approval": 1}


def test_a_row_has_its_author_its_moderator_and_reddits_filter(read):
    approval = entry("approvecomment", second=1, target_author="[deleted]")
    (row,) = read([approval, entry("removecomment", "reddit", target_author="cy")]).rows
    assert (row.moderator, row.author, row.queued_by) == ("ann", "cy", "reddit")


def test_only_a_post_has_flair_and_changing_it_makes_no_other_item(read):
    comment, post = read(
        "id,text,action,kind,Author,Post Flair\n1,a,keep,post,u/cy,Help\n"
        "2,b,Ignore reports,comment,,Help\n1,a,remove,post,u/cy,Solved\n"
    ).rows
    assert (post.content.flair, post.author, post.human) == ("Solved", "cy", REMOVE)
    assert (comment.content.flair, comment.author, comment.human) == ("", None, APPROVE)


def test_a_person_with_a_bots_name_is_read_once_the_team_says_so(read):
    entries = [entry("removecomment", "IAmNotABot"), entry("removelink", target_fullname="t3_b")]
    assert len(read(entries).rows) == 1
    assert len(read(entries, people=["iamnotabot"]).rows) == 2
