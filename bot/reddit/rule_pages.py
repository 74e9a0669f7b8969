"""The pages on which a community writes its rules."""

import json
from collections.abc import Iterable
from urllib.parse import quote

import rules
from bot.errors import RedditUnavailableError
from bot.reddit import shapes
from bot.reddit.failures import ForbiddenError, Purpose, TurnedDownError
from bot.reddit.listings import about
from bot.reddit.parse import shaped
from bot.reddit.transport import Transport

_NO_SUCH_PAGE = frozenset({"INVALID_PAGE_NAME", "PAGE_NOT_CREATED", "PAGE_NOT_FOUND"})
_RESTRICTED = frozenset({"MAY_NOT_VIEW", "RESTRICTED_PAGE", "WIKI_DISABLED"})
_MODERATORS_ONLY = 2  # a page's permlevel


def page_name(name: str) -> str:
    """As Reddit spells it."""
    return name.strip().strip("/").lower()


def read_sources(api: Transport, community: str, wiki_pages: Iterable[str]) -> list[rules.Source]:
    def read(path: str, what: str, scope: str = "read") -> object:
        return about(api, community, path, Purpose(f"read the {what} of r/{community}", scope))

    listed = read("about/rules", "rules")
    shaped(shapes.Rules, listed)
    front = shaped(shapes.Thing[shapes.About], read("about/", "sidebar")).data
    widgets = shaped(shapes.Widgets, read("api/widgets", "widgets", "structuredstyles"))

    sources = [rules.Source("list", "rules list", json.dumps(listed, ensure_ascii=False))]
    if front.description.strip():
        sources.append(rules.Source("sidebar", "sidebar", front.description))
    for key in widgets.layout.sidebar.order:
        widget = widgets.items.get(key)
        if widget and widget.kind == "textarea" and widget.text.strip():
            sources.append(rules.Source("widget", widget.title, widget.text))

    named = [page_name(name) for name in wiki_pages]
    linked = [] if front.wiki_enabled is False else rules.linked_wiki_pages(sources, community)
    for name in dict.fromkeys(linked + named):
        if name in named:
            text = _wiki_page(api, community, name, skip=_NO_SUCH_PAGE)
        elif _is_for_moderators(api, community, name):
            continue
        else:
            text = _wiki_page(api, community, name, skip=_NO_SUCH_PAGE | _RESTRICTED)
        if text is not None:
            sources.append(rules.Source("wiki", name, text))
    return sources


def _is_for_moderators(api: Transport, community: str, name: str) -> bool:
    """Asked first, since a moderator's account can read such a page as it reads any other."""
    purpose = Purpose(f"tell whether a wiki page of r/{community} is public", "modwiki", "wiki")
    try:
        reply = api.get(f"/r/{community}/wiki/settings/{quote(name)}", purpose)
    except TurnedDownError:
        return False  # no settings, so no page: reading it will confirm that
    except ForbiddenError as error:
        # Without the wiki permission, the account can read only what any member can.
        if error.code == "MOD_REQUIRED":
            return False
        if error.code in _RESTRICTED:
            return True
        raise RedditUnavailableError(str(error)) from None
    return shaped(shapes.Thing[shapes.WikiSettings], reply).data.permlevel >= _MODERATORS_ONLY


def _wiki_page(api: Transport, community: str, name: str, skip: frozenset[str]) -> str | None:
    if {"", ".", ".."}.intersection(name.split("/")):
        return None  # such a name would lead out of the wiki
    path = quote(name)
    purpose = Purpose(f"read the wiki page {path} of r/{community}", "wikiread", "wiki")
    try:
        reply = api.get(f"/r/{community}/wiki/{path}", purpose)
    except (ForbiddenError, TurnedDownError) as error:
        if error.code in skip:
            return None
        if error.code in _RESTRICTED:
            raise
        # Without one of the wiki's own reasons, this is no proof that the page is gone.
        raise RedditUnavailableError(str(error)) from None
    if isinstance(reply, dict) and reply.get("kind") in ("wikipagelisting", "Listing"):
        return None  # wiki/pages and wiki/revisions are indexes
    return shaped(shapes.Thing[shapes.WikiPage], reply).data.content_md
