"""Which wiki pages a community points its readers to."""

import re
from collections.abc import Iterable

from rules.cues import names_rules
from rules.sources import Source

MAX_PAGES = 10

_LINK = re.compile(
    r"(?:(?:(?<![\w./-])|(?<=//))(?:[\w-]{1,20}\.)?reddit\.com/|(?<![\w./-])/?)"
    r"r/(?P<community>\w+)/(?:about/)?(?:wiki|w)(?![\w-])(?P<page>[\w/-]*+)(?!%)"
    r"(?P<anchor>#[\w.-]*)?",
    re.IGNORECASE,
)
_LABEL = re.compile(r"\[([^\[\]]*)\]\([^()]*$")
# Moderators' tools keep their data in the wiki, and Reddit serves its own views under it.
_NEVER = re.compile(
    r"(?:^|/)(?:config|settings|revisions|discussions|edit|create|pages|private|internal)(?:/|$)"
    r"|user[_-]?notes|mod[_-]?notes|toolbox|tbsettings|automod|auto[_-]moderator|stylesheet"
    r"|bot[_-]?config|[_-]config|mods?[_-]only|ban[_-]?list|shadowban"
)


def linked_wiki_pages(sources: Iterable[Source], community: str) -> list[str]:
    """Pages of this community's wiki that its rules list, sidebar or widgets link to.

    The likeliest to hold rules come first, then by name, so that moving a link changes nothing.
    """
    ranks: dict[str, int] = {}
    for source in sources:
        if source.kind == "wiki":
            continue
        text = source.text.replace("\\/", "/").replace("\\n", "\n")
        text = re.sub(r"\\+_", "_", text)  # Reddit's editor escapes underscores in addresses
        for link in _LINK.finditer(text):
            page = link["page"].strip("/").lower() or "index"
            if link["community"].lower() != community.lower() or _NEVER.search(page):
                continue
            label = _LABEL.search(text[max(0, link.start() - 200) : link.start()])
            signs = (
                names_rules(page),
                source.kind == "list",
                names_rules(f"{label[1] if label else ''} {link['anchor'] or ''}"),
                True,
            )
            ranks[page] = min(signs.index(True), ranks.get(page, len(signs)))
    return sorted(ranks, key=lambda page: (ranks[page], page))[:MAX_PAGES]
