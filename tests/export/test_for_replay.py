import csv
import json

import pytest

from bot.files import read_rules
from bot.items import Action, Content, Context
from bot.logfile import read_log
from bot.store.rulebooks import edition
from rules import build_rulebook
from tests.support.commands import error_of, json_of, modgate
from tests.support.data import DATA, needs_data
from tests.support.world import NAME

AWKWARD = '\'=1+1, "said" the idiot\n\nü 🌱'


def test_a_live_history_reads_back_whole(world, store_url, tmp_path, monkeypatch):
    monkeypatch.setenv("MODGATE_STORE__URL", store_url)
    site, folder = world.site, tmp_path / "out"
    world.start(mode="silent").step()
    assert "nothing to replay" in error_of("export", "--for-replay", folder)
    insult = world.reported(AWKWARD, parent=world.comment("A parent"))
    link = site.post(NAME, "Seeds", url="https://shop.example/seeds")
    unexplained, overruled, matched = (world.comment(text) for text in ("One", "Two", "Three"))
    world.advice()  # never decided
    for act in (
        lambda: site.remove(insult, reason="Be civil"),
        lambda: site.approve(link),
        lambda: site.automod_remove(unexplained),
        lambda: site.automod_filter(overruled),
        lambda: site.approve(overruled),
        lambda: site.automod_filter(matched, "Word [Three]"),
        lambda: site.remove(matched),
    ):
        act()
        world.step()

    assert json_of("export", "--for-replay", folder)["items"] == 5
    log = read_log(folder / "log.jsonl")
    rows = {row.id: row for row in log.rows}
    assert {id: (row.human, row.rule, row.automod_reason) for id, row in rows.items()} == {
        insult: (Action.REMOVE, "Be civil", None),
        link: (Action.APPROVE, None, None),
        unexplained: (None, None, ""),
        overruled: (Action.APPROVE, None, ""),
        matched: (Action.REMOVE, None, "Word [Three]"),
    }
    assert rows[insult].content == Content("comment", AWKWARD)
    assert rows[insult].context == Context("What are you growing?", "A parent")
    assert rows[insult].at == world.cases(insult)[0].verdict_at
    assert rows[link].content == Content("post", "", "Seeds", "https://shop.example/seeds")
    assert log.community == NAME
    with world.store.read() as session:
        stored = edition(session, NAME).rulebook
    assert build_rulebook([read_rules(folder / "rules.md")]).digest == stored.digest
    assert "exists already" in error_of("export", "--for-replay", folder)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("name", ["decisions/science.csv", "modlogs/IAmA.json"])
def test_an_exported_replay_replays_to_the_same_results(name, tmp_path):
    rules, kept = DATA / "decisions/science.rules.json", tmp_path / "kept.db"
    source = DATA / name
    if source.suffix == ".csv":
        with source.open(encoding="utf-8", newline="") as file:
            head = list(csv.DictReader(file))[:100]
        source = tmp_path / "head.json"
        source.write_text(json.dumps(head))
    modgate("replay", source, "--rules", rules, "--store", kept, "--out", tmp_path / "first")
    written = json_of("export", "--store", kept, "--for-replay", tmp_path)
    modgate("replay", written["log"], "--rules", written["rules"], "--out", tmp_path / "second")
    assert (tmp_path / "second").read_text() == (tmp_path / "first").read_text() != ""

    def facts(path):
        return [(r.id, r.content, r.human, r.automod_reason) for r in read_log(path).rows]

    assert facts(tmp_path / "log.jsonl") == facts(source)
    assert read_log(tmp_path / "log.jsonl").dated == read_log(source).dated
    row = json.loads(modgate("export", "--store", kept, "--json").stdout.splitlines()[0])
    assert (row["arrived_at"] is not None) == read_log(source).dated
