"""The report against figures worked out straight from the model-labelled audits."""

import csv
import json
from collections import Counter
from zlib import crc32

import pytest
from click.testing import CliRunner

from bot.cli import main
from bot.items import Action
from tests.support.data import DATA, needs_data
from tests.support.model_server import Answer, ScriptedModel

pytestmark = needs_data


def read(name):
    with (DATA / "decisions" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def labelled_rows(name):
    audits = {row["id"]: row for row in read(f"{name}.audits.csv")}
    return [
        row | {"label": audits[row["id"]]} for row in read(f"{name}.csv") if row["id"] in audits
    ]


def level(label, action):
    return int(label[f"{action}_level"])


def is_ambiguous(label):
    return level(label, "remove") < 3 and level(label, "approve") < 3


def answering_from(rows):
    """Audits as labelled. One proposal in five is the worse one, so that there are bot errors."""
    labels = {row["text"].strip(): row["label"] for row in rows}

    def script(asked):
        label = labels[asked.text.strip()]
        better = min(Action.APPROVE, Action.REMOVE, key=lambda action: level(label, action))
        errs = crc32(label["id"].encode()) % 5 == 0
        action = asked.proposed or (better.opposite if errs else better)
        return Answer(
            action, label["rule"] or "none", level(label, action), is_ambiguous(label), asked.text
        )

    return script


def run_report(name, folder, model_url, *options):
    rows = labelled_rows(name)
    with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "text", "action"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    rules = DATA / "decisions" / f"{name}.rules.json"
    result = CliRunner().invoke(
        main,
        ["report", file.name, "--rules", str(rules), "--store", f"{folder}/{name}.db", *options],
        env={"MODGATE_MODEL__NAME": "scripted", "MODGATE_MODEL__BASE_URL": model_url},
    )
    assert result.exit_code == 0, result.output
    return result.stdout


def class_of(label, proposed, human):
    if level(label, proposed) == 3:
        return "bot_error"
    return "outside_rules" if level(label, human) == 3 else "both_defensible"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["AskReddit", "politics", "science"])
def test_figures_equal_those_of_the_labels(name, tmp_path):
    rows = labelled_rows(name)
    with ScriptedModel(answering_from(rows)) as model:
        report = json.loads(run_report(name, tmp_path, model.url, "--json"))
    # Precedents make some proposals, so these alone are read from the run.
    exported = CliRunner().invoke(main, ["export", "--store", f"{tmp_path}/{name}.db", "--json"])
    audits = map(json.loads, exported.stdout.splitlines())
    proposed = {audit["id"]: audit["proposed"] for audit in audits if audit["source"] == "bot"}
    cases = [(row["label"], proposed[row["id"]], row["action"]) for row in rows]

    assert report["decisions"] == len(cases) == 150
    assert report["di"] == sum(level(label, action) < 3 for label, action, _ in cases) / 150
    assert report["ai"] == sum(is_ambiguous(label) for label, _, _ in cases) / 150
    classes = Counter(class_of(*case) for case in cases if case[1] != case[2])
    assert len(classes) == 3
    assert {kind: report["disagreements"][kind]["count"] for kind in classes} == classes
    assert report["disagreements"]["not_audited"] == 0
    both = sum(action == human == "remove" for _, action, human in cases)
    assert report["f1"] == 2 * both / (2 * both + classes.total())

    charged = Counter(label["rule"] for label, _, _ in cases if is_ambiguous(label))
    del charged[""]
    cited = Counter(label["rule"] for label, _, _ in cases)
    ranking = sorted(charged.items(), key=lambda pair: (-pair[1], cited[pair[0]], pair[0]))
    found = [(rule["id"], rule["ambiguous"]["count"]) for rule in report["rules"]]
    assert [pair for pair in found if pair[1]] == ranking
    platform = sum(count for rule, count in charged.items() if rule.startswith("P"))
    assert report["ai_split"]["platform"]["count"] == platform
    assert report["unwritten"]["removals"] == sum(
        human == "remove" and level(label, human) == 3 for label, _, human in cases
    )
