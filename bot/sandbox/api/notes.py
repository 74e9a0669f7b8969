"""Mod notes."""

from bot.sandbox.api import shapes
from bot.sandbox.api.calls import Call, Json, field_error, refusal
from bot.sandbox.records import BOT, Community, Note

NOTE_LIMIT = 250
NOTES_PER_USER = 1000


def create(call: Call) -> Json:
    place, record = _record(call)
    text, item = call.text("note", NOTE_LIMIT), call.get("reddit_id") or None
    world, label = call.world, call.get("label") or None
    id_ = f"ModNote_{world.new_uuid()}"
    note = Note(id_, world.clock(), place.name, call.get("user"), text, item, label)
    record.append(note)
    del record[:-NOTES_PER_USER]
    world.add_log_entry(place.name, "addnote", by=BOT, target=world.things.get(item or ""))
    call.wrote("note", place, item, text, public=False)
    return {"created": _shape(note, place)}


def listing(call: Call) -> Json:
    place, record = _record(call)
    before, limit = call.get("before"), call.limit(100)
    older = [note for note in reversed(record) if not before or note.id < before]
    chosen = older[:limit]
    return {
        "mod_notes": [_shape(note, place) | {"cursor": note.id} for note in chosen],
        "start_cursor": chosen[0].id if chosen else None,
        "end_cursor": chosen[-1].id if chosen else None,
        "has_next_page": len(older) > limit,
    }


def delete(call: Call) -> Json:
    place, record = _record(call)
    note = next((note for note in record if note.id == call.get("note_id")), None)
    if note is None:
        raise refusal(404)
    record.remove(note)
    call.world.add_log_entry(place.name, "deletenote", by=BOT)
    call.wrote("delete_note", place, note.item, public=False)
    return {"deleted": True}


def _record(call: Call) -> tuple[Community, list[Note]]:
    place, user = call.moderated(call.get("subreddit"), "access"), call.get("user").lower()
    if user in ("", "[deleted]") or user in call.world.deleted_accounts:
        raise field_error("USER_DOESNT_EXIST", "that user doesn't exist", "user")
    return place, call.account.notes[place.name.lower(), user]


def _shape(note: Note, place: Community) -> Json:
    return {
        "id": note.id,
        "type": "NOTE",
        "created_at": int(note.at.timestamp()),
        "subreddit": place.name,
        "subreddit_id": f"t5_{place.id}",
        "operator": BOT,
        "operator_id": f"t2_{shapes.account_id(BOT)}",
        "user": note.user,
        "user_id": f"t2_{shapes.account_id(note.user)}",
        "user_note_data": {"note": note.text, "reddit_id": note.item, "label": note.label},
        "mod_action_data": {
            "action": None,
            "reddit_id": note.item,
            "details": None,
            "description": None,
        },
    }
