"""The script that stands in for a model. It matches words, so it proves nothing about accuracy."""

import re

from bot.demo.subreddit import EFFORT, KINDNESS, SELLING
from bot.items import Action
from bot.judgement import NO_RULE
from bot.sandbox import ListedRule
from bot.sandbox.model import Answer, Asked

MODEL_NAME = "scripted-stand-in"
_FORBIDDEN = (
    (SELLING, re.compile(r"\w[^.!?]*\$\d[^.!?]*"), "offers goods for money"),
    (KINDNESS, re.compile(r"\b(?:idiot|moron|clueless fool|too stupid)\b"), "calls someone names"),
)
_FEW_WORDS = 10


def judge(asked: Asked) -> Answer:
    """It sees what a model would, and never how the moderators will decide."""
    if asked.name not in ("proposal", "audit"):
        return Answer(refusal=True)
    for rule, pattern, offence in _FORBIDDEN:
        if (found := pattern.search(asked.text)) and (rule_id := _id_of(rule, asked)):
            return Answer(
                Action.REMOVE,
                rule_id,
                level=3 if asked.proposed is Action.APPROVE else 1,
                evidence=found[0],
                reasoning=f"It {offence}, which “{rule.title}” plainly forbids.",
            )
    if len(asked.text.split()) <= _FEW_WORDS and (rule_id := _id_of(EFFORT, asked)):
        reasoning = (
            f"It is very short, but on topic. “{EFFORT.title}” does not say how little is too "
            "little, so it can be read either way."
        )
        return Answer(Action.REMOVE, rule_id, level=2, inverse=True, reasoning=reasoning)
    level = 3 if asked.proposed is Action.REMOVE else 1
    return Answer(rule=NO_RULE, level=level, evidence="", reasoning="No written rule forbids it.")


def _id_of(rule: ListedRule, asked: Asked) -> str | None:
    listed = re.search(rf'^(\w+) "{re.escape(rule.title)}"', asked.prompt, re.MULTILINE)
    return listed[1] if listed else None
