from collections import Counter
from datetime import UTC, datetime

from bot.audit.holds import content_holds
from bot.demo.live import WAITING, Traffic
from bot.demo.subreddit import EFFORT, ITEMS_A_DAY, NAME, SELLING, Subreddit
from bot.items import Action, Content
from bot.reddit.client import Reddit
from bot.sandbox import PracticeReddit
from tests.support.wordings import most_shared

NOW = datetime(2027, 1, 5, 12, tzinfo=UTC)


def history(seed, days=42):
    site = PracticeReddit(lambda: NOW)
    Subreddit(site, seed).make_history(days)
    return [thing for thing in site.things.values() if thing.decided_by]


def test_no_text_is_a_copy_or_held_for_a_person():
    items = history(1)
    assert len(items) == 42 * ITEMS_A_DAY
    assert most_shared([f"{each.title} {each.body}" for each in items]) < 16
    contents = [Content("post", each.body, each.title) for each in items]
    assert [each for each in contents if content_holds(each, (), Action.REMOVE)] == []
    assert max(each.decided_at for each in items) < NOW


def test_no_author_or_thread_is_prolific():
    items = history(1)
    assert max(Counter(each.author for each in items).values()) <= 3
    assert max(Counter((each.post or each).name for each in items).values()) <= 25


def test_a_seed_fixes_the_items_and_verdicts():
    def story(seed):
        return [(each.body, each.state, each.decided_by) for each in history(seed, days=3)]

    assert story(1) == story(1) != story(2)


def test_moderators_split_on_the_vague_rule_and_keep_an_unwritten_one():
    reasons = Counter(each.reason_title for each in history(1) if each.state == "removed")
    assert reasons[SELLING.title] == 6 * 98
    assert 0.3 < reasons[EFFORT.title] / (6 * 25) < 0.7
    assert reasons[None] == 6 * 6


def test_traffic_tells_of_arrivals_verdicts_and_the_bots_writes_once():
    with PracticeReddit() as site:
        subreddit = Subreddit(site, 1)
        subreddit.make_history(1)
        oldest, *_, newest = (subreddit.arrive() for _ in range(WAITING))
        traffic, reddit = Traffic(site, subreddit, ticks_per_item=2), Reddit(site.settings())
        assert list(traffic.tick(1)) == []
        arrival, verdict, write = traffic.tick(2, lambda: reddit.approve(newest))
        assert site.queue(NAME)[0].name in arrival
        assert f"{oldest}  by practice_mod_" in verdict
        assert write.split()[1:] == ["BOT", "approve", newest]
        assert list(traffic.tick(3)) == []
