"""Checking, before finished audits are recorded, that the usual model made them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlmodel import Session

from bot.judgement import Doubt
from bot.pipeline.answering import Answering
from bot.pipeline.decisions import Finished
from bot.pipeline.terms import ANSWERS_PROBLEM, KINDS, Terms, void_and_audit_again
from bot.store.communities import set_problem
from bot.store.gates import StoredGate
from bot.store.ledger import forget_other_models, forget_replies


def screen(
    stored: StoredGate,
    terms: Terms,
    results: Sequence[Finished],
    at: datetime,
    *,
    may_adopt: bool,
) -> list[Finished]:
    """The results to record. The jobs of the others stay in line, and are done again."""
    community = stored.community
    answering = Answering.model_validate(community.answering)
    if may_adopt:
        for result in results:
            if answering.note(result.receipts, result.failure, terms.server):
                _take_over(stored, terms, answering, at)
                return []
        community.answering = answering.dump()
        set_problem(community, ANSWERS_PROBLEM, answering.problem())
    screened = (_screened(stored.session, answering, result) for result in results)
    return [result for result in screened if result]


def _screened(session: Session, answering: Answering, result: Finished) -> Finished | None:
    strangers = answering.strangers(result.receipts)
    if not strangers:
        return result
    if all(each.reused for each in strangers):
        forget_replies(session, [each.key for each in strangers])
        return None
    if result.assessment is None:
        return replace(result, probe=None)
    doubts = (Doubt.OTHER_MODEL, *result.assessment.doubts)
    return replace(result, assessment=replace(result.assessment, doubts=doubts))


def _take_over(stored: StoredGate, terms: Terms, answering: Answering, at: datetime) -> None:
    community = stored.community
    reason = f"There was a change on the server: {answering.change_in_words()}. Its record is void."
    community.answering = Answering(known=answering.newcomer, server=terms.server).dump()
    set_problem(community, ANSWERS_PROBLEM, None)
    forget_other_models(stored.session, terms.auditor, answering.newcomer)
    void_and_audit_again(stored, terms, set(KINDS), set(), reason, at)
