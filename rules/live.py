"""Tell a figure that a bot keeps rewriting from a figure that is part of a rule."""

import re

from rules import cues
from rules.wording import fold

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mai|okt|dez)[a-z]{0,7}\.?"
_MOMENT = re.compile(
    rf"\b(?:\d\d?:\d\d(?!\d)|\d\d? ?[ap]m\b|\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|{_MONTH} \d\d?\b"
    rf"|\d\d?(?:st|nd|rd|th|\.)? {_MONTH}(?: \d{{4}}|\W*$)|{_MONTH} \d{{4}}\b)"
)
_SCORE = re.compile(r"\b\d{1,3} ?[-–:] ?\d{1,3}\b|\w \d{1,3} ?[,@] ?[a-z][a-z ]{1,20} \d{1,3}\b")
_COUNT = re.compile(
    r"\dk? (?:\w+ )?(?:members|subscribers|readers|users|visitors|viewers|fans|pts|points)\b"
    r"|^[^:]{1,50}: ?\W{0,2}\d(?![^:]*\b(?:hour|day|week|month|year))[^:]{0,25}$|\(\d+\)$"
)
_STAMP = re.compile(r"\W*(?:\w+ ){0,3}(?:updated|last (?:update|edited|revised|changed|modified))")
_NOW = cues.any_of(
    r"""updated?; last (?:edit|refresh|chang|modif|revis|check|sync)~; as of; today; tonight;
    so far; this (?:week|month|year|season); since; countdown; online; current~; right now; next;
    total; (?:starts?|begins?|ends?) in; to go; until; remaining; ago; streak; count(?:er)?;
    (?:removed|banned|issued)(?=:); stand; aktualisiert; mise? à jour; actualiza~; atualiza~"""
)
_READING = re.compile(r"^\W*\d|: ?\W?\d[^:]{0,25}$|\b(?:in|been) \d|\bago\b|\bto go\b")
_LIMIT = cues.any_of(
    r"""min(?:imum|imal)?; max~; limit~; at (?:least|most); (?:more|less|fewer|older|newer) than;
    per; within; every; age; karma; length; offen[cs]e; strike; cooldown; characters; words; ratio;
    old; höchstens; mindestens; (?:will|may|can) be; (?:is|are) (?:not )?(?:allowed|removed)"""
)


def is_live(text: str) -> bool:
    """A date line, score or counter: a bot may rewrite it, and it rules on nothing."""
    if len(text) > 160 or not re.search(r"\d|(?i:^\W*last updated)", text):
        return False
    plain = re.sub(r"\brules? \d+", "", cues.folded(text))
    if re.match(r"\W*(?:(?:rules|sidebar) )?(?:last )?updated\b", plain):
        return not cues.is_binding(text)
    if not re.search(r"\b\d", plain) or cues.is_command(text) or _LIMIT.search(plain):
        return False
    if _NOW.search(plain) and _READING.search(plain):
        return "must" not in plain
    if cues.is_normative(text):
        return False
    if _STAMP.match(plain) or cues.is_about_posting(text):
        return bool(_STAMP.match(plain))
    is_score = _SCORE.search(plain) and len(plain.split()) <= 6
    is_bare = not re.search(r"[^\W\d]", plain)
    return bool(is_score or is_bare or _COUNT.search(plain) or _MOMENT.search(plain))


def is_figure(cell: str) -> bool:
    """A table cell that holds a number, a run of results or a time."""
    return bool(re.fullmatch(r"[\W\dwlt]*", fold(cell)) and re.search(r"\d", cell)) or is_live(cell)


def without_live_asides(text: str) -> str:
    """`"No spam (12 removed today)"` gives `"No spam"`."""
    return re.sub(
        r" \(([^()]{1,80})\)",
        lambda aside: "" if _NOW.search(fold(aside[1])) and is_live(aside[1]) else aside[0],
        text,
    )
