"""The little that prompts and quotations need to know of Markdown."""

import re

# Neither part can run past the start of another link, which keeps the search linear.
_LINK = re.compile(r"\[([^\[\]]*)\] ?\((?:[^()\[\]]|\([^()\[\]]*\))*\)")


def without_link_targets(text: str) -> str:
    """`[words](address)` as `words`."""
    return _LINK.sub(r"\1", text)
