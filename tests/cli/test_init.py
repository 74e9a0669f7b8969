import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import click
import pytest
import requests
from click.testing import CliRunner

from bot.cli import main
from bot.reddit import oauth
from bot.reddit.client import Reddit
from bot.sandbox.account import CLIENT_ID, CLIENT_SECRET
from bot.settings import load_settings
from tests.support.reddit import practice_books

APP = ["y", CLIENT_ID, CLIENT_SECRET, ""]


@pytest.fixture
def site():
    with practice_books() as site:
        yield site


@pytest.fixture
def config(tmp_path):
    return tmp_path / "config.toml"


@pytest.fixture
def links(monkeypatch):
    """Each link that init shows."""
    shown, build = [], oauth.authorize_url
    monkeypatch.setattr(oauth, "authorize_url", lambda *a: shown.append(build(*a)) or shown[-1])
    return shown


@pytest.fixture
def init(site, config, links):
    def run(answers, pastes=("{}",)):
        """Each of `pastes` is a template for the address that the browser ends on."""
        left, prompt = iter(pastes), click.prompt

        def with_browser(text, **options):
            if text.startswith("Paste"):
                address = requests.get(links[-1], allow_redirects=False).headers["location"]
                # The runner puts its own input function back when it ends.
                click.termui.visible_prompt_func = lambda _: next(left).format(address)
            return prompt(text, **options)

        arguments = ["--config", config, "--oauth-url", site.url, "--reddit-url", site.url]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(click, "prompt", with_browser)
            return CliRunner().invoke(
                main,
                ["init", *map(str, arguments)],
                "\n".join(answers) + "\n",
                catch_exceptions=False,
            )

    return run


def test_a_team_without_an_app_is_led_to_replay(init, config):
    result = init(["n"])
    assert (result.exit_code, config.exists()) == (0, False)
    assert "modgate replay" in result.stdout


def test_a_pasted_address_gives_a_private_config_that_logs_in(init, config, monkeypatch):
    monkeypatch.setattr(click.testing._NamedTextIOWrapper, "isatty", lambda _: True, raising=False)
    key = 'sk-"odd\\key'
    names = "r/Books, books https://www.reddit.com/r/Cooking/"
    result = init([*APP, names, "a-model", "ftp://x", "http://127.0.0.1:1/v1", key, "n"])
    assert (result.exit_code, stat.S_IMODE(config.stat().st_mode)) == (0, 0o600)
    settings = load_settings(config)
    assert [(one.name, one.mode) for one in settings.community] == [
        ("books", "shadow"),
        ("cooking", "shadow"),
    ]
    assert (settings.model.name, settings.model.api_key.get_secret_value()) == ("a-model", key)
    reddit = Reddit(settings.reddit)
    assert (reddit.me(), reddit.missing_scopes()) == ("modgate", set())
    for secret in (key, CLIENT_SECRET, settings.reddit.refresh_token.get_secret_value()):
        assert secret not in result.output
    assert list(config.parent.iterdir()) == [config]


def test_bad_answers_and_addresses_are_asked_for_again(init, config):
    pastes = ["nonsense", "http://localhost:8080/?state=other&code=abc", " {}#_ "]
    result = init([*APP, "b@d!", "books", "", "n"], pastes)
    for words in ("Write the names", "holds no code", "another attempt"):
        assert words in result.output
    assert load_settings(config).model.name is None


def test_a_browser_on_this_machine_needs_no_pasting(init, config, links, monkeypatch):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        redirect = f"http://127.0.0.1:{probe.getsockname()[1]}"

    def browse(link):
        stray = requests.get(f"{redirect}/?state=other&code=abc")
        return stray.status_code, requests.get(link).status_code

    visits, build = [], oauth.authorize_url
    with ThreadPoolExecutor() as browser:

        def opened(*arguments):
            visits.append(browser.submit(browse, build(*arguments)))
            return links[-1]

        monkeypatch.setattr(oauth, "authorize_url", opened)
        init([*APP[:3], redirect, "books", "", "y"], pastes=())
    assert visits[0].result() == (404, 200)
    assert Reddit(load_settings(config).reddit).me() == "modgate"


def test_a_wrong_secret_writes_nothing(init, config):
    result = init(["y", CLIENT_ID, "wrong", "", "books", "", "n"])
    assert (result.exit_code, config.exists()) == (1, False)
    assert "refused the login" in result.stderr


def test_an_existing_file_is_replaced_only_when_asked(init, config):
    config.write_text("# mine")
    assert (init(["y", ""]).exit_code, config.read_text()) == (1, "# mine")
    init(["y", "y", *APP[1:], "books", "", "n"])
    assert load_settings(config).reddit.client_id == CLIENT_ID


def test_a_second_run_renews_the_login_and_keeps_the_rest(init, config):
    init([*APP, "books", "", "n"])
    config.write_text(before := config.read_text() + 'trace = "note"  # ours\n')
    old = load_settings(config).reddit.refresh_token.get_secret_value()
    init(["y", "", "n"])
    new = load_settings(config).reddit.refresh_token.get_secret_value()
    assert new != old
    assert config.read_text() == before.replace(old, new)


def test_a_missing_folder_is_said_before_the_questions(config):
    result = CliRunner().invoke(main, ["--config", str(config / "a.toml"), "init"], "y\n")
    assert (result.exit_code, "Cannot write in" in result.stderr) == (1, True)
