from bot.reports.outline import likely
from bot.views.figures import Rate


def test_a_likely_range_is_never_rounded_to_all_or_to_none():
    assert likely(Rate(4995, 5000)) == "likely 99–100%"
    assert likely(Rate(5, 5000)) == "likely 0–1%"
    assert likely(Rate(50, 100)) == "likely 40–60%"
