import numpy as np
import pytest

from bot.trials.paired import PairedShare


def test_only_cases_that_changed_move_the_interval():
    share = PairedShare.of([(True, False)] * 20 + [(False, True)] * 4 + [(True, True)] * 74)
    assert (share.before, share.after, share.change) == (94 / 98, 78 / 98, -16 / 98)
    # By hand: -0.16 ± 1.96 * sqrt((0.05 + 0.21 - 0.16²) / 100)
    assert share.interval == pytest.approx((-0.2549, -0.0651), abs=1e-4)
    assert share.direction == -1


@pytest.mark.parametrize(("cases", "gained", "direction"), [(5, 5, 0), (200, 5, 0), (200, 6, 1)])
def test_a_handful_of_changes_proves_nothing(cases, gained, direction):
    assert PairedShare(cases, 0, gained, 0).direction == direction


@pytest.mark.parametrize(("cases", "gain", "loss"), [(30, 0.02, 0.1), (200, 0.1, 0.1)])
def test_the_interval_covers_the_true_change(cases, gain, loss):
    draws = np.random.default_rng(1).multinomial(cases, [gain, loss, 1 - gain - loss], 2000)
    intervals = [PairedShare(cases, 0, gained, lost).interval for gained, lost, _ in draws]
    assert np.mean([low <= gain - loss <= high for low, high in intervals]) >= 0.935
