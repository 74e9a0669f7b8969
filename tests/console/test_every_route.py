"""Walks of the app's own list of routes, so that a new route is covered without being named."""

import re

import pytest
from fastapi.routing import iter_route_contexts
from sqlmodel import select
from starlette.routing import Mount

from bot.api.tokens import create_token
from bot.sandbox import ListedRule
from bot.store.tables import Community, Event
from tests.support.console import HOME, Visitor, app_of, code, signed_in, words_of
from tests.support.world import NAME, RULES

ATTACK = '"><script>alert(1)</script><img src=x onerror=alert(1)>'
PUBLIC = {"/healthz", "/sign-in"}


@pytest.fixture
def filled(world):
    """Markup in a comment, a rule, a reason and two names, and something on every page."""
    world.add_community("books")
    world.start(communities=(NAME, "books"))
    parent = world.comment(f"Parent {ATTACK}")
    items = [world.reported(f"An idiot {n} {ATTACK}", parent=parent, author=ATTACK) for n in "ab"]
    world.step()
    world.site.remove(items[0], reason=ATTACK)
    world.site.set_rules(NAME, (ListedRule(f"Be civil {ATTACK}", ATTACK), *RULES[1:]))
    world.step(hours=2)
    world.step()
    app = app_of(world)
    alice = signed_in(world, ATTACK, app=app)
    draft = f"## Be kind {ATTACK}\n\n</textarea>{ATTACK}"
    trial = alice.submit(f"{HOME}/drafts", draft=draft).url.path
    alice.read(trial)
    alice.submit(f"{trial}/start")
    alice.read(trial)
    case = code(world, items[0])
    values = {"name": NAME, "code": case, "version": 2, "trial_id": trial[-12:], "path": "docs"}
    routes = [
        (method, route.path_format.format(**values))
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ()
        if route.path_format not in PUBLIC
    ]
    assert len(routes) > 20
    return app, alice, routes, {"case": case, "cases": case, "verdict": "either", "draft": draft}


def events(world):
    with world.store.read() as session:
        return [event.id for event in session.exec(select(Event).where(Event.community == NAME))]


def test_strangers_other_teams_and_other_sites_get_nothing(world, filled):
    app, alice, routes, fields = filled
    before, stranger = events(world), Visitor(app)
    bob = signed_in(world, "bob", ["books"], app)
    bobs_token, alices_token = bob.csrf(), alice.csrf()
    for method, path in [*routes, ("GET", "/openapi.json"), ("GET", "/c/0000")]:
        data = fields | {"csrf": bobs_token}
        answer = stranger.request(method, path, data=data, follow_redirects=False)
        assert (answer.status_code, answer.headers["location"], answer.text) == (
            303,
            "/sign-in",
            "",
        )
        if path not in ("/", "/sign-out"):
            answer = bob.request(method, path, data=data)
            assert (answer.status_code, answer.text) == (404, bob.get("/r/nowhere").text), path
        if method == "POST":
            elsewhere = {"sec-fetch-site": "cross-site"}
            assert alice.post(path, data=fields).status_code == 403
            assert alice.post(path, data=data).status_code == 403
            assert (
                alice.post(path, data={"csrf": alices_token}, headers=elsewhere).status_code == 403
            )

    # Nor through their own community's pages.
    case, trial = fields["case"], next(path for _, path in routes if "/drafts/" in path)[-12:]
    for page in ("review?again", "review?saved", "undo?case", "history?before"):
        assert bob.get(f"/r/books/{page}={case}").status_code == 404
    assert bob.get(f"/r/books/drafts/{trial}").status_code == 410
    assert bob.get(f"/r/books/drafts?like={trial}").status_code == 410
    for page in ("review", "undo"):
        assert bob.post(f"/r/books/{page}", data=fields | {"csrf": bobs_token}).status_code == 404
    for words in ("idiot", f"#{case}"):
        assert "Nothing matches" in bob.read("/r/books/history", q=words)
    assert NAME not in bob.get("/").text
    assert events(world) == before


@pytest.mark.slow
def test_markup_stays_text_and_nothing_comes_from_another_host(filled):
    _, alice, routes, _ = filled
    trial = next(path for _, path in routes if "/drafts/" in path)[-12:]
    pages = [path for method, path in routes if method == "GET"]
    showing = 0
    for path in [*pages, f"{HOME}/history?q={ATTACK}", f"{HOME}/drafts?like={trial}"]:
        page = alice.get(path)
        assert page.status_code == (404 if path == "/docs" else 200)
        assert "<img" not in page.text and page.text.count("<script") == 1, path
        assert not re.search(r' (?:src|style)="|@import|url\(', page.text)
        showing += "<script>alert(1)" in words_of(page)
    assert showing >= 9


def test_no_other_method_answers_and_neither_key_opens_the_other_door(world):
    world.start().step()
    app = app_of(world)
    stranger, alice = Visitor(app), signed_in(world, app=app)
    with world.store.write() as session:
        token = create_token(session, "bridge", session.get_one(Community, NAME), world.clock())

    # Any other mount would escape both this file's walk and the API's.
    assert [route.path for route in app.routes if isinstance(route, Mount)] == ["/api"]
    for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"):
        assert alice.request(method, "/api/cohorts").status_code == 401
        for path in (HOME, f"{HOME}/pause", "/api", "/nothing"):
            bearer = {"Authorization": f"Bearer {token}"}
            answer = stranger.request(method, path, headers=bearer, follow_redirects=False)
            assert (answer.status_code, answer.text) == (303, ""), (method, path)
