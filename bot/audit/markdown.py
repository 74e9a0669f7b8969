"""The little that prompts and quotations need to know of Markdown."""

import html
import re

# Neither part can run past the start of another link, which keeps the search linear.
_LINK = re.compile(r"\[([^\[\]]*)\] ?\((?:[^()\[\]]|\([^()\[\]]*\))*\)")
# Bounded, since html.unescape raises on a number of thousands of digits.
_ENTITY = re.compile(r"&#?\w{1,32};")


def without_entities(text: str) -> str:
    """`&amp;` as `&`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def without_link_targets(text: str) -> str:
    """`[words](address)` as `words`."""
    return _LINK.sub(r"\1", text)
