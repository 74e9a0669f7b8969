"""From a brief to a verified decision, with every reason why it is not clear."""

from bot.audit.auditor import Auditor
from bot.audit.stability import Calibration
from bot.audit.verify import verify
from bot.items import Action
from bot.judgement import NO_RULE, PRECEDENT, Assessment, Audit, Brief, Doubt, Proposal


def assess(
    brief: Brief,
    auditor: Auditor,
    *,
    calibration: Calibration,
    min_stability: float,
    proposal: Proposal | None = None,
) -> Assessment:
    """Propose, unless a proposal is given; then audit and verify."""
    proposal = proposal or auditor.propose(brief)
    return verified(
        brief,
        proposal,
        auditor.audit(brief, proposal),
        calibration=calibration,
        min_stability=min_stability,
        reads_rules=auditor.reads_rules,
    )


def verified(
    brief: Brief,
    proposal: Proposal,
    audit: Audit,
    *,
    calibration: Calibration,
    min_stability: float,
    reads_rules: bool = True,
) -> Assessment:
    """Judge an audit in hand. Pure."""
    if proposal.failure or audit.failure:
        return Assessment(proposal, audit, 3, None, (Doubt.NO_ANSWER,))
    faults = verify(brief, proposal.action, audit, reads_rules=reads_rules)
    level = 3 if faults else max(audit.level, 2 if audit.citation == PRECEDENT else 1)
    stability = calibration.stability(audit.pds) if audit.pds else None
    doubts = {
        Doubt.UNSUPPORTED: audit.level == 3,
        Doubt.BORDERLINE: level == 2,
        Doubt.OTHER_RULE: not faults and _cites_another_rule(proposal, audit),
        Doubt.AMBIGUOUS: audit.inverse,
        Doubt.UNSTABLE: stability is not None and stability < min_stability,
        Doubt.PRECEDENTS_OPPOSE: brief.recall.opposed is proposal.action,
    }
    raised = tuple(doubt for doubt, applies in doubts.items() if applies)
    return Assessment(proposal, audit, level, stability, faults + raised)


def probe(brief: Brief, auditor: Auditor, action: Action) -> Audit:
    """An audit of the opposite of a clear `action`."""
    return auditor.audit(brief, Proposal(action.opposite))


def probe_fails(audit: Audit) -> bool | None:
    """Whether the auditor is as sure of the opposite. None if it gave no valid reply.

    The reply is judged raw: the verifier must not cover for an auditor that agrees with anything.
    """
    return None if audit.failure else audit.is_sure


def _cites_another_rule(proposal: Proposal, audit: Audit) -> bool:
    # AutoModerator's removals, and others handed to us, may name no rule to compare with.
    unnamed = proposal.by == "given" and proposal.rule == NO_RULE
    return proposal.action is Action.REMOVE and not unnamed and audit.citation != proposal.rule
