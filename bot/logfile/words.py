"""What a log's words for actions mean."""

import re
from functools import lru_cache

from bot.items import LOGGED_ACTIONS, Action
from bot.logfile.fields import squeezed

REMOVAL_REASON = "addremovalreason"
# A decision to keep the item, unless it is hidden.
IGNORING = frozenset({"ignorereports", "ignoredreports", "reportsignored", "ignorereport"})

_REMOVALS = (
    *("remove", "removed", "removal", "reject", "rejected", "removepost", "spampost"),
    *("spam", "spammed", "markasspam", "markedasspam", "removedasspam", "confirmspam"),
)
_APPROVALS = (
    *("approve", "approved", "approval", "approvepost", "keep", "kept", "leftup"),
    *("allow", "allowed", "accept", "accepted", "unspam", "confirmham"),
)
DECISIONS = (
    LOGGED_ACTIONS
    | dict.fromkeys(_REMOVALS, Action.REMOVE)
    | dict.fromkeys((*_APPROVALS, *IGNORING), Action.APPROVE)
)
# Things that moderators do besides deciding on an item.
_OTHER_ACTION = re.compile(
    r"(un)?(lock(ed)?|ban(ned|user)?|mute(d|user)?|stick(y|ied)|distinguish(ed)?|spoiler"
    r"|ignorereports|snoozereports|mark(nsfw|originalcontent))|warn(ed|ing)?|(edit)?flair"
    r"|(add|delete)note|(create|edit|delete|reorder)(rules?|removalreason)|wiki\w+|editsettings"
    r"|communit\w+|set(suggestedsort|contestmode|permissions)|showcomment"
    r"|(add|remove|invite|uninvite|accept)(moderator|contributor)(invite)?"
)

word_of = lru_cache(maxsize=1024)(squeezed)


def is_known_action(word: str) -> bool:
    return word in DECISIONS or word == REMOVAL_REASON or bool(_OTHER_ACTION.fullmatch(word))
