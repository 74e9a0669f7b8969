"""Every field that we send is one that Reddit was recorded sending, with the same type."""

import json
from collections import defaultdict

import pytest

from tests.support.data import DATA, needs_data

pytestmark = needs_data

KEYED_BY_ID = {".items", ".messages", ".removal.data"}


def fields(value, path="", found=None):
    found = defaultdict(set) if found is None else found
    found[path].add(type(value).__name__)
    if isinstance(value, list):
        for element in value:
            fields(element, f"{path}[]", found)
    elif isinstance(value, dict):
        kind = value.get("kind") if "short_name" not in value else None
        for key, inner in value.items():
            step = "*" if path in KEYED_BY_ID else key
            fields(inner, f"{path}{f'<{kind}>' if kind else ''}.{step}", found)
    return found


def recorded(name):
    return json.loads((DATA / "reddit-replies" / f"{name}.json").read_text())


def strays(ours, *theirs, root=""):
    known = defaultdict(set)
    for body in theirs:
        fields(body, root, known)
    return {
        path
        for path, types in fields(ours, root).items()
        if path not in known
        or (known[path] != {"NoneType"} and not types - {"NoneType"} <= known[path])
    }


def test_the_comparison_notices_a_wrong_name_or_type():
    assert strays({"a": 1, "b": [{"c": 1}], "d": None}, {"a": "", "b": [{}], "d": 1}) == {
        ".a",
        ".b[].c",
    }


def test_items_in_every_state(site, http, post):
    for change in (site.report, site.automod_report, site.automod_filter, site.spam_filter):
        change(site.post("books", "Picture", media="image"))
        change(site.post("books", "Text", "Body"))
        change(site.comment(post, "Reply"))
    ours = http("GET", "/r/books/about/modqueue").json()
    assert len(ours["data"]["children"]) == 12
    theirs = [recorded(name)["body"] for name in ("modqueue-2016", "modqueue-2019", "spam", "info")]
    # Reddit's two kinds of item share these fields, but the recordings lack some pairings.
    for body in (ours, *theirs):
        for child in body["data"]["children"]:
            child["kind"] = "item"
    assert strays(ours, *theirs) == set()


def test_a_comment_by_id_has_no_fields_of_its_post(http, comment):
    assert strays(http("GET", "/api/info", id=comment).json(), recorded("info")["body"]) == set()


def test_a_log_entry_has_exactly_the_recorded_fields(site, http, post, comment):
    site.remove(post)
    site.approve(comment)
    ours, theirs = http("GET", "/r/books/about/log").json(), recorded("modlog")["body"]
    assert strays(ours, theirs) == set()
    assert fields(ours).keys() == fields(theirs).keys()


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("rules", "/r/books/about/rules"),
        ("widgets", "/r/books/api/widgets"),
        ("wiki-page", "/r/books/wiki/rules"),
        ("wiki-pages", "/r/books/wiki/pages"),
        ("wiki-404", "/r/books/wiki/absent"),
        ("removal-reasons", "/api/v1/books/removal_reasons"),
    ],
)
def test_community_pages(http, name, path):
    ours, theirs = http("GET", path), recorded(name)
    root = ".removal" if name == "removal-reasons" else ""
    assert ours.status_code == theirs["status"]
    assert ours.json().keys() == theirs["body"].keys()
    assert strays(ours.json(), theirs["body"], root=root) == set()


def test_notes(http, comment):
    whose = {"subreddit": "books", "user": "commenter"}
    created = http("POST", "/api/mod/notes", note="n", reddit_id=comment, label="BAN", **whose)
    assert fields(created.json()) == fields(recorded("note-created")["body"])
    listed = http("GET", "/api/mod/notes", **whose).json()
    assert strays(listed, recorded("notes")["body"]) == set()
    assert listed.keys() == recorded("notes")["body"].keys()


def test_modmail(http):
    theirs = [recorded(name) for name in ("modmail-created", "modmail-internal-reply")]
    created = http("POST", "/api/mod/conversations/", srName="books", subject="s", body="b")
    path = f"/api/mod/conversations/{created.json()['conversation']['id']}"
    for ours in (created, http("POST", path, body="more", isInternal=True)):
        assert ours.status_code == 201
        assert strays(ours.json(), *(one["body"] for one in theirs)) == set()


def test_report_and_removal_message(site, http, comment):
    assert http("POST", "/api/report", id=comment, reason="r").json() == recorded("report")["body"]
    site.remove(comment)

    def send(title):
        asked = {"item_id": [comment], "message": "m", "title": title, "type": "public"}
        return http("POST", "/api/v1/modactions/removal_comment_message", json=json.dumps(asked))

    assert send("x" * 51).json() == recorded("removal-message-400")["body"]
    later_comment = recorded("info")["body"]["data"]["children"][0]["data"]
    sent = send("x" * 50).json()
    assert strays(sent, recorded("removal-message")["body"], later_comment) == set()
