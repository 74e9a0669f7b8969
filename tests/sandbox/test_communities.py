import pytest
from prawcore import Redirect

from bot.sandbox import BOT, ListedRule


def test_praw_reads_every_source_of_rules(reddit):
    books = reddit.subreddit("books")
    assert [(rule.short_name, rule.kind, rule.priority) for rule in books.rules] == [
        ("Be civil", "comment", 0),
        ("No spam", "all", 1),
    ]
    assert books.description == "Welcome"
    assert [w.text for w in books.widgets.sidebar if w.kind == "textarea"] == ["No piracy."]
    assert [page.name for page in books.wiki] == ["config/sidebar", "guide", "rules"]
    assert books.wiki["rules"].content_md == "In full"
    assert [books.wiki[page].mod.settings()["permlevel"] for page in ("rules", "guide")] == [0, 2]
    assert {mod.name: mod.mod_permissions for mod in books.moderator()} == {
        "practice_mod": ["all"],
        BOT: ["all"],
    }


def test_an_unknown_community_redirects(reddit):
    with pytest.raises(Redirect):
        reddit.get("/r/absent/about")


def test_changes_are_served_and_logged(site, reddit):
    site.set_rules("books", ["No spam", ListedRule("Be civil", "Changed"), "New"])
    site.set_rules("books", ["No spam"])
    site.set_sidebar("books", "Changed")
    site.set_widgets("books", {})
    site.set_wiki_page("books", "rules", "In full", restricted=True)
    site.set_wiki_page("books", "faq", "New")
    site.set_moderator("books", "ann")
    assert " ".join(entry.action for entry in site.log("books")) == (
        "editrule createrule reorderrules deleterule deleterule editsettings community_widgets "
        "wikipermlevel wikirevise addmoderator"
    )
    books = reddit.subreddit("books")
    assert ([str(rule) for rule in books.rules], books.description) == (["No spam"], "Changed")


@pytest.mark.parametrize(
    ("permission", "enabled", "page", "status", "reason"),
    [
        ("posts", True, "guide", 403, "MAY_NOT_VIEW"),
        ("posts", True, "absent", 404, "PAGE_NOT_FOUND"),
        ("wiki", True, "absent", 404, "PAGE_NOT_CREATED"),
        ("posts", False, "rules", 403, "WIKI_DISABLED"),
        ("posts", True, "settings/rules", 403, "MOD_REQUIRED"),
        ("wiki", True, "a page!", 400, "INVALID_PAGE_NAME"),
    ],
)
def test_wiki_errors_give_their_reason(site, http, permission, enabled, page, status, reason):
    site.set_moderator("books", BOT, [permission])
    site.community("books").wiki_enabled = enabled
    reply = http("GET", f"/r/books/wiki/{page}")
    assert (reply.status_code, reply.json()["reason"]) == (status, reason)
