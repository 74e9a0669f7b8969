import pytest

from bot.team import is_human_moderator


@pytest.mark.parametrize("name", ["ann", "Talbot", "abbot42", "Botanist", "reddit_fan", "a1"])
def test_people_are_the_team(name):
    assert is_human_moderator(name)


@pytest.mark.parametrize(
    "name",
    [
        *("", "AutoModerator", " automoderator ", "reddit", "Anti-Evil Operations", "[ Redacted ]"),
        *("RepostSleuthBot", "mod-bot2", "BOOKS_BOT", "booksmodbot", "Flair_Helper"),
    ],
)
def test_reddit_and_bots_are_not(name):
    assert not is_human_moderator(name)


def test_named_bots_are_matched_whole_and_in_any_case():
    assert not is_human_moderator("Sweeper", ["sWEEPER"])
    assert is_human_moderator("Sweeper2", ["sweeper"])
