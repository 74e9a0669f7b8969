"""The auditor that reads the rules."""

import hashlib
import json
from typing import TYPE_CHECKING

from bot.audit.auditor import failed_audit, named_rule
from bot.audit.pds import read_pds
from bot.audit.prompt import (
    CITATION,
    INVERSE,
    LEVEL,
    audit_request,
    prompt_version,
    proposal_request,
)
from bot.items import Action
from bot.judgement import NO_RULE, Audit, Brief, ModelIdentity, Proposal, Receipt
from bot.model.ledger import Reply
from bot.model.request import Request, request_key
from bot.settings import ModelSettings

if TYPE_CHECKING:
    from bot.model.client import ModelClient


def model_basis(settings: ModelSettings) -> str:
    """The model, the prompt's version and any option that changes its answers."""
    basis = f"{settings.name}@{prompt_version()}"
    if settings.reasoning_effort or settings.extra_body:
        options = [settings.reasoning_effort, settings.extra_body]
        digest = hashlib.sha256(json.dumps(options, sort_keys=True, default=str).encode())
        basis += f"+{digest.hexdigest()[:6]}"
    return basis


class ModelAuditor:
    reads_rules = True

    def __init__(self, client: "ModelClient", temperature: float = 0, sample: int = 0) -> None:
        self.client = client
        self.name = client.name
        self.basis = model_basis(client.settings)
        self._temperature = temperature
        self._sample = sample

    def propose(self, brief: Brief) -> Proposal:
        if proposal := by_precedent(brief):
            return proposal
        request = self._proposal_request(brief)
        reply = self.client.ask(request)
        receipt = self._receipt(request, reply)
        if reply.failure:
            return Proposal(brief.recall.lean, NO_RULE, "model", reply.failure, receipt)
        values = json.loads(reply.text)
        action = Action(values["action"])
        rule = values["rule"] if action is Action.REMOVE else NO_RULE
        return Proposal(action, rule, "model", receipt=receipt)

    def audit(self, brief: Brief, proposal: Proposal) -> Audit:
        if proposal.failure:
            return failed_audit(proposal.failure)
        request = self._audit_request(brief, proposal.action)
        reply = self.client.ask(request)
        if reply.failure:
            return failed_audit(reply.failure, self._receipt(request, reply))
        values = json.loads(reply.text)
        level = int(values[LEVEL])
        pds = read_pds(reply.probabilities, level)
        return Audit(
            reasoning=values["logic_chain"],
            citation=values[CITATION],
            evidence=values["evidence"],
            precedent_weight=values["precedent_weight"],
            inverse=values[INVERSE] == "yes",
            level=level,
            pds=pds,
            receipt=self._receipt(request, reply, gives_probabilities=pds is not None),
        )

    def _receipt(
        self, request: Request, reply: Reply, gives_probabilities: bool | None = None
    ) -> Receipt:
        identity = ModelIdentity(reply.model, gives_probabilities)
        return Receipt(identity, request_key(request, self.client.settings), reply.reused)

    def _proposal_request(self, brief: Brief) -> Request:
        return proposal_request(brief, temperature=self._temperature, sample=self._sample)

    def _audit_request(self, brief: Brief, action: Action) -> Request:
        return audit_request(brief, action, temperature=self._temperature, sample=self._sample)


def by_precedent(brief: Brief) -> Proposal | None:
    if brief.recall.decisive is Action.APPROVE:
        return Proposal(Action.APPROVE, NO_RULE, "precedent")
    if brief.recall.decisive is Action.REMOVE and (rule := named_rule(brief)):
        return Proposal(Action.REMOVE, rule, "precedent")
    return None
