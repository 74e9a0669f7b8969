"""Whether an item has links, and where they lead. The bot opens none. Pure."""

import re

from bot.audit.markdown import without_entities
from bot.items import Content

MOST_DOMAINS = 4

_ENDINGS = "com|net|org|edu|gov|info|io|xyz|ru|onion"
LINK = re.compile(
    r"\bhttps?://"
    r"|\bwww\.\w"
    r"|\]\((?![#\s)]|/s(?:poiler)?[\s)])"  # but not old Reddit's spoilers and comment faces
    rf"|\w\.(?:{_ENDINGS})\b"
    r"|\w\.[a-z]{2,6}/\w"
)
_HOST = re.compile(
    r"(?<![\w.-])(https?://(?:[^\s/@]{1,64}@)?)?((?:[\w-]{1,63}\.){1,8}\w{2,24})(/?)"
)
_BARE = re.compile(rf"^www\.|\.(?:{_ENDINGS})$")
_SAME_SITE = re.compile(r"^(?:www|m|mobile|old|new|np)\.(?=.+\.)")


def domains_of(content: Content) -> list[str]:
    """The first few, in lower case and without such as www."""
    hosts = (
        _SAME_SITE.sub("", host)
        for scheme, host, path in _HOST.findall(without_entities(content.text).casefold())
        if scheme or _BARE.search(host) or (path and host.rpartition(".")[2].isalpha())
    )
    return list(dict.fromkeys(hosts))[:MOST_DOMAINS]
