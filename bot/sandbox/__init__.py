"""The practice Reddit: a loopback server that real PRAW talks to. See docs/sandbox.md."""

from bot.sandbox.faults import Fault
from bot.sandbox.practice import PracticeReddit
from bot.sandbox.quota import Quota
from bot.sandbox.records import BOT, Community, ListedRule, Served, Thing, WikiPage, Write

__all__ = [
    "BOT",
    "Community",
    "Fault",
    "ListedRule",
    "PracticeReddit",
    "Quota",
    "Served",
    "Thing",
    "WikiPage",
    "Write",
]
