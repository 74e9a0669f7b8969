import os

import pytest

from bot.errors import ModgateError
from bot.settings import load_settings

BOOKS = '[[community]]\nname = "books"\n'


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("MODGATE_"):
            monkeypatch.delenv(name)

    def load(content):
        path = tmp_path / "team.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_settings(path)

    return load


def test_defaults_are_safe(load):
    community = load(BOOKS).of("books")
    assert (community.mode, community.allow_approvals) == ("shadow", False)
    assert load_settings(None).reddit is None


def test_a_file_saved_on_windows_and_typed_loosely(load):
    settings = load('\ufeff[[community]]\r\nname = " /r/Books/ "\r\nmode = "Enforce"\r\n')
    assert settings.of("books").mode == "enforce"


def test_a_variable_overrides_one_key_and_keeps_the_rest(load, monkeypatch):
    monkeypatch.setenv("MODGATE_GATE__MIN_DI", "0.99")
    gate = load("[gate]\nmin_di = 0.91\nmax_ai = 0.1\n").gate
    assert (gate.min_di, gate.max_ai) == (0.99, 0.1)


REFUSED = {
    "gate.min_id is not a setting": "[gate]\nmin_id = 0.9",
    "gaet is not a setting": "[gaet]\nmin_di = 0.9",
    "_env_prefix is not a setting": '_env_prefix = "X"',
    "community.nmae is not a setting": '[[community]]\nnmae = "books"',
    "is not a setting": '"a\\nb" = 1',
    "gate.min_di: Input should be less than 1": "[gate]\nmin_di = 90",
    "daily_spend_cap: Input should be a finite number": "[model]\ndaily_spend_cap = inf",
    "community.mode: Input should be 'silent'": BOOKS + 'mode = "on"',
    "community.name is not a subreddit's name": '[[community]]\nname = "my books"',
    "other_bots must be a list": BOOKS + 'other_bots = "sweeper"',
    "double brackets": '[community]\nname = "books"',
    "names r/books twice": BOOKS * 2,
    "not a time zone": BOOKS + 'timezone = "Mars"',
    "needs refresh_token": '[reddit]\nclient_id = "a"\nclient_secret = "s3cret"',
    "must start with http": '[model]\nname = "m"\nbase_url = "s3cret"',
    "line 2": "[model]\napi_key = s3cret",
    "curly quotes": "[model]\nname = “m”",
    "not UTF-8": BOOKS.encode("utf-16"),
    "nested too deeply": "a = " + "[" * 5000,
    "limit of 1 MB": "#" * 2**21,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_mistake_gets_one_line_without_secrets(load, cause):
    with pytest.raises(ModgateError) as caught:
        load(REFUSED[cause])
    assert cause in str(caught.value)
    assert str(caught.value).isprintable()
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize("name", ["MODGATE_GAET__MIN_DI", "MODGATE_GATE__MIN_ID"])
def test_a_misspelt_variable_is_an_error(load, monkeypatch, name):
    monkeypatch.setenv(name, "0.99")
    with pytest.raises(ModgateError, match="is not a setting"):
        load("")


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(ModgateError, match=r"Cannot read .*absent\.toml"):
        load_settings(tmp_path / "absent.toml")
