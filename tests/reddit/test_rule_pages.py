import pytest

import rules
from bot.errors import RedditAccessError, RedditUnavailableError
from bot.sandbox import BOT, Fault
from tests.support.reddit import served

SIDEBAR = "See /r/garden/wiki/rules, /r/garden/wiki/guide and /r/garden/wiki/gone."


@pytest.fixture(autouse=True)
def garden(site):
    return site.add_community(
        "garden",
        rules=["Be civil"],
        sidebar=SIDEBAR,
        widgets={"More": "No selling."},
        wiki={"rules": "Seeds may be swapped.", "unlinked": "Old text."},
        restricted_wiki={"guide": "For moderators."},
    )


def wiki(sources):
    return {source.name: source.text for source in sources if source.kind == "wiki"}


@pytest.mark.parametrize("permissions", [["all"], ["posts"]])
def test_only_public_linked_pages_are_read(site, reddit, permissions):
    site.set_moderator("garden", BOT, permissions)
    listed, *others = reddit.rule_sources("garden")
    assert [rule.title for rule in rules.parse(listed)] == ["Be civil"]
    assert others == [
        rules.Source("sidebar", "sidebar", SIDEBAR),
        rules.Source("widget", "More", "No selling."),
        rules.Source("wiki", "rules", "Seeds may be swapped."),
    ]
    assert served(site, "/wiki/guide") == []


def test_a_wiki_that_is_switched_off_is_not_public(reddit, garden):
    garden.wiki_enabled = False
    assert wiki(reddit.rule_sources("garden")) == {}


def test_named_pages_are_read_even_if_restricted(reddit):
    named = ["/Guide", "unlinked", "rules", "typo", "pages", "../about/log", "a b?c"]
    assert sorted(wiki(reddit.rule_sources("garden", named))) == ["guide", "rules", "unlinked"]


def test_a_named_page_that_cannot_be_read_names_the_permission(site, reddit):
    site.set_moderator("garden", BOT, ["posts"])
    with pytest.raises(RedditAccessError, match='"wiki" permission'):
        reddit.rule_sources("garden", ["guide"])


@pytest.mark.parametrize("fault", [Fault.ERROR_BEFORE, Fault.GARBAGE, Fault.FORBIDDEN])
def test_no_failed_fetch_looks_like_a_change_of_rules(site, reddit, fault):
    reddit.rule_sources("garden")
    for skip in range(reddit.requests_made):
        site.faults.fail(fault, skip=skip, times=3)
        with pytest.raises((RedditUnavailableError, RedditAccessError)):
            reddit.rule_sources("garden")
