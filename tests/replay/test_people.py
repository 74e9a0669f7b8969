"""A log's moderators, authors and times decide what is evidence, as they do on Reddit."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
from sqlmodel import col, select

from bot.errors import ModgateError
from bot.logfile import read_log
from bot.replay.run import replayed
from bot.settings import Settings
from bot.store.tables import Case, Discount
from tests.support.wordings import Wordings

START = datetime(2026, 3, 1, 12, tzinfo=UTC)


@pytest.fixture
def discounts(tmp_path, embedder, monkeypatch):
    """Replays removals, each (moderator, author, seconds from the start or None)."""
    monkeypatch.setattr("bot.replay.run.Embedder", lambda _: embedder)

    def discounts(removals, keep=None, **community):
        path, wordings = tmp_path / "log.csv", Wordings()
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "text", "action", "mod", "author", "time"])
            for id_, (moderator, author, second) in enumerate(removals):
                at = "" if second is None else START + timedelta(seconds=second)
                writer.writerow([id_, wordings.insult(), "remove", moderator, author, at])
        settings = Settings(community=[{"name": "books", **community}])
        with (
            replayed(settings, read_log(path), [], "books", keep=keep) as result,
            result.store.read() as session,
        ):
            return session.exec(select(Case.verdict_discount).order_by(col(Case.id))).all()

    return discounts


def test_apps_sweeps_and_bursts_are_found(discounts):
    removals = [
        ("word-filter", "a", 0),
        *(("ann", "banned", 60 + 20 * n) for n in range(4)),
        *(("ann", author, 301) for author in "bcd"),
    ]
    assert discounts(removals) == [Discount.APP, *[Discount.SWEPT] * 4, None, None, Discount.HASTY]


@pytest.mark.parametrize(("moderator", "second"), [("ann", None), ("ann", 60), ("", 61)])
def test_haste_needs_a_name_and_times_to_the_second(discounts, moderator, second):
    assert discounts([(moderator, "[deleted]", second)] * 12) == [None] * 12


def test_the_teams_lists_apply_and_make_it_another_replay(discounts, tmp_path):
    removals, keep = [("green-thumb", "a", 5)], tmp_path / "kept.db"
    assert discounts(removals, keep, people=["green-thumb"]) == [None]
    with pytest.raises(ModgateError, match="already holds other decisions"):
        discounts(removals, keep)
