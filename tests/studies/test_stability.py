from dataclasses import replace

from bot.studies.stability import StabilityStudy
from tests.support.archive import archive_with, decisions, reads_the_rules
from tests.support.model_server import ScriptedModel, error


def shaky_on_football(asked):
    answer = reads_the_rules(asked)
    if "football" not in asked.text:
        return answer
    return replace(answer, confidence=0.6, level=1 if asked.temperature else 2)


def test_flips_are_counted_by_temperature_and_foreseen(store, embedder, rule_reader):
    rule_reader.script = shaky_on_football
    archive = archive_with(store, embedder, rule_reader.settings(), decisions(5, 0, 5))
    study = StabilityStudy(archive, 200, [1.0, 0.0], repeats=2)
    stated = study.estimate.calls
    found = study.run().as_json()
    rows = [(r["temperature"], r["audits"], r["flip_rate"]) for r in found["temperatures"]]
    assert rows == [(0, 20, 0), (1, 20, 0.5)]
    assert set(found["auc"].values()) == {1}
    assert len(rule_reader.requests) == stated == 60


def test_a_server_that_refuses_a_temperature_is_noticed_even_on_resuming(store, embedder):
    def script(asked):
        refuses = asked.temperature is not None
        return error(400, "Unsupported: temperature") if refuses else reads_the_rules(asked)

    with ScriptedModel(script, logprobs=False) as model:
        archive = archive_with(store, embedder, model.settings(), decisions(2, 0, 0))
        for _ in range(2):
            result = StabilityStudy(archive, 200, [0.0, 0.5, 1.0], repeats=2).run()
            assert [row.temperature for row in result.repeats] == [None]
            assert len(model.usage) == 2 * (1 + 1 + 2)
    text = "\n".join(result.lines())
    assert "temperature cannot be varied" in text
    assert "no stability signal" in text
