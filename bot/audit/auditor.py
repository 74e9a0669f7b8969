"""What the pipeline needs of an auditor."""

from typing import Protocol

from bot.judgement import NO_RULE, Audit, Brief, Proposal, Receipt


class Auditor(Protocol):
    """Both methods are thread-safe, and may raise ModelUnavailableError."""

    name: str
    basis: str  # the model and prompt version that gate evidence belongs to
    reads_rules: bool

    def propose(self, brief: Brief) -> Proposal: ...

    def audit(self, brief: Brief, proposal: Proposal) -> Audit: ...


def failed_audit(failure: str, receipt: Receipt | None = None) -> Audit:
    return Audit("", NO_RULE, "", "low", inverse=False, level=3, failure=failure, receipt=receipt)


def named_rule(brief: Brief) -> str | None:
    """The rule that moderators named on close removals, if it stands and covers this item."""
    rule = brief.rulebook.by_id.get(brief.recall.rule or "")
    return rule.id if rule and rule.applies_to(brief.content.kind) else None
