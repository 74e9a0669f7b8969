import json
import socket

import httpx
import pytest
from click.testing import CliRunner
from sqlmodel import select

from bot.api.tokens import create_token
from bot.cli import main
from bot.console import access
from bot.console.app import create_app
from bot.console.guard import MAX_BODY_BYTES
from bot.console.server import serving
from bot.errors import ModgateError
from bot.settings import Settings
from bot.store.communities import ensure_community
from bot.store.tables import Community, ConsolePass, Event
from tests.support.console import HOME, Visitor, invitation, words_of
from tests.support.world import NAME, Clock


class Site:
    """A console on an empty community."""

    def __init__(self, store):
        self.store, self.clock = store, Clock()
        with store.write() as session:
            for name in (NAME, "books"):
                ensure_community(session, name, self.clock())
        self.app = create_app(Settings(), store, self.clock)

    def signed_in(self, name="alice", communities=(NAME,)):
        visitor = Visitor(self.app)
        visitor.sign_in(invitation(self, name, communities))
        return visitor


@pytest.fixture
def site(store):
    return Site(store)


def is_in(visitor, page=HOME):
    return visitor.get(page, follow_redirects=False).status_code == 200


def test_an_invitation_survives_link_previews_and_then_works_once(site):
    token = invitation(site)
    preview, first, second = (Visitor(site.app) for _ in range(3))
    assert "You have been invited" in words_of(preview.get(access.sign_in_link("", token)))
    assert not is_in(preview)

    first.sign_in(token)

    assert is_in(first)
    assert "expired or was already used" in words_of(second.sign_in(token))
    assert not is_in(second)


def test_a_pasted_link_signs_in_and_leads_back_to_the_page_wanted(site):
    visitor = Visitor(site.app)
    assert visitor.get(f"{HOME}/rules").url.path == "/sign-in"
    landed = visitor.sign_in(f" {access.sign_in_link('http://127.0.0.1', invitation(site))} ")
    assert landed.url.path == f"{HOME}/rules"


def test_sign_in_never_leads_to_another_site(site):
    visitor = Visitor(site.app)
    visitor.cookies["modgate_return"] = "%2F%2Fexample.invalid"
    assert visitor.sign_in(invitation(site), follow_redirects=False).headers["location"] == "/"


def test_invitations_and_sign_ins_expire(site):
    visitor, token = site.signed_in(), invitation(site)
    site.clock.now += access.INVITATION_LASTS
    assert Visitor(site.app).sign_in(token).status_code == 403
    assert is_in(visitor)
    site.clock.now += access.SIGN_IN_LASTS
    assert not is_in(visitor)


def test_an_invitation_is_no_cookie_and_a_cookie_is_no_invitation(site):
    stranger = Visitor(site.app)
    stranger.cookies["modgate_session"] = invitation(site)
    assert not is_in(stranger)
    assert stranger.sign_in(site.signed_in().cookies["modgate_session"]).status_code == 403


def test_no_token_is_stored(site):
    token, cookie = invitation(site), site.signed_in().cookies["modgate_session"]
    with site.store.read() as session:
        stored = str([row.model_dump() for row in session.exec(select(ConsolePass))])
    assert "alice" in stored and token not in stored and cookie not in stored


def test_revoking_ends_every_sign_in_and_invitation_and_is_recorded(site):
    alice, bob, token = site.signed_in(), site.signed_in("bob"), invitation(site)
    with site.store.write() as session:
        access.revoke(session, "u/Alice", site.clock())
        last = session.exec(select(Event)).all()[-1]
    assert (is_in(alice), is_in(bob)) == (False, True)
    assert alice.sign_in(token).status_code == 403
    assert (last.kind, last.subject, last.by) == ("console_revoked", "alice", "the command line")


def test_a_new_invitation_sets_the_communities_on_every_device(site):
    alice = site.signed_in(communities=(NAME, "books"))
    assert "r/books" in alice.read("/")
    invitation(site)
    assert (is_in(alice), is_in(alice, "/r/books")) == (True, False)


def test_the_home_page_reaches_each_of_many_communities(site):
    names = [f"team{number}" for number in range(10)]
    with site.store.write() as session:
        for name in names:
            ensure_community(session, name, site.clock())
    alice = site.signed_in(communities=names)
    assert [alice.read("/", start=start).count("Not yet") for start in (0, 6)] == [6, 4]


def test_signing_out_voids_the_cookie(site):
    alice, thief = site.signed_in(), Visitor(site.app)
    thief.cookies["modgate_session"] = alice.cookies["modgate_session"]
    alice.submit("/sign-out")
    assert not is_in(thief)


