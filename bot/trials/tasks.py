"""The pieces of work that a trial or study asks of a model."""

from dataclasses import dataclass
from typing import Protocol

from bot.audit.assess import assess
from bot.audit.model_auditor import by_precedent
from bot.audit.prompt import audit_request, proposal_request
from bot.judgement import Assessment, Brief, Proposal
from bot.model.ledger import Reply
from bot.model.request import Request
from bot.trials.examiner import Examiner, Result_co


class Task(Protocol[Result_co]):
    def requests(self, examiner: Examiner) -> list[Request]:
        """The calls that it takes, in order. One that follows an unanswered call is a guess."""

    def do(self, examiner: Examiner) -> Result_co: ...


@dataclass(frozen=True, slots=True)
class AuditTask:
    """By default, the very calls that the bot would make, so that each reuses the other's."""

    brief: Brief
    proposal: Proposal | None = None  # None where the model is to propose
    flipped: bool = False  # audit the opposite of the proposal
    temperature: float = 0  # of the audit alone, so that repeats audit the same proposal
    sample: int = 0

    def requests(self, examiner: Examiner) -> list[Request]:
        proposal, requests = self.proposal or by_precedent(self.brief), []
        if proposal is None:
            requests.append(proposal_request(self.brief))
            answered = examiner.paid_reply(requests[0])
            lean = Proposal(self.brief.recall.lean)
            proposal = examiner.auditor().propose(self.brief) if answered else lean
        if not proposal.failure:
            action = self._audited(proposal).action
            requests.append(
                audit_request(self.brief, action, temperature=self.temperature, sample=self.sample)
            )
        return requests

    def do(self, examiner: Examiner) -> Assessment:
        return assess(
            self.brief,
            examiner.auditor(self.temperature, self.sample),
            calibration=examiner.calibration,
            min_stability=examiner.min_stability,
            proposal=self._audited(self.proposal or examiner.auditor().propose(self.brief)),
        )

    def _audited(self, proposal: Proposal) -> Proposal:
        if self.flipped:
            return Proposal(proposal.action.opposite, failure=proposal.failure)
        return proposal


@dataclass(frozen=True, slots=True)
class QuestionTask:
    request: Request

    def requests(self, examiner: Examiner) -> list[Request]:
        return [self.request]

    def do(self, examiner: Examiner) -> Reply:
        return examiner.client.ask(self.request)
