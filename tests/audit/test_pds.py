import math
from dataclasses import astuple

import pytest

from bot.audit.pds import read_pds
from bot.audit.stability import DEFAULT_CALIBRATION, Calibration
from bot.judgement import Pds

PROBABILITIES = {
    "policy_citation": {"C1": 0.5, "C2": 0.25, "none": 0.25, "P1": 0.0},
    "inverse_check": {"yes": 0.2, "no": 0.8},
    "defensibility_level": {"1": 0.7, "2": 0.3},
}


def test_the_three_figures_worked_by_hand():
    # ln 0.3; ½·1 + ¼·2 + ¼·2 bits; the sigmoid of ln(0.2 / 0.8).
    assert astuple(read_pds(PROBABILITIES, 2)) == pytest.approx((-1.2039728, 1.5, 0.2))


@pytest.mark.parametrize("missing", PROBABILITIES)
def test_a_missing_figure_is_never_invented(missing):
    assert read_pds({k: v for k, v in PROBABILITIES.items() if k != missing}, 1) is None


@pytest.mark.parametrize(
    ("pds", "stability"),
    [
        (Pds(0, 0, 0), 0.95),
        (Pds(math.log(0.61), 0, 0), 0.5),
        (Pds(0, 2, 0), 0.5),
        (Pds(0, 0, 0.43), 0.5),
        (Pds(-700, 0, 0), 0),
    ],
)
def test_the_default_calibration_is_as_stated(pds, stability):
    assert DEFAULT_CALIBRATION.stability(pds) == pytest.approx(stability, abs=0.01)


def test_the_digest_survives_storage_and_follows_the_curve():
    stored = Calibration.model_validate_json(DEFAULT_CALIBRATION.model_dump_json())
    assert stored.digest == DEFAULT_CALIBRATION.digest
    assert Calibration(weights=stored.weights, bias=0).digest != stored.digest
