"""Writes to posts and comments."""

from pydantic import BaseModel, Field, ValidationError

from bot.sandbox.api import shapes
from bot.sandbox.api.calls import Call, Json, checked_text, field_error, form_error, refusal
from bot.sandbox.records import BOT, Thing
from bot.sandbox.server import Reply

REPORT_LIMIT = 100
MOD_NOTE_LIMIT = 100
TITLE_LIMIT = 50
TEXT_LIMIT = 10_000


class _Reason(BaseModel):
    item_ids: list[str]
    mod_note: str | None = None
    reason_id: str | None = None


class _Notice(BaseModel):
    item_id: list[str] = Field(min_length=1, max_length=1)
    message: str
    title: str = ""
    type: str = Field(pattern="^(public|public_as_subreddit|private|private_exposed)$")


def remove(call: Call) -> Json:
    thing, spam = call.thing(call.get("id"), "posts"), call.flag("spam", default=True)
    if call.world.remove(thing.name, by=BOT, spam=spam):
        call.wrote("spam" if spam else "remove", thing.community, thing.name, public=True)
    return {}


def approve(call: Call) -> Json:
    thing = call.thing(call.get("id"), "posts")
    if call.world.approve(thing.name, by=BOT):
        call.wrote("approve", thing.community, thing.name, public=True)
    return {}


def report(call: Call) -> Json:
    thing, reason = call.thing(call.get("id")), call.text("reason", REPORT_LIMIT, in_form=True)
    if call.world.report(thing.name, reason, by=BOT):
        call.wrote("report", thing.community, thing.name, reason, public=False)
    return {"json": {"errors": []}}


def give_reason(call: Call) -> Reply:
    try:
        asked = _Reason.model_validate_json(call.get("json"))
    except ValidationError:
        raise field_error("JSON_INVALID", "unexpected JSON structure", "json") from None
    note = checked_text(asked.mod_note, "mod_note", MOD_NOTE_LIMIT) if asked.mod_note else None
    for thing in [_removed(call, name) for name in asked.item_ids]:
        reason = thing.community.removal_reasons.get(asked.reason_id or "")
        if asked.reason_id and reason is None:
            raise field_error("INVALID_ID", "that removal reason does not exist", "reason_id")
        title = reason.title if reason else None
        call.world.give_reason(thing.name, title, mod_note=note, by=BOT)
        call.wrote("removal_reason", thing.community, thing.name, note or title or "", public=False)
    return Reply(200)


def notify(call: Call, noun: str) -> Json:
    """A removal message: a distinguished reply, or modmail to the author."""
    try:
        asked = _Notice.model_validate_json(call.get("json"))
    except ValidationError:
        raise field_error("JSON_INVALID", "unexpected JSON structure", "json") from None
    title = checked_text(asked.title, "title", TITLE_LIMIT)
    text = checked_text(asked.message, "message", TEXT_LIMIT)
    thing, world = _removed(call, asked.item_id[0]), call.world
    place = thing.community
    if thing.noun != noun:
        raise field_error("INVALID_ID", f"that is not a {noun}", "item_id")
    reply: Json = {}
    if asked.type.startswith("public"):
        author = BOT if asked.type == "public" else f"{place.name}-ModTeam"
        name = world.comment(thing.name, text, author=author)
        world.distinguish(name, sticky=thing.post is None, by=BOT)
        reply = shapes.item(world.item(name))["data"]
    elif not place.permits(BOT, "mail"):
        raise refusal(403)
    elif thing.author is None:
        raise field_error("USER_DOESNT_EXIST", "that user doesn't exist", "item_id")
    else:
        body = f"{text}\n\nOriginal {'comment' if thing.post else 'post'}: {thing.permalink}"
        sent = world.send_modmail(place.name, title, body, by=BOT, to=thing.author)
        world.conversations[sent].archived = True
    call.wrote("removal_message", place, thing.name, text, public=True)
    return reply


def comment(call: Call) -> Json:
    parent, text = call.thing(call.get("thing_id")), call.text("text", TEXT_LIMIT, in_form=True)
    if parent.state == "deleted":
        raise form_error(f"DELETED_{parent.noun.upper()}", "that has been deleted", "parent")
    if (parent.post or parent).archived:
        raise form_error("TOO_OLD", "that's a piece of history now", "parent")
    locked = parent.locked or (parent.post or parent).locked
    if locked and not parent.community.permits(BOT, "posts"):
        raise form_error("THREAD_LOCKED", "Comments are locked.", "parent")
    name = call.world.comment(parent.name, text, author=BOT)
    call.wrote("comment", parent.community, parent.name, text, public=True)
    return _things(call.world.item(name))


def edit(call: Call) -> Json:
    thing, text = _own(call, "thing_id"), call.text("text", TEXT_LIMIT, in_form=True)
    call.world.edit(thing.name, text)
    call.wrote("edit", thing.community, thing.name, text, public=not thing.hidden)
    return _things(thing)


def delete(call: Call) -> Json:
    """Reddit answers alike whether or not the item was the caller's to delete."""
    thing = call.world.things.get(call.get("id"))
    if thing and thing.author == BOT:
        call.wrote("delete", thing.community, thing.name, public=not thing.hidden)
        call.world.delete(thing.name)
    return {}


def distinguish(call: Call) -> Json:
    thing = _own(call, "id")
    call.moderated(thing.community.name)
    call.world.distinguish(thing.name, on=call.flag("how"), sticky=call.flag("sticky"), by=BOT)
    call.wrote("distinguish", thing.community, thing.name, public=not thing.hidden)
    return _things(thing)


def _own(call: Call, field: str) -> Thing:
    thing = call.thing(call.get(field))
    if thing.author != BOT:
        raise refusal(403)
    return thing


def _removed(call: Call, name: str) -> Thing:
    thing = call.thing(name, "posts")
    if not thing.hidden:
        raise field_error("INVALID_ID", "that item has not been removed", "item_ids")
    return thing


def _things(thing: Thing) -> Json:
    return {"json": {"errors": [], "data": {"things": [shapes.item(thing)]}}}
