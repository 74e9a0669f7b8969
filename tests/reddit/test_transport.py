import time
import traceback

import pytest
from pydantic import SecretStr

from bot.errors import (
    RedditAccessError,
    RedditBusyError,
    RedditRejectedError,
    RedditUnavailableError,
)
from bot.sandbox import BOT, Fault, Quota
from bot.sandbox.account import PASSWORD
from bot.sandbox.server import Reply, Server
from tests.support.reddit import NOW, Stopwatch, client, served

TOKEN = b'{"access_token": "token", "expires_in": 3600, "scope": "*"}'
TRANSIENT = [fault for fault in Fault if fault not in (Fault.UNAUTHORIZED, Fault.FORBIDDEN)]
CALLS = {
    "me": (),
    "moderators": ("books",),
    "queue": (["books"],),
    "log": (["books"], NOW),
    "items": (["t1_a"],),
    "rule_sources": ("books",),
    "removal_reasons": ("books",),
    "send_removal_notice": ("t1_a", "Title", "Text", "comment"),
    "comment": ("t1_a", "Text"),
    "add_note": ("books", "ann", "t1_a", "Text"),
    "notes": ("books", "ann"),
    "start_discussion": ("books", "Subject", "Text"),
    "reply": ("abc", "Text"),
    "conversations": (["books"],),
    "messages": ("abc",),
}


@pytest.fixture(autouse=True)
def no_sleep_in_prawcore(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("prawcore slept"))


@pytest.fixture
def answering(site):
    """A client of a server that gives every request the same reply."""
    servers = []

    def start(reply, login=None, stopwatch=None):
        login = login or Reply(200, TOKEN)
        server = Server(0, lambda request: login if "access_token" in request.path else reply)
        servers.append(server)
        url = f"http://127.0.0.1:{server.port}"
        return client(site, stopwatch, oauth_url=url, reddit_url=url)

    yield start
    for server in servers:
        server.stop()


@pytest.mark.parametrize("fault", TRANSIENT)
def test_a_failed_write_is_sent_once(site, fault):
    reddit = client(site, timeout=0.4 if "timeout" in fault else 16)
    reddit.me()
    site.faults.fail(fault, "POST", "conversations")
    with pytest.raises(RedditUnavailableError):
        reddit.start_discussion("books", "Subject", "Text")
    assert len(served(site, "conversations")) == 1
    assert len(site.modmail()) == fault.takes_effect


@pytest.mark.parametrize("fault", TRANSIENT)
def test_a_read_outlasts_two_failures(site, fault):
    reddit = client(site, timeout=0.4 if "timeout" in fault else 16)
    reddit.me()
    site.faults.fail(fault, times=2)
    assert reddit.queue(["books"]).items == []
    assert len(served(site, "modqueue")) == 3


@pytest.mark.parametrize(("told", "sleeps"), [(3, [3, 3]), (30, [])])
def test_a_read_is_tried_again_only_after_the_wait_that_was_asked(answering, told, sleeps):
    stopwatch = Stopwatch()
    reddit = answering(Reply(429, headers={"retry-after": str(told)}), stopwatch=stopwatch)
    with pytest.raises(RedditBusyError):
        reddit.me()
    assert (stopwatch.sleeps, reddit.requests_made) == (sleeps, len(sleeps) + 1)


def test_a_read_that_keeps_failing_raises_and_the_next_works(site, reddit):
    site.faults.fail(Fault.ERROR_BEFORE, times=3)
    with pytest.raises(RedditUnavailableError, match="HTTP 503"):
        reddit.me()
    assert (reddit.me(), reddit.me(), reddit.requests_made) == (BOT, BOT, 4)


def test_the_configured_timeout_applies(site):
    site.faults.fail(Fault.TIMEOUT_BEFORE, times=None)
    with pytest.raises(RedditUnavailableError, match=r"within 0\.05 seconds"):
        client(site, timeout=0.05).me()


def test_an_expired_token_is_renewed_and_the_write_made_once(site, reddit):
    reddit.me()
    site.expire_tokens()
    reddit.start_discussion("books", "Subject", "Text")
    assert [request.status for request in served(site, "conversations")] == [401, 201]
    assert len(site.modmail()) == 1


def test_withdrawn_access_says_so_without_a_secret(site, reddit):
    reddit.me()
    site.revoke_token()
    with pytest.raises(RedditAccessError, match="refused the login") as caught:
        reddit.queue(["books"])
    assert "practice-" not in "".join(traceback.format_exception(caught.value))
    site.restore_access()
    assert reddit.queue(["books"]).items == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"client_secret": SecretStr("hunter2")},
        {"refresh_token": SecretStr("hunter2")},
        {"refresh_token": None, "username": BOT, "password": SecretStr("hunter2")},
    ],
)
def test_wrong_credentials_are_refused(site, wrong):
    with pytest.raises(RedditAccessError, match="refused the login") as caught:
        client(site, **wrong).me()
    assert "hunter2" not in str(caught.value)


