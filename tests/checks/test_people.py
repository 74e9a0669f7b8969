"""`check` says who counts as a person, before the bot has run and after."""

from bot.checks.findings import findings
from tests.support.world import NAME


def lines_on_people(world):
    found = [each for each in findings(world.settings) if "as a person:" in each.detail]
    assert {each.subject for each in found} == {f"r/{NAME}"}
    return [(each.status, each.detail.partition(". ")[0]) for each in found]


def test_moderators_and_accounts_from_the_log_are_listed_under_the_present_settings(world):
    own = ("ok", "Not counted as a person: modgate")
    assert lines_on_people(world.start()) == [("ok", "Counted as a person: practice_mod"), own]

    world.site.remove(world.insult(), by="queue-pruner")
    world.step()
    assert ("warning", "Not counted as a person: queue-pruner") in lines_on_people(world)
    marked = lines_on_people(world.start(other_bots=["queue-pruner"]))
    assert ("ok", "Not counted as a person: queue-pruner") in marked
