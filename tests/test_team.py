import pytest

from bot.settings import Settings
from bot.team import Account, Ground, Team, is_human_moderator, may_be_human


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


def test_a_name_that_only_looks_like_a_bots_may_be_human():
    assert may_be_human("IAmNotABot")
    assert not may_be_human("IAmNotABot", ["u/iamnotabot"])


@pytest.mark.parametrize(
    ("account", "ground"),
    [
        (Account("ann"), Ground.NO_SIGN_OF_AN_APP),
        (Account("Ok-Gardener-1234", removals=50), Ground.NO_SIGN_OF_AN_APP),
        (Account("ann", removals=9, burst_removals=9), Ground.NO_SIGN_OF_AN_APP),
        (Account("ann", removals=10, burst_removals=9), Ground.ONLY_BURSTS),
        (Account("ann", approvals=10, burst_approvals=10), Ground.ONLY_BURSTS),
        (Account("ann", removals=10, burst_removals=8), Ground.NO_SIGN_OF_AN_APP),
        (Account("ann", removals=40, approvals=1, burst_removals=40), Ground.NO_SIGN_OF_AN_APP),
        (Account("ann", "person", removals=40, burst_removals=40), Ground.MARKED_PERSON),
        (Account("word-filter", removals=400), Ground.UNPROVEN),
        (Account("word-filter", removals=5, approvals=3, burst_approvals=3), Ground.UNPROVEN),
        (Account("modqueue-nuke", None, 41, 41, 40, 40), Ground.UNPROVEN),
        (Account("green-thumb", removals=1, approvals=1), Ground.PROVEN),
        (Account("IAmNotABot", removals=5, approvals=5), Ground.BOT_NAME),
        (Account("IAmNotABot", "person"), Ground.MARKED_PERSON),
        (Account("AutoModerator", "person"), Ground.KNOWN_APP),
    ],
)
def test_why_an_account_counts_or_not(account, ground):
    assert account.ground is ground


def test_the_teams_lists_are_followed_only_by_settings_that_name_the_community():
    lists = {"people": ["u/Ann", "bo"], "other_bots": ["BO"]}
    team = Team({})
    team.mark(Settings(community=[{"name": "books", **lists}]), "books", "our_account")
    team = Team(team.dump())
    team.mark(Settings(), "books")
    grounds = [account.ground for account in team.roster()]
    assert grounds == [Ground.MARKED_PERSON, Ground.MARKED_APP, Ground.OWN]

    team.mark(Settings(community=[{"name": "books"}]), "books")
    assert [account.name for account in Team(team.dump()).roster()] == ["our_account"]
