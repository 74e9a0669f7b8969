"""What a trace says."""

import re
from collections.abc import Callable, Iterable

from bot.audit.words import DOUBT_WORDS, LEVEL_WORDS
from bot.escape import for_markdown, one_line
from bot.items import Action
from bot.judgement import PRECEDENT_AUDITOR, Doubt
from bot.reddit import limits
from bot.store.references import code_of
from bot.store.tables import Decision
from rules import Rulebook

# In a report, this word also sends the item to Reddit's site-wide spam queue.
_SPAM = re.compile(r"spam(?:m?(?:ing|ers?|ed|y)|s)?", re.IGNORECASE)
_SHORTEST_TITLE = 20
_QUOTATION = re.compile(r"[\"“]([^\"“”]{1,500})[\"”]|(?<!\w)['‘]([^'‘’]{1,500})['’](?!\w)")
_BORROWED_RUN = 4
_LEFT_OUT = "…"


def rule_title(decision: Decision, rulebook: Rulebook) -> str | None:
    rule = rulebook.by_id.get(decision.citation)
    return rule.title if rule else None


def report_text(decision: Decision, rulebook: Rulebook, console: str | None) -> str:
    def shown(title: str, limit: int) -> str:
        return one_line(_SPAM.sub("junk", title), limit)

    usable = None if _SPAM.search(console or "") else console
    # Even a code can spell the word.
    return _SPAM.sub("sp-am", _fitted(decision, rulebook, usable, limits.REPORT_REASON, shown))[
        : limits.REPORT_REASON
    ]


def note_text(decision: Decision, rulebook: Rulebook, console: str | None) -> str:
    return _fitted(decision, rulebook, console, limits.MOD_NOTE, for_markdown)


def comment_text(
    decision: Decision,
    rulebook: Rulebook,
    console: str | None,
    *,
    reasoning: str,
    evidence: str,
    own_text: str,
    others_texts: Iterable[str],
) -> str:
    """The full reasoning. The author may see it, so it tells nothing of reports or other users."""
    rules = " ".join(f"{rule.title} {rule.text}" for rule in rulebook.rules)
    shareable = _without_borrowed(reasoning, f"{own_text} {rules}", others_texts)
    doubts = "; ".join(DOUBT_WORDS[Doubt(doubt)] for doubt in decision.doubts)
    is_own = evidence.strip() and _is_in(evidence, _spaced(own_text))
    paragraphs = (
        note_text(decision, rulebook, console),
        shareable and f"Reasoning: {for_markdown(shareable, 3000)}",
        is_own and f"Words relied on: “{for_markdown(evidence, 500)}”",
        doubts and f"Doubts: {doubts}.",
        "A bot wrote this for the moderators. It has taken no action on the item.",
    )
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)


def _fitted(
    decision: Decision,
    rulebook: Rulebook,
    console: str | None,
    limit: int,
    shown: Callable[[str, int], str],
) -> str:
    """The code always fits. The link goes before the title is cut to too little."""
    title, code = rule_title(decision, rulebook) or "", code_of(decision.case_id)
    form = f"{_view(decision, has_rule=bool(title))} {code}"
    if console:
        linked = f"{form} {console}/c/{code[1:]}"
        if len(linked.replace("{}", shown(title, _SHORTEST_TITLE), 1)) <= limit:
            form = linked
    lines = (form.replace("{}", shown(title, room), 1) for room in range(limit, 0, -1))
    return next(line for line in lines if len(line) <= limit)


def _view(decision: Decision, *, has_rule: bool) -> str:
    """With `{}` where the rule's title goes."""
    removes = decision.proposed is Action.REMOVE
    estimated = decision.auditor == PRECEDENT_AUDITOR
    if Doubt.NO_ANSWER in decision.doubts:
        return f"No view: {DOUBT_WORDS[Doubt.NO_ANSWER]}"
    if decision.level == 3:
        if estimated:
            return "Unsure: earlier decisions give no clear guide (estimate from precedent)"
        return "Unsure: may break {}" if has_rule else f"Unsure: no grounds to {decision.proposed}"
    if estimated:
        remark = "estimate from precedent" if decision.clear else "weak estimate from precedent"
        subject = "{}" if has_rule and removes else "like earlier items"
    else:
        remark = LEVEL_WORDS[1 if decision.clear else 2]
        if removes:
            subject = "{}" if has_rule else "no rule named"
        else:
            subject = "closest rule is {}" if has_rule and not decision.clear else "no rule broken"
    return f"Would {decision.proposed}: {subject} ({remark})"


def _without_borrowed(reasoning: str, allowed: str, others: Iterable[str]) -> str:
    """Leave out quotations that are not of `allowed`, and runs of words taken from `others`."""
    known = _spaced(allowed)
    words = _QUOTATION.sub(
        lambda found: found[0] if _is_in(found[0], known) else _LEFT_OUT, reasoning
    ).split()
    foreign = {run for text in others for run in _runs(text.split())} - set(_runs(allowed.split()))
    hidden = {
        start + offset
        for start, run in enumerate(_runs(words))
        if run in foreign
        for offset in range(_BORROWED_RUN)
    }
    return " ".join(
        _LEFT_OUT if place in hidden else word
        for place, word in enumerate(words)
        if not {place, place - 1} <= hidden
    )


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    plain = [re.sub(r"\W", "", word.casefold()) for word in words]
    return [tuple(plain[at : at + _BORROWED_RUN]) for at in range(len(plain) - _BORROWED_RUN + 1)]


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _is_in(quotation: str, spaced: str) -> bool:
    return _spaced(quotation) in spaced
