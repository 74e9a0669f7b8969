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
_NOT_PUBLIC = frozenset(
    {"MAY_NOT_VIEW", "RESTRICTED_PAGE", "WIKI_DISABLED", "gated", "private", "quarantined"}
)


def page_name(name: str) -> str:
    """As Reddit spells it."""
    return name.strip().strip("/").lower()


def read_sources(
    account: Transport, public: Transport, community: str, wiki_pages: Iterable[str]
) -> list[rules.Source]:
    sources = _front_pages(account, community)
    named = [page_name(name) for name in wiki_pages]
    linked = [page_name(name) for name in rules.linked_wiki_pages(sources, community)]
    for name in dict.fromkeys(linked + named):
        # A moderator can read private pages too, so a linked page is asked for as a visitor.
        if name in named:
            text = _wiki_page(account, community, name, skip=_NO_SUCH_PAGE)
        else:
            text = _wiki_page(public, community, name, skip=_NO_SUCH_PAGE | _NOT_PUBLIC)
        if text is not None:
            sources.append(rules.Source("wiki", name, text))
    return sources


def _front_pages(account: Transport, community: str) -> list[rules.Source]:
    def read(path: str, what: str, scope: str = "read") -> object:
        return about(account, community, path, Purpose(f"read the {what} of r/{community}", scope))

    listed = read("about/rules", "rules")
    shaped(shapes.Rules, listed)
    sidebar = shaped(shapes.Thing[shapes.About], read("about/", "sidebar")).data.description
    widgets = shaped(shapes.Widgets, read("api/widgets", "widgets", "structuredstyles"))

    sources = [rules.Source("list", "rules", json.dumps(listed))]
    if sidebar.strip():
        sources.append(rules.Source("sidebar", "sidebar", sidebar))
    for key in widgets.layout.sidebar.order:
        widget = widgets.items.get(key)
        if widget and widget.kind == "textarea" and widget.text.strip():
            sources.append(rules.Source("widget", widget.title, widget.text))
    return sources


def _wiki_page(reader: Transport, community: str, name: str, skip: frozenset[str]) -> str | None:
    if {"", ".", ".."}.intersection(name.split("/")):
        return None  # such a name would lead out of the wiki
    path = quote(name)
    purpose = Purpose(f"read the wiki page {path} of r/{community}", "wikiread", "wiki")
    try:
        reply = reader.get(f"/r/{community}/wiki/{path}", purpose)
    except (ForbiddenError, TurnedDownError) as error:
        if error.code in skip:
            return None
        if error.code in _NOT_PUBLIC:
            raise
        # Without one of the wiki's own reasons, this is no proof that the page is gone.
        raise RedditUnavailableError(str(error)) from None
    if isinstance(reply, dict) and reply.get("kind") in ("wikipagelisting", "Listing"):
        return None  # wiki/pages and wiki/revisions are indexes
    return shaped(shapes.Thing[shapes.WikiPage], reply).data.content_md
