from datetime import timedelta

import pytest

from bot.errors import RedditAccessError, RedditUnavailableError
from bot.sandbox import Fault
from tests.support.reddit import NOW, reported, served


def ids(queue):
    return [item.id for item in queue.items]


def test_ten_quiet_communities_cost_one_request(site, reddit):
    names = [site.add_community(f"Place{number}").name for number in range(10)]
    waiting = reported(site, "place7", 2)
    queue = reddit.queue(names)
    assert (sorted(ids(queue)), queue.truncated, queue.refused) == (waiting, frozenset(), {})
    assert {item.community for item in queue.items} == {"place7"}
    assert reddit.requests_made == 1


def test_no_communities_cost_nothing(reddit):
    assert (reddit.queue([]).items, reddit.log([], NOW), reddit.items([])) == ([], [], {})
    assert (reddit.conversations([]), reddit.requests_made) == ([], 0)


@pytest.mark.parametrize(("count", "cost"), [(100, 1), (101, 2), (250, 3)])
def test_the_whole_queue_is_read(site, reddit, count, cost):
    waiting = reported(site, "books", count)
    assert ids(reddit.queue(["books"])) == waiting[::-1]
    assert reddit.requests_made == cost


def test_a_flooded_community_hides_no_other(site, reddit):
    site.add_community("quiet")
    site.add_community("empty")
    deep = reported(site, "quiet", 3)
    reported(site, "books", 1005)
    for cost in (21, 32):  # the second time, the flooded one is read apart from the start
        queue = reddit.queue(["empty", "quiet", "books"])
        assert set(deep) < set(ids(queue))
        assert (len(queue.items), queue.truncated) == (1003, {"books"})
        assert reddit.requests_made == cost


def test_communities_that_only_overflow_together_are_read_whole(site, reddit):
    names = [site.add_community(f"place{number}").name for number in range(3)]
    waiting = [name for place in names for name in reported(site, place, 350)]
    queue = reddit.queue(names)
    assert (sorted(ids(queue)), queue.truncated) == (waiting, frozenset())


@pytest.mark.parametrize("cleared", [1, 2, 30, 100])
def test_a_cursor_that_leaves_the_queue_loses_nothing(site, reddit, cleared):
    newest_first = reported(site, "books", 230)[::-1]
    gone = newest_first[100 - cleared : 100]
    site.faults.after("GET", "modqueue", lambda _: [site.approve(name) for name in gone])
    found = ids(reddit.queue(["books"]))
    assert set(found) >= set(newest_first) - set(gone)
    assert len(found) == len(set(found))


def test_a_last_page_that_empties_is_the_end(site, reddit):
    oldest, *rest = reported(site, "books", 101)
    site.faults.after("GET", "modqueue", lambda _: site.approve(oldest))
    assert ids(reddit.queue(["books"])) == rest[::-1]


@pytest.mark.parametrize("fault", [Fault.ERROR_BEFORE, Fault.GARBAGE, Fault.RATE_LIMIT])
def test_a_listing_that_fails_halfway_gives_nothing(site, reddit, fault):
    for name in reported(site, "books", 150):
        site.add_log_entry("books", "lock", target=site.item(name))
    site.faults.fail(fault, later_page=True, times=None)
    with pytest.raises(RedditUnavailableError):
        reddit.queue(["books"])
    with pytest.raises(RedditUnavailableError):
        reddit.log(["books"], NOW)


def test_a_closed_community_does_not_stop_the_others(site, reddit):
    site.add_community("closed")
    site.add_community("third")
    waiting = reported(site, "books", 1)
    site.faults.fail(Fault.FORBIDDEN, path="closed", times=None)
    queue = reddit.queue(["closed", "books", "third"])
    assert (ids(queue), list(queue.refused)) == (waiting, ["closed"])
    assert '"posts" permission' in queue.refused["closed"]

    site.faults.clear()
    assert reddit.queue(["closed", "books", "third"]).refused == {}
    before = reddit.requests_made
    reddit.queue(["closed", "books", "third"])
    assert reddit.requests_made == before + 1


def test_refusal_everywhere_is_a_loss_of_access(site, reddit):
    site.add_community("other")
    site.faults.fail(Fault.FORBIDDEN, times=None)
    with pytest.raises(RedditAccessError, match="still registered"):
        reddit.queue(["books", "other"])


def test_an_unknown_community_is_named(reddit):
    with pytest.raises(RedditAccessError, match="r/boks does not exist"):
        reddit.queue(["boks"])


def test_the_log_is_merged_oldest_first_from_since(site, reddit):
    site.add_community("other")
    for age in range(700, -1, -1):
        at = NOW - timedelta(seconds=age // 2)
        site.add_log_entry("books" if age % 3 else "other", "lock", details=str(age), at=at)
    entries = reddit.log(["books", "other"], NOW - timedelta(seconds=299, microseconds=1))
    assert [entry.details for entry in entries] == [str(age) for age in range(601, -1, -1)]
    assert [request.params["limit"] for request in served(site, "log")] == ["50", "500", "500"]


def test_a_quiet_log_costs_one_request(site, reddit):
    for age in range(200):
        site.add_log_entry("books", "lock", at=NOW - timedelta(minutes=age))
    assert len(reddit.log(["books"], NOW - timedelta(minutes=2))) == 3
    assert reddit.requests_made == 1


def test_items_are_fetched_by_the_hundred(site, reddit):
    waiting = reported(site, "books", 199)
    assert sorted(reddit.items([*waiting, *waiting, "t1_unknown"])) == waiting
    assert reddit.requests_made == 2
