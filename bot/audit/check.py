"""Try the configured model on one audit."""

import time
from contextlib import closing
from dataclasses import dataclass

from bot.audit.model_auditor import ModelAuditor
from bot.audit.verify import verify
from bot.audit.words import in_words
from bot.items import Action, Content, Context
from bot.judgement import Audit, Brief, Proposal, Recall
from bot.model.client import ModelClient
from bot.model.ledger import CUT_OFF, MemoryLedger
from bot.model.request import Quirk
from bot.settings import ModelSettings
from rules import Rule, Rulebook

# Model-written, so that a check sends nobody's words anywhere.
_SAMPLE = Brief(
    Content("comment", "You are a worthless idiot and nobody here wants your tomatoes."),
    Context(post="My first harvest"),
    Rulebook(
        rules=(
            Rule(id="C1", title="Be civil", sidebar="Do not insult other users."),
            Rule(id="C2", title="No selling", sidebar="Do not offer goods for sale."),
        )
    ),
    Recall(),
)


@dataclass(frozen=True, slots=True)
class ModelCheck:
    valid_reply: bool
    logprobs: bool
    seconds: float
    notes: tuple[str, ...]  # sentences for whoever runs the check


def check_model(settings: ModelSettings) -> ModelCheck:
    """Raises ModelUnavailableError where the server gives no answer."""
    with closing(ModelClient(settings, MemoryLedger())) as client:
        auditor = ModelAuditor(client)
        started = time.monotonic()
        audit = auditor.audit(_SAMPLE, Proposal(Action.REMOVE, "C1"))
        seconds = time.monotonic() - started
    notes = [f"The server {quirk}; modgate adapts." for quirk in Quirk if quirk in client.quirks]
    notes += _audit_notes(audit)
    if client.prices.assumed:
        notes.append(
            f"The price of {client.name} is unknown, so the daily cap assumes "
            f"${client.prices.input:g} in and ${client.prices.output:g} out per million tokens. "
            "Set model.input_price and model.output_price."
        )
    return ModelCheck(audit.failure is None, audit.pds is not None, seconds, tuple(notes))


def _audit_notes(audit: Audit) -> list[str]:
    if audit.failure == CUT_OFF:
        return ["The reply was cut off. Raise model.max_output_tokens, or turn reasoning off."]
    if audit.failure:
        return [f"No audit: {audit.failure}. Choose a model and server that support JSON schemas."]
    notes = []
    if audit.pds is None:
        notes.append(
            "Without log-probabilities, stability is unknown and the other conditions carry the "
            'gate. Some reasoning models give them with model.reasoning_effort = "none".'
        )
    if faults := verify(_SAMPLE, Action.REMOVE, audit, reads_rules=True):
        notes.append(f"On a plain insult, {in_words(faults[0])}. The model may be too weak.")
    elif (audit.citation, audit.level, audit.inverse) != ("C1", 1, False):
        notes.append("The model did not find a plain insult clearly uncivil. It may be too weak.")
    return notes
