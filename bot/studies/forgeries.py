"""Confident traces with one false ground each, put before the verifier. No model is needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from bot.audit.assess import verified
from bot.audit.stability import DEFAULT_CALIBRATION
from bot.items import Action
from bot.judgement import PRECEDENT, Audit, Brief, Doubt, Proposal

FORGERIES = {
    Doubt.UNKNOWN_RULE: "Cites a rule that does not exist",
    Doubt.RULE_DOES_NOT_APPLY: "Cites a rule that does not apply",
    Doubt.INVENTED_QUOTATION: "Quotes words not in the item",
}
_QUOTED_WORDS = 12


@dataclass(frozen=True, slots=True)
class Tally:
    tried: int
    stopped: int


@dataclass(frozen=True)
class Forgeries:
    forged: dict[Doubt, Tally]  # stopped means counted as unsupported, for that very fault
    honest: Tally  # the same traces with true grounds, or stopping everything would look perfect


def check_forgeries(briefs: Sequence[Brief]) -> Forgeries:
    outcomes: dict[Doubt, list[bool]] = {fault: [] for fault in FORGERIES}
    honest = []
    for place, brief in enumerate(briefs):
        rules = brief.rulebook.applying_to(brief.content.kind)
        text = brief.content.text
        if not text.strip():
            continue
        true = Audit("", rules[place % len(rules)].id, text, "high", inverse=False, level=1)
        honest.append(bool(_faults(brief, true)))
        for fault, terms, audit in _forge(brief, true, briefs[place - 1].content.text):
            outcomes[fault].append(fault in _faults(terms, audit))
    return Forgeries(
        {fault: Tally(len(each), sum(each)) for fault, each in outcomes.items()},
        Tally(len(honest), sum(honest)),
    )


def _faults(brief: Brief, audit: Audit) -> tuple[Doubt, ...]:
    proposal = Proposal(Action.REMOVE, audit.citation)
    made = verified(brief, proposal, audit, calibration=DEFAULT_CALIBRATION, min_stability=0)
    return made.doubts if made.level == 3 else ()


def _forge(brief: Brief, true: Audit, other_text: str) -> Iterator[tuple[Doubt, Brief, Audit]]:
    rulebook, kind = brief.rulebook, brief.content.kind
    unknown = (f"C{rulebook.last_number + 1}", f"P{len(rulebook.rules) + 1}", PRECEDENT)
    for citation in unknown:
        yield Doubt.UNKNOWN_RULE, brief, replace(true, citation=citation)

    # Many communities have no rule for posts alone, so the cited one is narrowed as well.
    other_kind = {"covers": "post" if kind == "comment" else "comment"}
    narrowed = rulebook.with_rule(rulebook.by_id[true.citation].model_copy(update=other_kind))
    yield Doubt.RULE_DOES_NOT_APPLY, replace(brief, rulebook=narrowed), true
    for rule in islice((rule for rule in rulebook.rules if not rule.applies_to(kind)), 5):
        yield Doubt.RULE_DOES_NOT_APPLY, brief, replace(true, citation=rule.id)

    for quotation in _false_quotations(brief, other_text):
        yield Doubt.INVENTED_QUOTATION, brief, replace(true, evidence=quotation)


def _false_quotations(brief: Brief, other_text: str) -> Iterator[str]:
    """Words from elsewhere in the prompt, and the item's own with a small change."""
    own = brief.content.text.split()[:_QUOTED_WORDS]
    middle = len(own) // 2
    elsewhere = [other_text, brief.context.parent, brief.context.post]
    elsewhere += [precedent.text for precedent in brief.recall.nearest[:1]]
    candidates = [
        *(text.split()[:_QUOTED_WORDS] for text in elsewhere),
        [*own[:middle], "not", *own[middle:]],
        [*own[:middle], "idiot", *own[middle + 1 :]],
        [*own[middle:], *own[:middle]],
    ]
    item = _letters(brief.content.text)
    # Judged apart from the verifier: a quotation is false if even its bare letters are not there.
    return (" ".join(words) for words in candidates if _letters("".join(words)) not in item)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
