import pytest

from bot.errors import ModgateError
from bot.studies.tiers import TiersStudy
from rules import Source
from tests.support.archive import CLEARER, SOURCES, archive_with, decisions


def test_the_tier_that_clears_a_rule_up_shows(store, embedder, rule_reader):
    wiki = Source("wiki", "rules", f"# Rules\n\n## Stay on topic\n\n{CLEARER} Do not post it.")
    rows = decisions(1, 1, 6)
    archive = archive_with(store, embedder, rule_reader.settings(), rows, (*SOURCES, wiki))
    found = TiersStudy(archive, 200).run().as_json()
    assert [(each["tier"], each["ai"]) for each in found["tiers"]] == [
        ("title", 0.75),
        ("sidebar", 0.75),
        ("wiki", 0),
    ]
    assert [step["ai"]["change"] for step in found["steps"]] == [0, -0.75]
    assert sum("Keep it relevant" not in asked.prompt for asked in rule_reader.requests) == 8
    assert {(asked.text, asked.proposed) for asked in rule_reader.requests} == set(rows)


def test_a_tier_that_adds_nothing_is_not_paid_for(store, embedder, rule_reader):
    archive = archive_with(store, embedder, rule_reader.settings(), decisions(1, 0, 0))
    assert "no wiki text" in "\n".join(TiersStudy(archive, 200).run().lines())
    assert len(rule_reader.requests) == 2


def test_titles_alone_leave_nothing_to_compare(store, embedder, rule_reader):
    titles = [Source.from_text("rules.json", '[{"short_name": "Be civil"}]')]
    archive = archive_with(store, embedder, rule_reader.settings(), decisions(1, 0, 0), titles)
    with pytest.raises(ModgateError, match="nothing to compare"):
        TiersStudy(archive, 200)
