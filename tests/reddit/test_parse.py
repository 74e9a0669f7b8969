import json
from datetime import UTC, datetime

import pytest

from bot.errors import RedditUnavailableError
from bot.items import Content, Item
from bot.reddit import parse, shapes
from tests.support.data import DATA, needs_data

COMMON = {"subreddit": "Books", "created_utc": 60.0, "author": "ann", "edited": False}
COMMENT = COMMON | {"name": "t1_c", "body": "Text", "link_id": "t3_p", "parent_id": "t3_p"}
POST = COMMON | {"name": "t3_p", "title": "Title", "selftext": "Text", "is_self": True, "url": "/p"}


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def recorded(name):
    return json.loads((DATA / "reddit-replies" / f"{name}.json").read_text())["body"]


def test_a_comment_is_read_whole():
    fields = {
        "parent_id": "t1_b",
        "edited": 90.0,
        "num_reports": -1,
        "user_reports": [["Rude", 2, False, True], [None, 1]],
        "mod_reports": [[None, "mod"], ["Look", "AutoModerator", "extra"]],
        "approved_by": "mod",
        "approved_at_utc": 70,
        "author_flair_text": None,
        "distinguished": "moderator",
    }
    assert parse.item(COMMENT | fields) == Item(
        id="t1_c",
        community="books",
        content=Content("comment", "Text"),
        created_at=at(60),
        author="ann",
        post_id="t3_p",
        parent_id="t1_b",
        edited_at=at(90),
        user_reports=("Rude", ""),
        mod_reports=(("", "mod"), ("Look", "AutoModerator")),
        approved_by="mod",
        approved_at=at(70),
        distinguished=True,
    )


def test_only_a_link_post_has_an_address():
    assert parse.item(POST).content == Content("post", "Text", "Title")
    link = POST | {"is_self": False, "url": "https://example.org/a", "post_hint": "link"}
    assert parse.item(link).content == Content("post", "Text", "Title", "https://example.org/a")


@pytest.mark.parametrize(
    ("fields", "held_by", "removed_by"),
    [
        ({"banned_by": None, "removed": False}, None, None),
        ({"banned_by": False}, None, None),
        ({"banned_by": "AutoModerator", "removed": False}, "AutoModerator", None),
        ({"removed_by_category": "automod_filtered"}, "AutoModerator", None),
        ({"banned_by": "AutoModerator", "removed": True}, None, "AutoModerator"),
        ({"banned_by": "AutoModerator", "removed": False, "spam": True}, None, "AutoModerator"),
        ({"banned_by": True, "removed_by_category": "reddit"}, "reddit", None),
        ({"banned_by": True, "spam": True}, "reddit", None),
        ({"banned_by": "reddit", "removed": False}, "reddit", None),
        ({"banned_by": "mod", "removed": True}, None, "mod"),
        ({"banned_by": "mod", "removed": False, "spam": True}, None, "mod"),
        ({"banned_by": True, "removed_by_category": "anti_evil_ops"}, None, "Anti-Evil Operations"),
    ],
)
def test_what_a_filter_holds_is_told_from_what_is_removed(fields, held_by, removed_by):
    item = parse.item(POST | fields)
    assert (item.held_by, item.removed_by) == (held_by, removed_by)


@pytest.mark.parametrize(
    ("data", "deleted", "text"),
    [
        (COMMENT | {"author": "[deleted]", "body": "[deleted]"}, True, ""),
        (COMMENT | {"author": "[deleted]", "body": "[removed]"}, True, ""),
        (
            POST | {"author": "[deleted]", "selftext": "", "removed_by_category": "deleted"},
            True,
            "",
        ),
        (COMMENT | {"author": "[deleted]"}, False, "Text"),
        (COMMENT | {"body": "[deleted]"}, False, "[deleted]"),
    ],
)
def test_a_deleted_item_is_told_from_a_deleted_account(data, deleted, text):
    item = parse.item(data)
    assert (item.deleted, item.content.text) == (deleted, text)
    assert (item.author is None) == (data["author"] == "[deleted]")


@pytest.mark.parametrize(
    "data",
    [
        POST | {"post_hint": "rich:video"},
        POST | {"is_gallery": True},
        POST | {"poll_data": {"options": []}},
        POST | {"crosspost_parent": "t3_o"},
        POST | {"is_self": False, "url": "https://i.redd.it/a.png"},
        COMMENT | {"media_metadata": {"a": {}}},
        COMMENT | {"body": "Ha ![gif](giphy|abc)"},
        COMMENT | {"body": "https://preview.redd.it/a.png?width=1"},
    ],
)
def test_what_cannot_be_read_counts_as_media(data):
    assert parse.item(data).content.has_media


def test_text_that_no_database_holds_does_not_spoil_a_listing():
    item = parse.item(COMMENT | {"body": "a\ud83d\0b", "user_reports": [["\udc00", 1]]})
    assert (item.content.body, item.user_reports) == ("a?b", ("?",))


@pytest.mark.parametrize(
    "data",
    [
        COMMON | {"name": "t1_c"},
        COMMENT | {"name": "t5_c"},
        COMMENT | {"body": 7},
        COMMENT | {"created_utc": 1e300},
        COMMENT | {"user_reports": [7]},
    ],
)
def test_a_wrong_shape_is_no_answer(data):
    with pytest.raises(RedditUnavailableError):
        parse.item(data)


@needs_data
@pytest.mark.parametrize(
    ("name", "states"),
    [
        ("modqueue-2016", [(None, None, False), ("reddit", None, False), (None, None, False)]),
        (
            "modqueue-2019",
            [*[(None, None, True)] * 2, ("AutoModerator", None, False), (None, None, True)],
        ),
        ("spam", [("reddit", None, False), (None, "user1", False), (None, "user1", False)]),
        ("info", [(None, None, False)]),
    ],
)
def test_recorded_listings(name, states):
    items = map(parse.item, parse.listing(recorded(name))[0])
    assert [(one.held_by, one.removed_by, one.content.has_media) for one in items] == states


@needs_data
def test_recorded_log():
    rows, _ = parse.listing(recorded("modlog"))
    entries = [parse.log_entry(row) for row in rows]
    assert [(one.id, one.kind, one.moderator, one.at) for one in entries] == [
        (row["id"], row["action"], row["mod"], at(row["created_utc"])) for row in rows
    ]
    assert entries[0].item_id == "t1_fchfcny"


@needs_data
def test_recorded_modmail_notes_and_reasons():
    assert parse.thread(recorded("modmail-created"))[0] == "p1pc"
    _, messages = parse.thread(recorded("modmail-internal-reply"))
    assert [one.internal for one in messages] == [False, True, True]
    assert messages[-1].id == "2bjn2z"
    created = parse.shaped(shapes.CreatedNote, recorded("note-created")).created
    newest = parse.notes(recorded("notes"))[0]
    assert (newest.id, newest.item_id) == (created.id, "t1_i6yklz7")
    reasons = recorded("removal-reasons")
    assert [reason.id for reason in parse.removal_reasons(reasons)] == reasons["order"]
    assert parse.shaped(shapes.Named, recorded("removal-message")).name == "t1_edu92zn"


@needs_data
def test_recorded_rule_pages():
    assert len(parse.shaped(shapes.Rules, recorded("rules")).rules) == 6
    widgets = parse.shaped(shapes.Widgets, recorded("widgets")).items.values()
    assert any(widget.kind == "textarea" and widget.text for widget in widgets)
    assert parse.shaped(shapes.Thing[shapes.WikiPage], recorded("wiki-page")).data.content_md
