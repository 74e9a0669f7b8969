"""The auditor that needs no model. It cannot read rules, so all it says is an estimate."""

from bot.audit.auditor import named_rule
from bot.audit.copies import is_plain_copy
from bot.audit.prompt import EVIDENCE_LIMIT
from bot.audit.verify import is_trivial
from bot.items import Action
from bot.judgement import (
    NO_RULE,
    PRECEDENT,
    PRECEDENT_AUDITOR,
    Audit,
    Brief,
    Proposal,
    Weight,
)

# Less alike than this, two texts have little more in common than their language.
MIN_SIMILARITY = 0.25


class PrecedentAuditor:
    name = PRECEDENT_AUDITOR
    basis = f"{name}@2"  # raise the number with any change to how it judges
    reads_rules = False

    def propose(self, brief: Brief) -> Proposal:
        action = brief.recall.decisive or brief.recall.lean
        return Proposal(action, _citation(brief, action), "precedent")

    def audit(self, brief: Brief, proposal: Proposal) -> Audit:
        citation = _citation(brief, proposal.action)
        level, inverse, weight, reasoning = _weigh(brief, proposal.action)
        if citation == PRECEDENT and level < 3:
            level = 2
            reasoning += " They named no one rule for it."
        evidence = _opening(brief.content.text) if proposal.action is Action.REMOVE else ""
        return Audit(reasoning, citation, evidence, weight, inverse, level)


def _citation(brief: Brief, action: Action) -> str:
    return (named_rule(brief) or PRECEDENT) if action is Action.REMOVE else NO_RULE


def _weigh(brief: Brief, action: Action) -> tuple[int, bool, Weight, str]:
    """The level, the inverse check, the precedents' weight and the reasoning."""
    recall = brief.recall
    backed = {recall.unanimous, recall.decisive, recall.settled} - {None}
    if not backed and all(each.similarity < MIN_SIMILARITY for each in recall.nearest):
        return 3, True, "low", "Moderators have decided nothing like this, so nothing backs it."
    agreeing = sum(each.action is action for each in recall.nearest)
    done = "removed" if action is Action.REMOVE else "approved"
    tally = f"Moderators {done} {agreeing} of the {len(recall.nearest)} most similar items"
    if recall.opposed is action or action.opposite in backed:
        return 3, True, "low", f"{tally}, and their record speaks against this."
    if recall.unanimous is action and _copies_precedent(brief, action):
        return 1, False, "high", f"{tally}, and this is a plain copy of one."
    if recall.unanimous is action:
        return 2, False, "medium", f"{tally}, but its words are not the same as theirs."
    if backed:
        return 2, False, "medium", f"{tally}, and their record favours this."
    return 2, True, "low", f"{tally}; their record goes both ways."


def _copies_precedent(brief: Brief, action: Action) -> bool:
    """Likeness is not enough: a warning that quotes a scam is very like the scam."""
    # Spam is often numbered. But what was fine with one number, such as an age, may not stay so.
    may_renumber = action is Action.REMOVE
    return any(
        is_plain_copy(brief.content.text, each.text, may_renumber=may_renumber)
        for each in brief.recall.nearest
        if each.action is action and each.text
    )


def _opening(text: str) -> str:
    """The item's first words: it was matched as a whole, so no passage is the reason."""
    opening = text.strip()[:EVIDENCE_LIMIT]
    if len(opening) < len(text.strip()):
        opening = opening.rsplit(maxsplit=1)[0]
    return text if is_trivial(opening) else opening
