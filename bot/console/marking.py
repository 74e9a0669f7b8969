"""Marking parts of a text: an audit's evidence, and the words that an edit changed."""

import re
from difflib import SequenceMatcher
from itertools import islice

from markupsafe import Markup

from bot.escape import for_terminal

# Comparing takes quadratic time at worst, so a longer edit is shown as one replacement.
_MOST_COMPARED = 600


def with_evidence(text: str, evidence: str | None) -> Markup:
    text = for_terminal(text)
    start, end = _find(text, for_terminal(evidence or "").strip())
    if start == end:
        return Markup.escape(text)
    return Markup("{}<mark>{}</mark>{}").format(text[:start], text[start:end], text[end:])


def _find(text: str, quotation: str) -> tuple[int, int]:
    """The quotation's words in order, whatever became of their case and punctuation."""
    exact = text.find(quotation)
    end = exact + len(quotation)
    if exact >= 0 and not (text[exact - 1 : exact].isalpha() or text[end : end + 1].isalpha()):
        return exact, end
    word = re.compile(r"[^\W_]+")
    wanted, words = word.findall(quotation), word.findall(text)
    line = f" {' '.join(words)} ".casefold()
    place = line.find(f" {' '.join(wanted)} ".casefold())
    if place < 0 or not wanted:
        return (exact, end) if exact >= 0 else (0, 0)
    first = line.count(" ", 0, place)
    found = list(islice(word.finditer(text), first, first + len(wanted)))
    return found[0].start(), found[-1].end()


def with_changes(old: str, new: str) -> Markup:
    before, after = (re.findall(r"\S+\s*|\s+", for_terminal(text)) for text in (old, new))
    head = _in_common(before, after)
    tail = _in_common(before[head:][::-1], after[head:][::-1])
    opening, closing = before[:head], before[len(before) - tail :]
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    steps: list[tuple[str, int, int, int, int]] = [("replace", 0, len(before), 0, len(after))]
    if len(before) + len(after) <= _MOST_COMPARED:
        steps = list(SequenceMatcher(None, before, after, autojunk=False).get_opcodes())
    parts = ["".join(opening)]
    for step, old_start, old_end, new_start, new_end in steps:
        gone, come = "".join(before[old_start:old_end]), "".join(after[new_start:new_end])
        if step == "equal":
            parts.append(come)
        else:
            parts += [Markup("<del>{}</del>").format(gone)] if gone else []
            parts += [Markup("<ins>{}</ins>").format(come)] if come else []
    return Markup().join([*parts, "".join(closing)])


def _in_common(one: list[str], other: list[str]) -> int:
    unequal = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))
