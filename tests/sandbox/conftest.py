from datetime import UTC, datetime
from types import SimpleNamespace

import praw
import pytest
import requests

from bot.sandbox import ListedRule, PracticeReddit
from bot.sandbox.account import CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN


@pytest.fixture
def clock():
    return SimpleNamespace(now=datetime(2027, 1, 1, tzinfo=UTC))


@pytest.fixture
def site(clock):
    with PracticeReddit(lambda: clock.now) as site:
        site.add_community(
            "Books",
            rules=[ListedRule("Be civil", "No insults.", "comment"), "No spam"],
            sidebar="Welcome",
            widgets={"More rules": "No piracy."},
            wiki={"rules": "In full"},
            restricted_wiki={"guide": "Private"},
            removal_reasons={"Be civil": "Please be civil."},
        )
        yield site


@pytest.fixture
def connect(site):
    def connect(**changes):
        login = {
            "client_id": CLIENT_ID,
            "client_secret": CLIENT_SECRET,
            "refresh_token": REFRESH_TOKEN,
        }
        return praw.Reddit(
            oauth_url=site.url,
            reddit_url=site.url,
            user_agent="tests",
            check_for_updates=False,
            **{key: value for key, value in (login | changes).items() if value},
        )

    return connect


@pytest.fixture
def reddit(connect):
    return connect()


@pytest.fixture
def http(site):
    """Plain HTTP as the bot, without prawcore's retries and their sleeps."""
    with requests.Session() as session:
        session.trust_env = False
        token = session.post(
            f"{site.url}/api/v1/access_token",
            auth=(CLIENT_ID, CLIENT_SECRET),
            data={"grant_type": "refresh_token", "refresh_token": REFRESH_TOKEN},
        ).json()["access_token"]
        session.headers["authorization"] = f"bearer {token}"

        def http(method, path, timeout=5, **params):
            where = "data" if method == "POST" else "params"
            return session.request(method, site.url + path, timeout=timeout, **{where: params})

        yield http


@pytest.fixture
def post(site):
    return site.post("books", "A title", "A body", author="poster")


@pytest.fixture
def comment(site, post):
    return site.comment(post, "A comment", author="commenter")
