"""Putting and getting a community's rules."""

from fastapi import HTTPException

from bot.api.engine import NO_RULES, Call
from bot.api.replies import RulebookReply
from bot.api.requests import NewRules
from bot.store.communities import lock_community
from bot.store.rulebooks import Edition, find_edition, save_rules
from rules import build_rulebook


def put_rules(call: Call, sent: NewRules) -> RulebookReply:
    sources = sent.sources
    if sent.pages and not build_rulebook(sources).community_rules:
        raise HTTPException(422, "pages: no rule was found. Give each a heading or a list item.")
    with call.store.write() as session:
        if call.engine.is_watched(lock_community(session, call.community)):
            raise HTTPException(
                409, "The bot reads this community's rules from Reddit. Change them there."
            )
        is_first = find_edition(session, call.community) is None
        saved = save_rules(session, call.community, sources, call.now, by=call.by)
        if is_first:
            session.add(call.event("rules_set"))
    call.terms()
    return _reply(call, saved)


def get_rules(call: Call) -> RulebookReply:
    with call.store.read() as session:
        latest = find_edition(session, call.community)
    if latest is None:
        raise HTTPException(404, NO_RULES)
    return _reply(call, latest)


def _reply(call: Call, edition: Edition) -> RulebookReply:
    rules = list(edition.rulebook.rules)
    return RulebookReply(
        community=call.community, version=edition.version, at=edition.at, rules=rules
    )
