import pytest

from bot.audit.assess import assess, probe, probe_fails
from bot.audit.model_auditor import ModelAuditor
from bot.audit.stability import DEFAULT_CALIBRATION
from bot.demo.stand_in import MODEL_NAME, judge
from bot.demo.subreddit import RULES
from bot.items import Action, Content, Context
from bot.judgement import Brief, Recall
from bot.model.client import ModelClient
from bot.model.ledger import MemoryLedger
from bot.sandbox.model import serving_script
from bot.settings import ModelSettings
from rules import Rule, Rulebook

# In reverse, since the script must find a rule by its title.
RULEBOOK = Rulebook(
    rules=tuple(Rule(id=f"C{n}", title=rule.title) for n, rule in enumerate(RULES[::-1], 1))
)


@pytest.fixture(scope="module")
def auditor():
    with serving_script(judge) as url:
        yield ModelAuditor(
            ModelClient(ModelSettings(name=MODEL_NAME, base_url=url), MemoryLedger())
        )


@pytest.mark.parametrize(
    ("text", "action", "citation", "clear"),
    [
        ("Great thread. I sell moss poles from $6. DM me to order.", Action.REMOVE, "C3", True),
        ("What a moron.", Action.REMOVE, "C2", True),
        ("rip fern lol", Action.REMOVE, "C1", False),
        (
            "My fern came from a yard sale, with two leaves left on it.",
            Action.APPROVE,
            "none",
            True,
        ),
    ],
)
def test_it_answers_the_real_client_and_invents_no_stability(
    auditor, text, action, citation, clear
):
    brief = Brief(Content("comment", text), Context(), RULEBOOK, Recall())
    found = assess(brief, auditor, calibration=DEFAULT_CALIBRATION, min_stability=0.5)
    assert (found.proposal.action, found.audit.citation, found.clear) == (action, citation, clear)
    assert found.stability is None
    assert probe_fails(probe(brief, auditor, action)) is False
