"""The audit on real comments and rules: its cost, and a real server's replies."""

import csv
import os
from dataclasses import replace
from functools import cache
from statistics import fmean

import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from bot.audit.assess import assess
from bot.audit.model_auditor import ModelAuditor
from bot.audit.stability import DEFAULT_CALIBRATION
from bot.items import Action, Content, Context
from bot.judgement import Brief, Precedent, Proposal, Recall
from bot.model.client import ModelClient
from bot.model.ledger import MemoryLedger
from bot.settings import GateSettings, ModelSettings
from rules import Source, build_rulebook
from tests.support.data import DATA, needs_data
from tests.support.model_server import Answer, ScriptedModel

pytestmark = needs_data
LIMITS = {"calibration": DEFAULT_CALIBRATION, "min_stability": 0.5}


def briefs(name):
    """Each row, with the five before it standing in for its precedents."""
    rules = DATA / "decisions" / f"{name}.rules.json"
    rulebook = build_rulebook([Source.from_text(rules.name, rules.read_text("utf-8"))])
    with (DATA / "decisions" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    earlier = [
        Precedent(n, Action(row["action"]), None, 0.5, row["text"]) for n, row in enumerate(rows)
    ]
    return [
        Brief(
            Content("comment", rows[n]["text"]),
            Context(),
            rulebook,
            Recall(nearest=tuple(earlier[n - 5 : n])),
        )
        for n in range(5, len(rows))
    ]


def longest_asked_for(asked):
    """40 words of reasoning and 20 of quotation."""
    reasoning = "The rule about civility forbids personal attacks on other users. " * 4
    return Answer(reasoning=reasoning, evidence=" ".join(asked.text.split()[:20])[:160])


@pytest.mark.slow
def test_a_thousand_decisions_cost_under_fifty_cents():
    """Precedents never propose, and every decision counts as clear, so that it may be probed."""
    tokenizer = Tokenizer.from_file(
        hf_hub_download("openai-community/gpt2", "tokenizer.json")
    ).compile()
    count = cache(lambda text: len(tokenizer.encode(text).ids))
    names = [path.name.split(".")[0] for path in sorted(DATA.glob("decisions/*.rules.json"))]
    gate, costs = GateSettings(), {}
    with ScriptedModel(longest_asked_for, logprobs=False, count_tokens=count) as model:
        client = ModelClient(model.settings(name="gpt-4o-mini"), MemoryLedger())
        auditor = ModelAuditor(client)
        for name in (name for name in names if not name.startswith("jigsaw")):
            warm_up, *log = briefs(name)
            assess(warm_up, auditor, **LIMITS)
            sample = log[::40]
            client.ledger.replies.clear()
            proposals = [auditor.propose(brief) for brief in sample]
            proposing = client.ledger.spent_today()
            audits = list(map(auditor.audit, sample, proposals))
            auditing = client.ledger.spent_today() - proposing
            assert not any(audit.failure for audit in audits)
            probes = (gate.first_probes + (len(log) - gate.first_probes) / gate.probe_every) / len(
                log
            )
            costs[name] = 1000 * (proposing + auditing * (1 + probes)) / len(sample)
    mean, dearest = fmean(costs.values()), max(costs, key=costs.get)
    print(f"\n${mean:.2f} per 1,000 decisions over {len(costs)} communities")
    print(f"from ${min(costs.values()):.2f} to ${costs[dearest]:.2f} (r/{dearest})")
    assert mean <= 0.50


@pytest.mark.small_model
@pytest.mark.skipif("SMALL_MODEL_URL" not in os.environ, reason="SMALL_MODEL_URL is not set")
def test_a_real_server_gives_valid_traces_and_real_stability_figures():
    settings = ModelSettings(name="small", base_url=os.environ["SMALL_MODEL_URL"], timeout=300)
    auditor = ModelAuditor(ModelClient(settings, MemoryLedger()))
    short = [brief for brief in briefs("europe") if len(brief.content.text) < 200]
    proposals = [None, Proposal(Action.REMOVE), Proposal(Action.APPROVE)]
    signals = set()
    for brief, proposal in zip(short, proposals, strict=False):
        fewer = replace(brief, recall=Recall(nearest=brief.recall.nearest[:1]))
        found = assess(fewer, auditor, proposal=proposal, **LIMITS)
        pds = found.audit.pds
        print(f"\n{pds} stability={found.stability} {[*map(str, found.doubts)]}")
        assert found.audit.failure is None
        assert pds.level_log_confidence < 0 < pds.citation_entropy
        assert 0 < pds.inverse_probability < 1
        assert 0 <= found.stability < 1
        signals.add(pds)
    assert len(signals) == 3
    _, *later = auditor.client.ledger.replies.values()
    cached = sum(reply.cached_tokens for reply in later) / sum(
        reply.input_tokens for reply in later
    )
    print(
        f"{cached:.0%} cached; longest reply {max(reply.output_tokens for reply in later)} tokens"
    )
    assert cached > 0
