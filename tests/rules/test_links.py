import json

import pytest

from rules import Source, linked_wiki_pages
from rules.links import MAX_PAGES


def pages(text, kind="sidebar"):
    return linked_wiki_pages([Source(kind, kind, text)], "Bikes")


@pytest.mark.parametrize(
    "link",
    [
        "[a](/r/bikes/wiki/house_rules)",
        "[a](https://old.reddit.com/r/BIKES/w/House_Rules/#wiki_one)",
        "[a](//reddit.com/r/bikes/wiki/house_rules?v=1)",
        "See r/bikes/wiki/house\\_rules.",
        "https://www.reddit.com/r/bikes/about/wiki/house_rules",
    ],
)
def test_each_way_of_linking(link):
    assert pages(link) == ["house_rules"]
    assert pages(json.dumps([{"description": f"x\n{link}"}]), "list") == ["house_rules"]


@pytest.mark.parametrize(
    "address",
    [
        *(f"/r/bikes/wiki/{page}" for page in ("config/automoderator", "usernotes", "toolbox")),
        *(f"/r/bikes/wiki/{page}" for page in ("pages", "revisions/rules", "%63onfig/sidebar")),
        "/r/bikes/wiki/a%2F..%2Fsecret",
        "/r/cars/wiki/rules",
        "/r/bikes/winter",
        "/wiki/reddiquette",
        "https://example.com/r/bikes/wiki/rules",
        "https://notreddit.com/r/bikes/wiki/rules",
    ],
)
def test_what_is_never_read(address):
    assert pages(f"[Rules]({address})") == []


def test_rule_pages_come_first_and_the_number_is_bounded():
    text = " ".join(f"/r/bikes/wiki/a{number}" for number in range(30))
    found = pages(f"{text} [Our rules](/r/bikes/wiki) /r/bikes/wiki/posting_guidelines")
    assert found[:3] == ["posting_guidelines", "index", "a0"]
    assert len(found) == MAX_PAGES


def test_links_on_wiki_pages_are_not_followed():
    assert pages("/r/bikes/wiki/rules", "wiki") == []