def test_sign_in_needs_its_own_form(site):
    visitor, token = Visitor(site.app), invitation(site)
    for csrf in ("", access.form_token(""), Visitor(site.app).csrf("/sign-in")):
        assert visitor.post("/sign-in", data={"token": token, "csrf": csrf}).status_code == 403
    assert visitor.sign_in(token).status_code == 200


@pytest.mark.parametrize("address", ["http://127.0.0.1:8765", "https://mods.example"])
def test_the_cookie_is_kept_from_scripts_and_other_sites(site, address):
    app = create_app(Settings(console={"public_url": address}), site.store, site.clock)
    response = Visitor(app, address).sign_in(invitation(site), follow_redirects=False)
    cookie = response.headers.get_list("set-cookie")[0]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert ("Secure" in cookie) == address.startswith("https")


def test_the_api_takes_its_own_tokens_and_the_console_does_not(site):
    with site.store.write() as session:
        token = create_token(session, "tool", session.get_one(Community, NAME), site.clock())
    alice, tool = site.signed_in(), Visitor(site.app)
    tool.headers["authorization"] = f"Bearer {token}"
    assert (tool.get("/api/cohorts").status_code, is_in(tool)) == (200, False)
    for path in ("/api/cohorts", "/api/openapi.json", "/api/docs"):
        assert alice.get(path).status_code == 401


def test_only_its_own_names_are_answered(site):
    visitor = site.signed_in()
    hosts = ("localhost:8765", "[::1]:8765", "127.0.0.1", "localhost.example", "[", "")
    statuses = [visitor.get(HOME, headers={"host": host}).status_code for host in hosts]
    assert statuses == [200, 200, 200, 400, 400, 400]


def test_every_answer_forbids_storing_and_foreign_content(site):
    visitor = site.signed_in()
    for path in (HOME, "/healthz", "/nowhere", "/api/nowhere"):
        headers = visitor.get(path).headers
        assert headers["cache-control"] == "no-store"
        assert headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["content-security-policy"]


@pytest.mark.parametrize("page", ["", "queue", "history", "review", "rules", "reports", "controls"])
def test_a_community_with_nothing_in_it_has_every_page(site, page):
    assert site.signed_in().read(f"{HOME}/{page}".rstrip("/"))


def test_oversized_requests_are_refused_before_they_end(store):
    with store.write() as session:
        token = create_token(session, "tool", ensure_community(session, NAME, Clock()()), Clock()())
    with serving(Settings(), store, port=0) as address:
        port = int(address.rpartition(":")[2])

        def status(path, headers, body=b""):
            with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
                head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n\r\n"
                connection.sendall(head.encode() + body)
                return int(connection.recv(100).split()[1])

        for path in ("/sign-in", f"{HOME}/drafts", "/api/items"):
            assert status(path, f"Content-Length: {MAX_BODY_BYTES + 1}") == 413
        endless = "Content-Type: application/x-www-form-urlencoded\r\nTransfer-Encoding: chunked"
        body = b"%x\r\na=%s&b=c" % (MAX_BODY_BYTES * 2, b"x" * (MAX_BODY_BYTES - 4))
        assert status("/sign-in", endless, body) == 413
        endless = f"Authorization: Bearer {token}\r\nTransfer-Encoding: chunked"
        assert status("/api/items", endless, body) == 413
        assert httpx.get(f"{address}/?q={'x' * 5000}", trust_env=False).status_code == 414


def test_a_busy_port_is_one_clear_line(store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        server = serving(Settings(), store, port=taken.getsockname()[1])
        with pytest.raises(ModgateError, match=r"in use.*--port"), server:
            pass


def test_inviting_listing_and_revoking_on_the_command_line(tmp_path, store_url, store):
    config = tmp_path / "config.toml"
    communities = '[[community]]\nname = "books"\n[[community]]\nname = "poetry"\n'
    config.write_text(f'[store]\nurl = "{store_url}"\n{communities}')

    def run(*words):
        return CliRunner().invoke(main, ["console", "--config", str(config), *words])

    assert "Name one of r/books, r/poetry" in run("invite", "alice").output
    assert "nothing for r/bookz" in run("invite", "alice", "-c", "bookz").output
    link = json.loads(run("invite", "alice", "-c", "r/Books", "--json").stdout)["link"]
    assert link.startswith("http://127.0.0.1:8765/sign-in?token=")
    assert Visitor(create_app(Settings(), store)).sign_in(link).url.path == "/r/books"
    assert run("list").output.startswith("alice: signed in until")
    assert run("revoke", "alice").exit_code == 0
    assert "has no access" in run("revoke", "alice").output
    assert run("list").output.startswith("Nobody")
