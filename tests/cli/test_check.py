import json

import pytest
from click.testing import CliRunner

from bot.cli import main
from bot.precedents.embedding import Embedder
from bot.sandbox import BOT
from bot.sandbox.account import CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN
from tests.support.model_server import ScriptedModel
from tests.support.reddit import practice_books

REAL_EMBED = Embedder.embed


@pytest.fixture
def site():
    with practice_books() as site:
        yield site


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Embedder, "embed", lambda *_: [])  # loading it takes a second

    def run(config, *options):
        (tmp_path / "config.toml").write_text(config)
        return CliRunner().invoke(main, ["check", *options], catch_exceptions=False)

    return run


def login(site, extra=""):
    return f"""
        [reddit]
        client_id = "{CLIENT_ID}"
        client_secret = "{CLIENT_SECRET}"
        refresh_token = "{REFRESH_TOKEN}"
        oauth_url = "{site.url}"
        reddit_url = "{site.url}"
        [[community]]
        name = "books"
        {extra}
    """


def having(status, result):
    checks = json.loads(result.stdout)["checks"]
    return [f"{one['subject']}: {one['detail']}" for one in checks if one["status"] == status]


def test_a_good_setup_passes_and_writes_nothing(site, check):
    result = check(login(site))
    assert result.exit_code == 0
    assert "Logged in as u/modgate." in result.stdout
    assert "r/books: Found 1 rule" in result.stdout
    assert site.writes() == []


def test_it_works_without_reddit(check):
    result = check("", "--json")
    assert (result.exit_code, json.loads(result.stdout)["ok"]) == (0, True)
    assert [line.split(":")[0] for line in having("ok", result)] == ["Store", "Embedding", "Model"]


def test_a_refused_login_is_one_failure_and_the_rest_is_still_checked(site, check):
    site.revoke_token()
    result = check(login(site), "--json")
    [failure] = having("failed", result)
    assert failure.startswith("Reddit: Reddit refused the login")
    assert (result.exit_code, len(having("ok", result))) == (1, 3)
    assert REFRESH_TOKEN not in result.output


def test_each_mistake_about_a_community_is_named(site, check):
    site.set_moderator("books", BOT, ["posts", "access"])
    site.set_sidebar("books", "See /r/books/wiki/guide")
    site.set_wiki_page("books", "guide", "Private.", restricted=True)
    extra = """
        mode = "enforce"
        wiki_pages = ["rulez"]
        human_only_rules = ["Be civil", "C7", "Gardening"]
        [[community]]
        name = "boks"
    """
    result = check(login(site, extra), "--json")
    expected = ['"mail" permission', '"rulez"', '"Gardening"', "r/boks does not exist"]
    for line, words in zip(having("failed", result), expected, strict=True):
        assert words in line
    for line, words in zip(having("warning", result), ['"guide"', "will not act"], strict=True):
        assert words in line
    assert result.stderr.startswith("Error: 4 checks failed.")


@pytest.mark.parametrize(
    ("server", "status", "words"),
    [
        ({}, "ok", "with log-probabilities"),
        ({"logprobs": False}, "warning", "no log-probabilities"),
        ({"script": lambda _: "not JSON"}, "failed", "not with a valid audit"),
    ],
)
def test_the_model_is_tried(check, server, status, words):
    with ScriptedModel(**server) as model:
        result = check(f'[model]\nname = "scripted"\nbase_url = "{model.url}"', "--json")
    assert any(words in line for line in having(status, result))
    assert result.exit_code == (status == "failed")


def test_a_broken_store_and_embedding_both_fail(check, tmp_path, monkeypatch):
    monkeypatch.setattr(Embedder, "embed", REAL_EMBED)
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.db").write_text("This is not a database. " * 50)
    config = '[store]\nurl = "sqlite:///notes.db"\n[precedents]\nembedding_model = "empty"'
    failures = having("failed", check(config, "--json"))
    assert [line.split(":")[0] for line in failures] == ["Store", "Embedding"]
