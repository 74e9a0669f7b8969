from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from prawcore import BadRequest, Forbidden, NotFound

from bot.sandbox import BOT


def names(items):
    return [item.fullname for item in items]


def queued(reddit, where="books", **options):
    return list(reddit.subreddit(where).mod.modqueue(limit=None, **options))


def logged(reddit, where="books", **options):
    return list(reddit.subreddit(where).mod.log(**{"limit": None} | options))


@pytest.mark.parametrize(
    ("steps", "expected", "in_queue"),
    [
        ("report", {"banned_by": None, "num_reports": 1, "user_reports": [[None, 1]]}, True),
        ("automod_report", {"mod_reports": [["", "AutoModerator"]]}, True),
        (
            "report automod_filter",
            {
                "banned_by": "AutoModerator",
                "removed": False,
                "num_reports": 0,
                "removed_by_category": "automod_filtered",
            },
            True,
        ),
        ("spam_filter", {"banned_by": True, "removed_by_category": "reddit"}, True),
        ("automod_remove", {"banned_by": "AutoModerator", "removed": True}, False),
        ("report remove", {"banned_by": "practice_mod", "removed": True}, False),
        ("report admin_remove", {"selftext": "[ Removed by Reddit ]"}, False),
        ("automod_filter approve", {"banned_by": None, "approved": True}, False),
        ("approve report", {"approved_by": "practice_mod", "num_reports": 1}, True),
        ("ignore_reports report", {"ignore_reports": True}, False),
        (
            "report delete remove",
            {"author": None, "selftext": "[deleted]", "removed": False},
            False,
        ),
    ],
)
def test_an_items_state_shows_in_its_fields(site, reddit, post, steps, expected, in_queue):
    for step in steps.split():
        getattr(site, step)(post)
    [seen] = reddit.info(fullnames=[post])
    assert {key: vars(seen)[key] for key in expected} == expected
    assert names(queued(reddit)) == [one.name for one in site.queue("books")] == [post] * in_queue


def test_the_queue_sorts_by_creation_and_ends_at_a_thousand(site, reddit, post, clock):
    made = [site.comment(post, "c", created=clock.now - timedelta(minutes=n)) for n in range(1050)]
    for name in reversed(made):
        site.report(name)
    assert names(queued(reddit)) == made[:1000]
    assert sum(request.path.endswith("modqueue") for request in site.requests) == 10
    newer = reddit.subreddit("books").mod.modqueue(limit=2, params={"before": made[5]})
    assert names(newer) == made[3:5]


def test_a_cursor_that_left_the_queue_gives_an_empty_page(site, reddit, post, comment):
    site.report(post)
    site.report(comment)
    assert names(queued(reddit, params={"after": comment})) == [post]
    site.approve(comment)
    assert queued(reddit, params={"after": comment}) == []


def test_the_other_queues(site, reddit, post, comment):
    site.report(post)
    site.spam_filter(comment)
    site.edit(comment, "changed")
    mod = reddit.subreddit("books").mod
    assert names(mod.reports()) == names(mod.modqueue(only="submissions")) == [post]
    assert names(mod.spam()) == names(mod.edited()) == [comment]


def test_merged_listings_silently_omit_what_is_not_permitted(site, reddit, post):
    site.add_community("films", bot_permissions=["mail"])
    site.add_community("games", bot_permissions=None)
    for name in (post, site.post("films", "f"), site.post("games", "g")):
        site.automod_filter(name)
    for merged in ("books+films+games", "mod"):
        assert names(queued(reddit, merged)) == [post]
        assert [entry.subreddit for entry in logged(reddit, merged)] == ["films", "Books"]
    with pytest.raises(Forbidden):
        queued(reddit, "films")
    with pytest.raises(Forbidden):
        logged(reddit, "games")
    assert [one.display_name for one in reddit.user.moderator_subreddits()] == ["Books", "films"]


def test_the_log_pages_both_ways_and_forgets_after_ninety_days(site, reddit, post, clock):
    site.remove(post, at=clock.now - timedelta(days=91))
    for _ in range(1100):
        site.approve(post)
    expired, *kept = [entry.id for entry in site.log("books")]
    assert [entry.id for entry in logged(reddit)] == kept[::-1]
    assert sum(request.path.endswith("log") for request in site.requests) == 3
    newer = logged(reddit, limit=2, params={"before": kept[5]})
    assert [entry.id for entry in newer] == [kept[7], kept[6]]
    assert logged(reddit, params={"before": expired}) == []


def test_the_log_tells_who_did_what(site, reddit, post, comment):
    site.automod_filter(comment, "slur list")
    site.remove(comment, by="ann", reason="Be civil")
    site.remove(post, by="ann", spam=True)
    next(reddit.info(fullnames=[post])).mod.approve()
    assert [(e.action, str(e.mod), e.details, e.description) for e in logged(reddit)] == [
        ("approvelink", BOT, "unspam", None),
        ("spamlink", "ann", "spam", None),
        ("addremovalreason", "ann", None, "Be civil"),
        ("removecomment", "ann", "remove", None),
        ("removecomment", "AutoModerator", "slur list", None),
    ]
    [found] = logged(reddit, action="removecomment", mod="ann")
    assert found.target_fullname == comment
    assert [event.action for event in site.item(post).history] == [
        "submit",
        "spamlink",
        "approvelink",
    ]


def test_info_skips_unknown_names_and_takes_a_hundred(reddit, post):
    assert names(reddit.info(fullnames=["t1_absent", post])) == [post]
    with pytest.raises(BadRequest):
        reddit.get("/api/info", params={"id": ",".join([post] * 101)})


def test_lazy_models_load_their_thread(site, reddit, comment):
    lazy = reddit.comment(site.comment(comment, "deeper")[3:])
    assert lazy.submission.title == "A title"
    assert [one.body for one in lazy.submission.comments.list()] == ["A comment", "deeper"]
    assert lazy.parent().author.link_karma == 1


def test_a_deleted_account_leaves_its_text(site, reddit, comment):
    site.delete_account("Commenter")
    [seen] = reddit.info(fullnames=[comment])
    assert (seen.author, seen.body) == (None, "A comment")
    with pytest.raises(NotFound):
        reddit.get("/user/commenter/about")


def test_the_world_can_be_played_from_many_threads(site, reddit, post):
    def report_one(_):
        name = site.comment(post, "c")
        site.report(name)
        return name

    with ThreadPoolExecutor(8) as pool:
        made = set(pool.map(report_one, range(300)))
    assert names(queued(reddit)) == sorted(made, reverse=True)
