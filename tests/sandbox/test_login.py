from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from prawcore import InsufficientScope, OAuthException, ResponseException

from bot.sandbox import BOT
from bot.sandbox.account import PASSWORD


def test_the_settings_log_in(site, connect):
    settings = site.settings()
    reddit = connect(
        client_id=settings.client_id,
        client_secret=settings.client_secret.get_secret_value(),
        refresh_token=settings.refresh_token.get_secret_value(),
    )
    assert (reddit.user.me().name, settings.oauth_url) == (BOT, site.url)
    assert site.requests[0].params == {}


def test_a_password_logs_in(connect):
    assert connect(refresh_token=None, username=BOT, password=PASSWORD).auth.scopes() == {"*"}
    with pytest.raises(OAuthException):
        connect(refresh_token=None, username=BOT, password="wrong").user.me()


@pytest.mark.parametrize(("wrong", "status"), [("client_secret", "401"), ("refresh_token", "400")])
def test_wrong_credentials_are_refused(connect, wrong, status):
    with pytest.raises(ResponseException, match=status):
        connect(**{wrong: "wrong"}).user.me()


def test_a_code_earns_one_refresh_token_with_the_scopes_asked(connect):
    auth = connect(refresh_token=None, redirect_uri="http://localhost:8080").auth
    consent = requests.get(auth.url(scopes=["identity"], state="s"), allow_redirects=False)
    query = parse_qs(urlsplit(consent.headers["location"]).query)
    assert query["state"] == ["s"]
    reddit = connect(refresh_token=auth.authorize(query["code"][0]))
    assert reddit.user.me().name == BOT
    with pytest.raises(InsufficientScope):
        reddit.get("/r/books/about/log")
    with pytest.raises(OAuthException):
        auth.authorize(query["code"][0])


def test_access_can_be_revoked_and_restored(site, http, connect):
    site.revoke_scopes("identity")
    assert "insufficient_scope" in http("GET", "/api/v1/me").headers["www-authenticate"]
    site.revoke_token()
    assert http("GET", "/api/v1/me").headers["www-authenticate"].endswith('"invalid_token"')
    with pytest.raises(ResponseException, match="400"):
        connect().user.me()
    site.restore_access()
    assert connect().user.me().name == BOT


def test_a_connection_that_will_close_says_so(site):
    url = f"{site.url}/api/v1/access_token"
    for asked in ("close", "keep-alive"):
        assert requests.post(url, headers={"connection": asked}).headers["connection"] == asked