def test_a_password_logs_in_but_not_without_the_apps_secret(site):
    login = {"refresh_token": None, "username": BOT, "password": SecretStr(PASSWORD)}
    assert client(site, **login).missing_scopes() == set()
    with pytest.raises(RedditAccessError, match="client_secret"):
        client(site, client_secret=SecretStr(""), **login)


def test_a_missing_scope_or_permission_is_named(site, reddit):
    site.revoke_scopes("modlog")
    site.set_moderator("books", BOT, ["posts"])
    assert reddit.missing_scopes() == {"modlog"}
    with pytest.raises(RedditAccessError, match='"modlog" scope'):
        reddit.log(["books"], NOW)
    with pytest.raises(RedditAccessError, match='"mail" permission'):
        reddit.start_discussion("books", "Subject", "Text")


def test_praws_own_settings_do_not_leak_in(site, tmp_path, monkeypatch):
    (tmp_path / "praw.ini").write_text("this is no ini file")
    (tmp_path / "netrc").write_text("default login other password other")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for name in ("site", "username", "password", "client_id"):
        monkeypatch.setenv(f"praw_{name}", "other")
    assert client(site).me() == BOT


def test_the_quota_is_waited_for_once(site):
    site.set_quota(Quota(requests=2))
    stopwatch = Stopwatch()
    reddit = client(site, stopwatch)
    assert reddit.quota_remaining is None
    reddit.queue(["books"])
    assert reddit.quota_remaining == 1
    reddit.queue(["books"])
    stopwatch.sleeps.clear()
    reddit.wait_for_quota()
    site.set_quota(Quota(requests=2))
    reddit.queue(["books"])
    assert stopwatch.sleeps == [pytest.approx(600, abs=3)]


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (Reply(429, headers={"retry-after": "7"}), 7),
        (Reply(429, headers={"x-ratelimit-reset": "120"}), 120),
        (Reply(429, headers={"retry-after": "Wed, 21 Oct 2026 07:28:00 GMT"}), 60),
        (Reply(429, headers={"retry-after": "nan"}), 60),
        (Reply(200, b'{"json": {"errors": [["RATELIMIT", "wait 3 minutes", "ratelimit"]]}}'), 180),
    ],
)
def test_being_told_to_wait_gives_the_wait(answering, reply, wait):
    with pytest.raises(RedditBusyError) as caught:
        answering(reply).report("t1_a", "Reason")
    assert caught.value.retry_after == wait


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(401), RedditAccessError),
        (Reply(403, headers={"www-authenticate": "Basic"}), RedditAccessError),
        (Reply(400, b'{"reason": "TOO_LONG", "fields": ["a", "b"]}'), RedditRejectedError),
        (Reply(400, b"hunter2"), RedditRejectedError),
        (Reply(400, b'{"reason": "my hunter2"}'), RedditRejectedError),
        (Reply(200, b'{"json": {"errors": [["TOO_OLD", "hunter2", ""]]}}'), RedditRejectedError),
        (Reply(200, b'{"error": 500}'), RedditUnavailableError),
        (Reply(200, b"[]"), RedditUnavailableError),
        (Reply(200), RedditUnavailableError),
        (Reply(302), RedditUnavailableError),
    ],
)
def test_each_refusal_of_a_write_has_its_error(answering, reply, error):
    with pytest.raises(error) as caught:
        answering(reply).remove("t1_a")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "body",
    [b"", b"{}", b"null", b"[1]", b'{"data": {"children": [7]}}', b"\xff\xfe", b"[" * 100_000],
    ids=lambda body: repr(body[:12]),
)
def test_a_wrongly_shaped_reply_is_no_answer(answering, body):
    reddit = answering(Reply(200, body, {"x-ratelimit-remaining": "many"}))
    for name, arguments in CALLS.items():
        with pytest.raises(RedditUnavailableError):
            getattr(reddit, name)(*arguments)
    with pytest.raises(RedditUnavailableError):
        answering(Reply(200, b"{}"), login=Reply(200, body)).scopes()


def test_an_unreachable_reddit_is_said_so(site):
    with type(site)() as stopped:
        reddit = client(stopped)
    with pytest.raises(RedditUnavailableError, match="Cannot reach Reddit"):
        reddit.me()
