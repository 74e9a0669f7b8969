"""Modmail."""

from collections.abc import Iterable
from datetime import UTC

from bot.sandbox.api import shapes
from bot.sandbox.api.calls import Call, Json, field_error, json_reply, refusal
from bot.sandbox.api.listings import page
from bot.sandbox.records import BOT, Conversation, Message
from bot.sandbox.server import Reply

SUBJECT_LIMIT = 100
BODY_LIMIT = 10_000
_STATE_CODES = {"mod": 0, "new": 0, "inprogress": 1, "archived": 2}


def create(call: Call) -> Reply:
    place, to = call.moderated(call.get("srName"), "mail"), call.get("to") or None
    subject, body = call.text("subject", SUBJECT_LIMIT), call.text("body", BODY_LIMIT)
    if to and to.lower() in call.world.deleted_accounts:
        raise field_error("USER_DOESNT_EXIST", "that user doesn't exist", "to")
    id_ = call.world.send_modmail(place.name, subject, body, by=BOT, to=to)
    call.wrote("modmail", place, id_, body, public=to is not None and not place.permits(to))
    return json_reply(get(call, id_), 201)


def reply(call: Call, id_: str) -> Reply:
    conversation, body = _conversation(call, id_), call.text("body", BODY_LIMIT)
    place = call.community(conversation.community)
    message = call.world.reply_modmail(id_, body, by=BOT, internal=call.flag("isInternal"))
    public = not message.internal and not place.permits(conversation.participant or "")
    call.wrote("modmail_reply", place, id_, body, public=public)
    whole = get(call, id_)
    del whole["modActions"]
    return json_reply(whole, 201)


def get(call: Call, id_: str) -> Json:
    conversation = _conversation(call, id_)
    return {
        "conversation": _summary(call, conversation, conversation.messages),
        "messages": _messages(conversation, conversation.messages),
        "modActions": {},
    }


def listing(call: Call) -> Json:
    """Most recently updated first, each with its last message only."""
    world, state = call.world, call.get("state", "all")
    asked = set(call.get("entity").lower().split(",")) - {""}
    # On Reddit, "all" leaves out mod discussions and the archive.
    folders = ("new", "inprogress") if state in ("all", "inbox") else (state,)
    chosen, _ = page(
        call,
        (
            one.id
            for one in reversed(world.conversations.values())
            if (not asked or one.community.lower() in asked)
            and _folder(one) in folders
            and world.community(one.community).permits(BOT, "mail")
        ),
    )
    found = [world.conversations[id_] for id_ in chosen]
    messages: Json = {}
    for one in found:
        messages |= _messages(one, one.messages[-1:])
    return {
        "conversationIds": chosen,
        "conversations": {one.id: _summary(call, one, one.messages[-1:]) for one in found},
        "messages": messages,
        "viewerId": f"t2_{shapes.account_id(BOT)}",
    }


def _conversation(call: Call, id_: str) -> Conversation:
    conversation = call.world.conversations.get(id_)
    if conversation is None:
        raise refusal(404, reason="CONVERSATION_NOT_FOUND")
    call.moderated(conversation.community, "mail")
    return conversation


def _folder(conversation: Conversation) -> str:
    if conversation.participant is None:
        return "mod"
    if conversation.archived:
        return "archived"
    return "inprogress" if any(one.by_moderator for one in conversation.messages) else "new"


def _summary(call: Call, conversation: Conversation, shown: list[Message]) -> Json:
    place, messages = call.community(conversation.community), conversation.messages
    participant = conversation.participant
    authors = {one.author: one.by_moderator for one in messages}
    return {
        "id": conversation.id,
        "subject": conversation.subject,
        "state": _STATE_CODES[_folder(conversation)],
        "isAuto": False,
        "isHighlighted": False,
        "isRepliable": True,
        "isInternal": participant is None,
        "legacyFirstMessageId": messages[0].id if participant else None,
        "numMessages": len(messages),
        "objIds": [{"id": one.id, "key": "messages"} for one in shown],
        "owner": {"displayName": place.name, "type": "subreddit", "id": f"t5_{place.id}"},
        "authors": [_author(conversation, name, is_mod) for name, is_mod in authors.items()],
        "participant": (
            _author(conversation, participant, place.permits(participant)) if participant else {}
        ),
        "lastUpdated": _latest(messages),
        "lastModUpdate": _latest(one for one in messages if one.by_moderator),
        "lastUserUpdate": _latest(one for one in messages if not one.by_moderator),
        "lastUnread": None,
    }


def _messages(conversation: Conversation, messages: list[Message]) -> Json:
    return {
        one.id: {
            "id": one.id,
            "author": _author(conversation, one.author, one.by_moderator),
            "body": shapes.html(one.body),
            "bodyMarkdown": one.body,
            "isInternal": one.internal,
            "date": _latest([one]),
        }
        for one in messages
    }


def _author(conversation: Conversation, name: str, is_moderator: bool) -> Json:
    return {
        "name": name,
        "id": int(shapes.account_id(name), 36),
        "isMod": is_moderator,
        "isOp": name == conversation.messages[0].author,
        "isParticipant": name == conversation.participant,
        "isAdmin": False,
        "isHidden": False,
        "isDeleted": False,
    }


def _latest(messages: Iterable[Message]) -> str | None:
    at = max((one.at for one in messages), default=None)
    return at.astimezone(UTC).isoformat(timespec="microseconds") if at else None
