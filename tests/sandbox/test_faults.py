import socket
import threading

import pytest
import requests
from prawcore import TooManyRequests

from bot.errors import ModgateError
from bot.sandbox import Fault, PracticeReddit, Quota
from bot.sandbox.quota import Meter


def statuses(http, count):
    return [http("GET", "/api/v1/me").status_code for _ in range(count)]


@pytest.mark.parametrize(
    ("fault", "outcome", "writes"),
    [
        (Fault.RATE_LIMIT, 429, 0),
        (Fault.ERROR_BEFORE, 503, 0),
        (Fault.ERROR_AFTER, 504, 1),
        (Fault.UNAUTHORIZED, 401, 0),
        (Fault.FORBIDDEN, 403, 0),
        (Fault.GARBAGE, requests.JSONDecodeError, 1),
        (Fault.DROP_BEFORE, requests.ConnectionError, 0),
        (Fault.DROP_AFTER, requests.ConnectionError, 1),
        (Fault.TIMEOUT_BEFORE, requests.ReadTimeout, 0),
        (Fault.TIMEOUT_AFTER, requests.ReadTimeout, 1),
    ],
)
def test_a_fault_strikes_once_before_or_after_the_effect(site, http, post, fault, outcome, writes):
    handled = threading.Event()
    site.faults.after("POST", "/api/remove", lambda _: handled.set())
    site.faults.fail(fault, "POST", "/api/remove")
    if isinstance(outcome, int):
        assert http("POST", "/api/remove/", id=post).status_code == outcome
    else:
        timeout = 0.05 if outcome is requests.ReadTimeout else 5
        with pytest.raises(outcome):
            http("POST", "/api/remove/", id=post, timeout=timeout).json()
    assert handled.wait(5)
    assert (len(site.writes()), site.requests[-1].fault) == (writes, fault)
    assert http("POST", "/api/remove/", id=post).json() == {}


def test_a_script_skips_and_counts_only_matching_requests(site, http):
    site.faults.fail("403", "POST")
    site.faults.fail("403", path="/log$")
    site.faults.fail("429", "GET", "/me$", times=2, skip=1)
    assert statuses(http, 4) == [200, 429, 429, 200]


def test_a_listing_can_fail_on_a_later_page(site, reddit, post):
    for _ in range(150):
        site.report(site.comment(post, "c"))
    site.faults.fail(Fault.RATE_LIMIT, path="modqueue", later_page=True)
    read = []
    with pytest.raises(TooManyRequests):
        read.extend(reddit.subreddit("books").mod.modqueue(limit=None))
    assert len(read) == 100


def test_random_faults_follow_their_seed_and_share(site, http):
    def run(seed):
        site.faults.clear()
        site.faults.fail_randomly(0.3, ["429", "403"], seed=seed)
        return statuses(http, 60)

    first = run(1)
    assert first == run(1) != run(2)
    assert set(first) == {200, 403, 429}
    assert 32 < first.count(200) < 52


def test_an_outage_covers_logins_too(site, http):
    site.faults.outage = True
    assert [*statuses(http, 1), http("POST", "/api/v1/access_token").status_code] == [503, 503]
    site.faults.outage = False
    assert statuses(http, 1) == [200]


def test_a_moderator_can_act_around_a_request(site, http, post):
    site.faults.before("POST", "/api/remove", lambda seen: site.approve(seen.params["id"], by="a"))
    site.faults.after("POST", "/api/remove", lambda _: site.approve(post, by="b"))
    http("POST", "/api/remove", id=post)
    assert [entry.moderator for entry in site.log("books")] == ["a", "modgate", "b"]


def test_a_hook_that_fails_is_not_mistaken_for_a_fault():
    with pytest.raises(KeyError), PracticeReddit() as site:
        site.faults.before("GET", "/me", lambda _: site.item("t3_absent"))
        with pytest.raises(requests.ConnectionError):
            requests.get(f"{site.url}/api/v1/me")


def test_without_a_quota_prawcore_never_sleeps(reddit, caplog):
    caplog.set_level("DEBUG", logger="prawcore")
    for _ in range(5):
        reddit.get("/api/v1/me")
    assert "Fetching" in caplog.text
    assert "Sleeping" not in caplog.text


def test_a_quota_counts_down_and_then_refuses(site, http, post):
    site.set_quota(Quota(requests=2, seconds=600))
    replies = [http("POST", "/api/approve", id=post) for _ in range(3)]
    assert [(one.status_code, one.headers["x-ratelimit-remaining"]) for one in replies] == [
        (200, "1.0"),
        (200, "0.0"),
        (429, "0.0"),
    ]
    assert len(site.writes()) == 2


def test_windows_reset_and_notes_have_their_own():
    meter = Meter(Quota(requests=3, seconds=100, notes=1))
    assert [meter.admit("/api/mod/notes", now)[0] for now in (0, 9, 10)] == [True, False, True]
    admitted, headers = meter.admit("/api/info", 98.5)
    assert (admitted, headers["x-ratelimit-reset"]) == (False, "2")
    assert meter.admit("/api/info", 100)[0]


def test_stopping_closes_open_connections_and_restarting_keeps_the_port():
    site = PracticeReddit()
    with requests.Session() as session:
        with site:
            url = f"{site.url}/absent"
            assert session.get(url).status_code == 404
        with pytest.raises(requests.ConnectionError):
            session.get(url)
        with site:
            assert session.get(url).status_code == 404


def test_a_busy_port_is_one_clear_line():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(ModgateError, match="Choose another port"),
        PracticeReddit(port=taken.getsockname()[1]),
    ):
        pass
