import json
import re

from click.testing import CliRunner

from bot.api.app import openapi_document
from bot.cli import main
from bot.store.tables import ApiToken, Case, Event
from tests.support.api import LISTING

ROUTES = [
    (method.upper(), path.replace("{id}", "c1"))
    for path, methods in openapi_document()["paths"].items()
    for method in methods
]
JSON = {"Content-Type": "application/json"}


def test_nothing_answers_without_a_token_not_even_to_say_that_a_body_is_bad(api):
    api.start().insult(id="c1")

    for client in (api.client(), api.client("modgate_wrong")):
        for method, path in (*ROUTES, ("GET", "/openapi.json"), ("GET", "/nothing")):
            refused = client.request(method, path, content="{", headers=JSON)
            assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")

    assert len(ROUTES) == 8
    assert api.ok("GET", "/openapi.json") == json.loads(CliRunner().invoke(main, "openapi").output)
    assert api.http.get("/docs").status_code == 404


def test_another_communitys_token_sees_and_changes_nothing(api):
    item = api.start().insult(id="c1")
    other = api.client(api.token("other", "poetry"))
    assert other.get("/rulebook").status_code == 404
    assert other.post("/items", json={"id": "c1", "text": "A sonnet"}).status_code == 409
    other.put("/rulebook", json={"rules": []})

    ruling = {"action": "approve", "moderator": "bob"}
    assert other.get("/items/c1").status_code == 404
    assert other.post("/items/c1/decision", json=ruling).status_code == 404
    other.post("/items", json={"id": "c1", "text": "A sonnet"})
    taken = {"action": "remove", "code": item["trace"]["code"]}
    assert other.post("/items/c1/action", json=taken).status_code == 404
    other.delete("/items/c1")

    assert api.get(item) == item
    assert other.get("/cohorts").json()["community"] == "poetry"


def test_tokens_are_made_listed_and_revoked_on_the_command_line(api, store_url):
    def run(command):
        return CliRunner().invoke(main, command, env={"MODGATE_STORE__URL": store_url})

    made = run("token create relay --community r/Poetry").output
    token = re.search(r"modgate_\S+", made)[0]
    client = api.start().client(token)

    assert client.get("/cohorts").json()["community"] == "poetry"
    listed = run("token list").output
    assert "relay: for r/poetry" in listed
    assert token not in listed + str(api.rows(ApiToken)) + str(api.rows(Event))
    for mistake in ("create RELAY -c poetry", "create x", "create x -c a/b", "revoke nobody"):
        failed = run(f"token {mistake}")
        assert (failed.exit_code, failed.stderr.count("\n")) == (1, 1)
    assert run("token revoke relay").exit_code == 0
    assert client.get("/cohorts").status_code == 401


def test_bad_input_gets_one_short_line_that_does_not_quote_it(api):
    good = {"id": "c1", "text": "SECRET"}
    api.start()

    for body, status in (
        ('{"SECRET', 422),
        ('{"id": "c1", "text": "SECRET \\ud800"}', 422),
        ("[" * 200_000, 400),
        (b"\xffSECRET", 400),
        (iter([b" " * 2**20] * 5), 413),
        (b" " * 5 * 2**20, 413),
        *(
            (json.dumps(good | fields), 422)
            for fields in (
                {"SECRET": 1},
                {"id": "SECRET/"},
                {"kind": "SECRET"},
                {"text": "SECRET" * 20_000},
                {"text": " "},
                {"author": "SECRET\0"},
                {"edited_at": "SECRET"},
                {"edited_at": "0001-01-01T00:00:00+10:00"},
                {"proposal": {"action": "remove", "rule": "SECRET"}},
            )
        ),
    ):
        refused = api.http.post("/items", content=body, headers=JSON)
        assert (refused.status_code, list(refused.json())) == (status, ["detail"])
        assert "SECRET" not in refused.text and len(refused.text) < 160

    assert api.rows(Case) == []
    assert api.submit("a\0b <script>")["trace"]["content"]["body"] == "a\ufffdb <script>"


def test_a_rulebook_gets_a_new_version_only_when_it_says_something_new(api):
    first = api.start().ok("GET", "/rulebook")
    from_reddit = {"rules": [r | {"priority": 0} for r in LISTING["rules"]], "site_rules": ["Spam"]}
    assert api.ok("PUT", "/rulebook", from_reddit) == first

    page = {"text": "# Rules\n\n1. **No spoilers.** Hide endings.\n2. **No memes.** Ever."}
    second = api.ok("PUT", "/rulebook", LISTING | {"pages": [page]})

    assert (first["version"], second["version"]) == (1, 2)
    assert second["rules"][: len(first["rules"])] == first["rules"]
    assert [rule["id"] for rule in second["rules"][-2:]] == ["C4", "C5"]
    changes = api.rows(Event, Event.kind.in_(["rules_set", "rules_changed"]))
    assert [each.by for each in changes] == ["bridge", "bridge"]
    for body in ({}, {"pages": [{"text": " "}]}, {"rules": [{"short_name": " "}]}):
        assert api.http.put("/rulebook", json=body).status_code == 422
    assert api.ok("GET", "/rulebook") == second
