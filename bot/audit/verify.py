"""Check an audit's grounds by code, whatever it claims. Pure."""

import re

from bot.audit.markdown import without_entities, without_link_targets
from bot.escape import for_terminal
from bot.items import Action
from bot.judgement import NO_RULE, PRECEDENT, Audit, Brief, Doubt

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛", "'") | dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("*_~`^>#\\\u200b", "")
)
_FILLER = re.compile(
    r"a|about|all|an|and|are|as|at|be|but|by|can|do|for|from|had|has|have|he|her|his|i|if|in|is|it"
    r"|just|me|my|no|not|of|on|or|s|she|so|t|that|the|their|there|they|this|to|was|we|were|what"
    r"|will|with|would|you|your"
)
_PHRASE = 20  # characters; a shorter quotation could turn up by chance inside other words


def verify(brief: Brief, action: Action, audit: Audit, *, reads_rules: bool) -> tuple[Doubt, ...]:
    """What is wrong with the trace. Any fault makes it count as level 3."""
    if audit.failure:
        return (Doubt.NO_ANSWER,)
    faults = (
        _citation_fault(brief, action, audit.citation, reads_rules),
        _quotation_fault(brief.content.text, action, audit.evidence),
    )
    return tuple(fault for fault in faults if fault)


def is_trivial(quotation: str) -> bool:
    """Too slight to show anything, like "the" or a full stop. One insult is enough."""
    words = re.findall(r"[\w\U0001f000-\U0001faff]+", _normal(quotation))  # emoji count
    weighty = "".join(word for word in words if not _FILLER.fullmatch(word))
    # In bytes, since one character of Chinese says as much as a short English word.
    return len(words) < 4 and len(weighty.encode()) < 3


def _citation_fault(brief: Brief, action: Action, citation: str, reads_rules: bool) -> Doubt | None:
    if citation == NO_RULE:
        return Doubt.NO_CITATION if action is Action.REMOVE else None
    if citation == PRECEDENT and not reads_rules:
        return None
    rule = brief.rulebook.by_id.get(citation)
    if rule is None:
        return Doubt.UNKNOWN_RULE
    return None if rule.applies_to(brief.content.kind) else Doubt.RULE_DOES_NOT_APPLY


def _quotation_fault(text: str, action: Action, evidence: str) -> Doubt | None:
    missing = Doubt.NO_QUOTATION if action is Action.REMOVE else None
    if not evidence.strip():
        return missing
    if evidence.strip() == text.strip():
        return None  # the whole item, however slight
    if len(evidence) >= _PHRASE and evidence in text and not is_trivial(evidence):
        return None  # letter for letter, even if it ends inside a piece of Markdown
    quotation = _unwrapped(evidence)
    readings = {_unwrapped(text), _unwrapped(without_link_targets(text))}
    if not any(_occurs(quotation, reading) for reading in readings):
        return Doubt.INVENTED_QUOTATION
    is_whole = quotation and quotation.rstrip(".!?") in {each.rstrip(".!?") for each in readings}
    return missing if is_trivial(quotation) and not is_whole else None


def _normal(text: str) -> str:
    plain = for_terminal(without_entities(text)).translate(_PLAIN).casefold()
    return " ".join(plain.split())


def _unwrapped(text: str) -> str:
    return _normal(text).strip("\"' ")


def _occurs(quotation: str, text: str) -> bool:
    """Finds no "ass" in "class". Only ASCII letters bound a word: some scripts use no spaces."""
    if len(quotation) >= _PHRASE:
        return quotation in text
    before = "(?<![a-z])" if re.match("[a-z]", quotation) else ""
    after = "(?![a-z])" if re.match("[a-z]", quotation[-1:]) else ""
    return re.search(before + re.escape(quotation) + after, text) is not None
