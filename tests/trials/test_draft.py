from dataclasses import replace

import pytest
from sqlmodel import SQLModel, select

from bot.errors import ModelUnavailableError, ModgateError
from bot.store.rulebooks import save_rules
from bot.store.tables import Case, ModelCall
from bot.trials.draft import DraftTrial
from rules import Source
from tests.support.archive import (
    CLEARER,
    RULES_JSON,
    START,
    archive_with,
    clearer_draft,
    decisions,
    let_the_bot_audit,
    reads_the_rules,
)
from tests.support.model_server import Answer, error


def trial_of(archive, cases=200):
    place = archive.store, archive.embedder, archive.community
    return DraftTrial(archive.settings, *place, clearer_draft(archive), cases)


def all_but_the_ledger(store):
    with store.read(with_blind=True) as session:
        tables = [table for table in SQLModel.metadata.sorted_tables if table.name != "model_call"]
        return {t.name: session.execute(t.select().order_by(*t.primary_key)).all() for t in tables}


def test_a_clearer_rule_shows_as_a_paired_change_and_changes_nothing(store, embedder, rule_reader):
    rows = [*decisions(), ("Blind football talk, still undecided", None)]
    archive = archive_with(store, embedder, rule_reader.settings(name="gpt-4o-mini"), rows)
    let_the_bot_audit(archive)
    stored, steps = all_but_the_ledger(store), []
    rule_reader.requests.clear()

    trial = trial_of(archive)
    assert (trial.estimate.calls, trial.estimate.reused, rule_reader.requests) == (28, 28, [])
    with store.read() as session:
        spent = sum(session.exec(select(ModelCall.cost)))
    result = trial.run(steps.append)

    found = result.as_json()
    assert [found["ai"][side] for side in ("before", "after")] == [8 / 14, 0]
    assert [found["coverage"][side] for side in ("before", "after")] == [6 / 14, 1]
    assert (found["di"]["change"], found["on_changed_rules"]["cases"]) == (0, 8)
    assert {case["text"] for case in found["changed"]} == {text for text, _ in rows[6:14]}
    assert result.conclusion == "The draft is clearer than today's rules."
    assert (sum(steps), len(rule_reader.requests)) == (trial.steps, 28)
    assert not any("undecided" in asked.prompt for asked in rule_reader.requests)
    # The trial's only mark is on the decided cases that it used.
    cases = [case._asdict() | {"tried": case.verdict is not None} for case in stored.pop("cases")]
    afterwards = all_but_the_ledger(store)
    assert [case._asdict() for case in afterwards.pop("cases")] == cases
    assert afterwards == stored
    with store.read() as session:
        calls = session.exec(select(ModelCall)).all()
    assert all(call.case_id for call in calls)  # so that erasure finds them
    assert sum(call.cost for call in calls) - spent == pytest.approx(trial.cost, rel=0.4)


def test_adopting_the_draft_reuses_its_audits(store, embedder, rule_reader):
    rows = decisions(1, 1, 1)  # more would be copies, which are not probed
    archive = archive_with(store, embedder, rule_reader.settings(), rows)
    let_the_bot_audit(archive)
    trial_of(archive).run()
    rule_reader.requests.clear()
    adopted = Source.from_text("rules.json", RULES_JSON.replace("Keep it relevant.", CLEARER))
    with store.write() as session:
        save_rules(session, archive.community, [adopted], START)
    let_the_bot_audit(archive)
    verdicts = dict(decisions())
    # All that is new is the gate's spot checks, which audit the opposite.
    asked = [(each.text, each.proposed) for each in rule_reader.requests]
    assert len(asked) == 3
    assert all(proposed is verdicts[text].opposite for text, proposed in asked)


def test_an_interrupted_trial_pays_for_nothing_twice(store, embedder, rule_reader):
    archive = archive_with(store, embedder, rule_reader.settings(concurrency=1), decisions(2, 2, 2))
    rule_reader.script = lambda asked: (
        error(402, "No credit") if len(rule_reader.requests) == 10 else reads_the_rules(asked)
    )
    with pytest.raises(ModelUnavailableError, match="resume"):
        trial_of(archive).run()
    again = trial_of(archive)
    assert (again.estimate.calls, again.estimate.reused) == (15, 9)
    again.run()
    assert len(rule_reader.usage) == 24


def test_a_model_that_fails_on_the_draft_has_not_made_it_clearer(store, embedder, rule_reader):
    archive = archive_with(store, embedder, rule_reader.settings(), decisions(0, 0, 7))
    rule_reader.script = lambda asked: (
        Answer(refusal=True) if CLEARER in asked.prompt else reads_the_rules(asked)
    )
    result = trial_of(archive).run()
    assert (result.comparison.ai.cases, result.comparison.unanswered) == (0, 7)
    assert result.conclusion == "The draft does worse than today's rules."


def test_only_the_latest_unerased_cases_are_used(store, embedder):
    archive = archive_with(store, embedder, None, decisions(0, 0, 4))
    with store.write() as session:
        session.exec(select(Case).where(Case.item_id == "t1_0x3")).one().erased_at = START
    assert [past.case.item_id for past in archive.recent(2)] == ["t1_0x1", "t1_0x2"]


def test_without_a_model_a_draft_is_read_but_not_tried(store, embedder):
    trial = trial_of(archive_with(store, embedder, None, decisions(1, 0, 0)))
    assert [change.rule.title for change in trial.changes] == ["Stay on topic"]
    with pytest.raises(ModgateError, match="needs a model"):
        trial.run()


def test_the_estimate_warns_of_the_spend_cap(store, embedder, rule_reader):
    model = rule_reader.settings(name="gpt-4o-mini")
    archive = archive_with(store, embedder, model, decisions(1, 0, 0))
    assert "daily_spend_cap" not in str(trial_of(archive).estimate)
    capped = {"model": model.model_copy(update={"daily_spend_cap": 0})}
    archive = replace(archive, settings=archive.settings.model_copy(update=capped))
    assert "daily_spend_cap" in str(trial_of(archive).estimate)
