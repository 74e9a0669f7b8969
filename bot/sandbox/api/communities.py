"""A community's rules, sidebar, widgets, wiki and team."""

import re
from dataclasses import asdict

from bot.sandbox.api import shapes
from bot.sandbox.api.calls import Call, Json, refusal
from bot.sandbox.api.listings import page
from bot.sandbox.records import BOT, DEFAULT_MODERATOR, Community, WikiPage

_SITE_RULES = ["Spam", "Personal and confidential information"]
_STYLES = {"headerColor": None, "backgroundColor": None}


def mine(call: Call) -> Json:
    places = {f"t5_{c.id}": c for c in call.world.communities.values() if c.permits(BOT)}
    chosen, after = page(call, places)
    children = [shapes.subreddit(places[name]) for name in chosen]
    for name, child in zip(chosen, children, strict=True):
        child["data"]["mod_permissions"] = places[name].moderators[BOT]
    return shapes.listing(children, after)


def about(call: Call, name: str) -> Json:
    return shapes.subreddit(call.community(name))


def rules(call: Call, name: str) -> Json:
    place = call.community(name)
    listed = [
        {
            "kind": rule.kind,
            "short_name": rule.title,
            "description": rule.description,
            "description_html": shapes.html(rule.description),
            "violation_reason": rule.violation_reason or rule.title,
            "priority": priority,
            "created_utc": shapes.seconds(place.created),
        }
        for priority, rule in enumerate(place.rules)
    ]
    flow = [{"reasonTextToShow": text, "reasonText": text} for text in _SITE_RULES]
    return {"rules": listed, "site_rules": _SITE_RULES, "site_rules_flow": flow}


def moderators(call: Call, name: str) -> Json:
    place = call.community(name)
    team = [
        {
            "name": account,
            "id": f"t2_{shapes.account_id(account)}",
            "date": shapes.seconds(place.created),
            "mod_permissions": held,
        }
        for account, held in place.moderators.items()
        if call.get("user").lower() in ("", account.lower())
    ]
    return {"kind": "UserList", "data": {"children": team}}


def widgets(call: Call, name: str) -> Json:
    place = call.community(name)
    repeated = [
        {"shortName": rule.title, "description": rule.description, "priority": priority}
        for priority, rule in enumerate(place.rules)
    ]
    shown: list[Json] = [
        {"kind": "id-card", "shortName": "Community Details", "description": ""},
        {"kind": "moderators", "mods": [], "totalMods": len(place.moderators)},
        {"kind": "subreddit-rules", "shortName": "Rules", "display": "compact", "data": repeated},
        *(
            {"kind": "textarea", "shortName": title, "text": text, "textHtml": shapes.html(text)}
            for title, text in place.widgets.items()
        ),
    ]
    ids = [f"widget_{place.id}{index}" for index in range(len(shown))]
    return {
        "items": {i: w | {"id": i, "styles": _STYLES} for i, w in zip(ids, shown, strict=True)},
        "layout": {
            "idCardWidget": ids[0],
            "moderatorWidget": ids[1],
            "topbar": {"order": []},
            "sidebar": {"order": ids[2:]},
        },
    }


def removal_reasons(call: Call, name: str) -> Json:
    reasons = call.moderated(name).removal_reasons
    return {"data": {id_: asdict(one) for id_, one in reasons.items()}, "order": list(reasons)}


def wiki_pages(call: Call, name: str) -> Json:
    place = call.community(name)
    sees_all = place.permits(BOT, "wiki")
    names = [title for title, one in _wiki(place).items() if sees_all or not one.restricted]
    return {"kind": "wikipagelisting", "data": sorted(names)}


def wiki_page(call: Call, name: str, title: str) -> Json:
    place = call.community(name)
    found = _readable_page(place, title)
    data = {
        "content_md": found.text,
        "content_html": shapes.html(found.text),
        "may_revise": place.permits(BOT, "wiki"),
        "revision_date": shapes.seconds(found.revised),
        "revision_by": {"kind": "t2", "data": shapes.account(DEFAULT_MODERATOR)},
    }
    return {"kind": "wikipage", "data": data}


def wiki_settings(call: Call, name: str, title: str) -> Json:
    place = call.community(name)
    found = _readable_page(place, title)
    if not place.permits(BOT, "wiki"):
        raise refusal(403, reason="MOD_REQUIRED")
    data: Json = {"permlevel": 2 if found.restricted else 0, "editors": [], "listed": True}
    return {"kind": "wikipagesettings", "data": data}


def _wiki(place: Community) -> dict[str, WikiPage]:
    if not place.wiki_enabled and not place.permits(BOT, "wiki"):
        raise refusal(403, reason="WIKI_DISABLED")
    return {"config/sidebar": WikiPage(place.sidebar, False, place.created)} | place.wiki


def _readable_page(place: Community, title: str) -> WikiPage:
    if not re.fullmatch(r"[\w/-]+", title):
        raise refusal(400, reason="INVALID_PAGE_NAME")
    found, edits = _wiki(place).get(title.lower()), place.permits(BOT, "wiki")
    if found is None:
        raise refusal(404, reason="PAGE_NOT_CREATED" if edits else "PAGE_NOT_FOUND")
    if found.restricted and not edits:
        raise refusal(403, reason="MAY_NOT_VIEW")
    return found
