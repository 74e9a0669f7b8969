import pytest

from bot.checks.access import missing_access, needed_scopes
from bot.reddit.scopes import SCOPES
from bot.sandbox import BOT
from bot.settings import CommunitySettings
from tests.support.reddit import client, practice_books


@pytest.fixture
def site():
    with practice_books() as site:
        yield site


def lacking(site, **settings):
    reddit = client(site)
    community = CommunitySettings(name="books", **settings)
    return missing_access(reddit, community, reddit.moderators("books"))


def quoted(lines):
    return [line.split('"')[1] for line in lines]


@pytest.mark.parametrize(
    ("held", "settings", "missing"),
    [
        (["all"], {"mode": "enforce"}, []),
        (["posts", "mail", "access"], {}, []),
        (["posts"], {}, ["mail", "access"]),
        (["posts"], {"trace": "comment"}, ["mail", "access"]),
        (["posts"], {"mode": "silent"}, []),
        (["mail"], {"mode": "silent"}, ["posts"]),
    ],
)
def test_permissions_are_asked_for_as_the_settings_need_them(site, held, settings, missing):
    site.set_moderator("books", BOT, held)
    assert quoted(lacking(site, **settings)) == missing


@pytest.mark.parametrize(
    ("settings", "missing"),
    [
        ({"mode": "silent"}, ["modlog"]),
        ({"mode": "shadow"}, ["modlog", "report"]),
        ({"mode": "enforce", "trace": "note"}, ["modlog", "modposts"]),
    ],
)
def test_scopes_are_asked_for_as_the_settings_need_them(site, settings, missing):
    site.revoke_scopes("modlog", "report", "modposts")
    assert quoted(lacking(site, **settings)) == missing


def test_an_account_that_does_not_moderate_is_told_so(site):
    site.set_moderator("books", BOT, None)
    [line] = lacking(site)
    assert line.startswith("u/modgate is not a moderator of r/books")


@pytest.mark.parametrize("trace", ["report", "note", "comment"])
def test_init_asks_for_every_scope_that_a_setting_can_need(trace):
    widest = CommunitySettings(name="books", mode="enforce", trace=trace, removal_notice="comment")
    assert needed_scopes(widest) <= SCOPES.keys()
