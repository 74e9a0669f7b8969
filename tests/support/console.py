"""A moderator's browser, without the browser."""

import html
import re
import time

from fastapi.testclient import TestClient

from bot.console.access import invite
from bot.console.app import create_app
from bot.store.references import code_of
from tests.support.world import NAME

HOME = f"/r/{NAME}"


class Visitor(TestClient):
    def __init__(self, app, address="http://127.0.0.1:8765"):
        super().__init__(app, base_url=address)

    def csrf(self, page="/"):
        return re.search(r'name="csrf" value="(\w+)"', self.get(page).text)[1]

    def sign_in(self, token, **options):
        return self.post(
            "/sign-in", data={"token": token, "csrf": self.csrf("/sign-in")}, **options
        )

    def submit(self, path, **fields):
        return self.post(path, data={"csrf": self.csrf(f"{HOME}/queue"), **fields})

    def read(self, path, **query):
        """The page's words, once any work in the background is done."""
        deadline = time.monotonic() + 30
        while 'id="working"' in (page := self.get(path, params=query or None)).text:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        assert page.status_code == 200, words_of(page)
        return words_of(page)


def words_of(response):
    main = response.text.partition("<main")[2].partition(">")[2].partition("</main>")[0]
    inline = re.sub(r"</?(?:a|b|bdi|mark|time|code)\b[^>]*>", "", main)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())


def app_of(world):
    return create_app(world.settings, world.store, world.clock)


def invitation(world, name="alice", communities=(NAME,)):
    with world.store.write() as session:
        return invite(session, name, communities, world.clock())


def signed_in(world, name="alice", communities=(NAME,), app=None):
    visitor = Visitor(app or app_of(world))
    assert visitor.sign_in(invitation(world, name, communities)).status_code == 200
    return visitor


def code(world, item):
    return code_of(world.cases(item)[-1].id)[1:]
