"""Telling AutoModerator's rules apart by the reasons that they give."""

import re

from bot.escape import one_line

_LONGEST = 120
# What a reason may open with and still be the team's own: "Rule 3:", "R3 -" or "[Spam]".
_TAG = re.compile(r"(?i)(?:(?:rule|r) ?#?\d{1,2}\w? ?[:.)–—-]|\[[\w ]{1,20}\](?= *\w)) *")
# Where teams put {{match}}, {{author}} or {{url}}. A match can hold its own closing mark, so
# nothing after an opening one is trusted.
_FILLED_IN = re.compile(r"""[\[({<:="“«`]|\s['‘]|\s[-–—]\s|/?\bu/|\S*(?:@|://|\w\.\w|\d{3})""")


def fixed_part(reason: str) -> str:
    """The reason up to the first place where AutoModerator may have filled something in."""
    reason = one_line(reason, _LONGEST)
    tag = _TAG.match(reason)
    filled = _FILLED_IN.search(reason, tag.end() if tag else 0)
    return reason[: filled.start() if filled else None].rstrip(" ,:-–—")
