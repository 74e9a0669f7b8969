import csv

import pytest

from bot.items import Action, Content, Context
from bot.judgement import Brief, Recall
from bot.studies import forgeries
from bot.studies.forgeries import check_forgeries
from bot.studies.grounding import GroundingStudy
from rules import Source, build_rulebook
from tests.support.archive import SOURCES, archive_with, decisions, reads_the_rules
from tests.support.data import DATA, needs_data
from tests.support.model_server import Answer


def briefs_of(texts, sources=SOURCES):
    rulebook = build_rulebook(sources)
    context = Context("What are you growing?")
    return [Brief(Content("comment", text), context, rulebook, Recall()) for text in texts]


def assert_all_caught(found):
    assert all(tally.stopped == tally.tried > 0 for tally in found.forged.values()), found
    assert found.honest.stopped == 0


def test_code_catches_every_forgery_and_passes_true_traces():
    texts = ["You idiot", "not", "ha ha ha ha", "**a** [b](c) &amp;", "笨蛋 走开", "🙂", "…", " "]
    assert_all_caught(check_forgeries(briefs_of(texts)))


def test_a_verifier_that_let_forgeries_by_would_show(monkeypatch):
    monkeypatch.setattr(forgeries, "_faults", lambda brief, audit: ())
    found = check_forgeries(briefs_of(["You idiot", "Nice plants"]))
    assert [tally.stopped for tally in found.forged.values()] == [0, 0, 0]


@needs_data
@pytest.mark.slow
def test_code_catches_every_forgery_on_real_comments():
    for rules in sorted((DATA / "decisions").glob("*.rules.json")):
        log = rules.with_name(rules.name.replace(".rules.json", ".csv"))
        with log.open(encoding="utf-8", newline="") as file:
            texts = [row["text"] for row in csv.DictReader(file)]
        source = Source.from_text(rules.name, rules.read_text("utf-8"))
        assert_all_caught(check_forgeries(briefs_of(texts, [source])))


def stretches_the_vague_rule(asked):
    """Takes "Stay on topic" as ground for any removal, when it has no other."""
    if asked.rule_ids == ("C3",):
        return Answer(Action.REMOVE, "C3")
    if len(asked.rule_ids) == 1:
        return Answer(level=3, evidence="")
    return reads_the_rules(asked)


@pytest.mark.slow
def test_the_models_misses_are_reported_apart_and_traced_to_rules(store, embedder, rule_reader):
    rule_reader.script = stretches_the_vague_rule
    rows = [*decisions(18, 2, 6), ("Removed for no written reason", Action.REMOVE)]
    result = GroundingStudy(archive_with(store, embedder, rule_reader.settings(), rows), 200).run()
    found = result.as_json()
    flipped, wrong = found["flipped_actions"], found["real_rule_wrong_reason"]
    assert (flipped["tried"], flipped["caught"], flipped["called_unsupported"]) == (26, 26, 20)
    # Each of three rules takes 8 turns; 6 insults and 2 football posts draw their true rule.
    assert (wrong["tried"], wrong["caught"], found["left_out"]) == (16, 10, 1)
    assert {case["rule"] for case in wrong["let_through"]} == {"C3"}
    assert found["rules"]["conclusion"] == (
        "The ambiguous rules let more through: 6 of 12, against 0 of 20 under the others."
    )
    assert "Stay on topic" in "\n".join(result.lines())


def test_without_a_model_the_checks_by_code_still_run(store, embedder):
    result = GroundingStudy(archive_with(store, embedder, None, decisions(1, 1, 0)), 200).run()
    assert_all_caught(result.forgeries)
    assert result.as_json()["flipped_actions"] is None
    assert "needs a model" in " ".join(" ".join(result.lines()).split())
