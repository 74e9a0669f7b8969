"""The conversation of `modgate init`. A bad answer is asked for again."""

import re
import secrets
import sys
from pathlib import Path

import click
from pydantic import ValidationError

from bot.errors import ModgateError
from bot.settings import CommunitySettings, ModelSettings, RedditApp, load_settings
from bot.setup import config_file, redirect

_BROWSER_SECONDS = 300

_NO_APP = """
Reddit no longer accepts requests for API access, so the bot cannot watch a live queue without one.
These need no Reddit key, and nothing was written:

  modgate replay LOG --rules FILE   try modgate on your past decisions, from a CSV or JSON file
  modgate demo                      see the whole story on a practice subreddit
  modgate console                   the web console, and an HTTP API for your own tools"""


def set_up(path: Path, addresses: dict[str, str]) -> None:
    """`addresses` holds those of oauth_url and reddit_url that are not Reddit's own."""
    try:
        RedditApp.model_validate({"client_id": "", **addresses})
    except ValidationError:
        raise ModgateError(
            "--oauth-url and --reddit-url must start with http:// or https://."
        ) from None
    if not click.confirm("Does your team hold a registered Reddit app?", default=None):
        click.echo(_NO_APP)
        return
    config_file.require_writable(path)
    exists = path.exists()
    if exists and _renew(path):
        return
    if exists and not click.confirm(f"Replace {path}, and lose the settings in it?"):
        raise ModgateError(f"{path} was kept. To write another file, use --config.")

    reddit = _ask_for_app() | addresses
    communities = click.prompt("\nSubreddits, separated by commas", value_proc=_communities)
    model = _ask_for_model()
    # Last, so that no slip above can waste it.
    reddit["refresh_token"] = _log_in(RedditApp.model_validate(reddit))
    config_file.save(path, config_file.render(reddit, model, communities), replace=exists)
    click.echo(f"\nWrote {path}, which only you can read.")
    click.echo("Each community starts in shadow mode: the bot removes and approves nothing.")
    click.echo(f"Next: modgate check --config {path}")


def _renew(path: Path) -> bool:
    """Offer to change only the refresh token of an existing file. True if that was done."""
    try:
        app = load_settings(path).reddit
    except ModgateError:
        return False
    text = path.read_text("utf-8")
    old = app.refresh_token.get_secret_value() if app and app.refresh_token else ""
    setting = re.compile(rf"""(refresh_token\s*=\s*["']){re.escape(old)}(?=["'])""")
    if not (app and old and setting.search(text)):
        return False
    if not click.confirm(f"{path} exists. Renew only its Reddit login?", default=True):
        return False
    new = _log_in(app)
    config_file.save(path, setting.sub(lambda found: found[1] + new, text), replace=True)
    click.echo(f"\nRenewed the login in {path}, and kept its other settings.")
    return True


def _ask_for_app() -> dict[str, str]:
    click.echo("\nYour app's details are at https://www.reddit.com/prefs/apps.")
    return {
        "client_id": click.prompt("Client id (under the app's name)", value_proc=_word),
        "client_secret": _ask_secret("Client secret (hidden; empty for an installed app)"),
        "redirect_uri": click.prompt(
            "Redirect URI, exactly as the app has it",
            default=RedditApp.model_fields["redirect_uri"].default,
            value_proc=_word,
        ),
    }


def _ask_for_model() -> dict[str, str]:
    click.echo(
        "\nA language model can read your rules. The items that it judges are sent to its server."
    )
    click.echo("With none, the bot goes by your team's earlier decisions, and needs no key.")
    name = _ask_optional("Model name, such as gpt-4o-mini (empty for none)")
    if not name:
        return {}
    default_url = ModelSettings.model_fields["base_url"].default
    base_url = click.prompt("Its server's address", default=default_url, value_proc=_server)
    api_key = _ask_secret("API key (hidden; empty for none)")
    return {"name": name, "base_url": base_url} | ({"api_key": api_key} if api_key else {})


def _log_in(app: RedditApp) -> str:
    from bot.reddit import oauth

    state = secrets.token_urlsafe(16)
    here = click.confirm("\nIs your browser on this machine?", default=False)
    listener = redirect.listen(app.redirect_uri, state) if here else None
    click.echo("\nLog in to Reddit as the bot's account, open this link and choose Allow:\n")
    click.echo(f"  {oauth.authorize_url(app, state)}\n")
    if listener:
        click.echo("Waiting for the browser…")
        if address := listener.wait(_BROWSER_SECONDS):
            return oauth.refresh_token(app, oauth.code_from(address, state))

    def code_in(address: str) -> str:
        try:
            return oauth.code_from(address, state)
        except ModgateError as error:
            raise click.UsageError(str(error)) from None

    click.echo(
        f"The browser will go to {app.redirect_uri}, and may show an error there. That is fine."
    )
    return oauth.refresh_token(app, click.prompt("Paste its whole address", value_proc=code_in))


def _ask_optional(question: str, *, hidden: bool = False) -> str:
    answer: str = click.prompt(
        question, default="", show_default=False, hide_input=hidden, value_proc=_plain
    )
    return answer


def _ask_secret(question: str) -> str:
    # Hidden input is read from the terminal itself, which would skip answers that are piped in.
    return _ask_optional(question, hidden=sys.stdin.isatty())


def _plain(answer: str) -> str:
    if not re.fullmatch(r"[!-~]*", answer.strip()):
        raise click.UsageError("That has a space or an unusual character in it. Copy it again.")
    return answer.strip()


def _word(answer: str) -> str:
    if not (word := _plain(answer)):
        raise click.UsageError("This one is needed.")
    return word


def _server(answer: str) -> str:
    try:
        return ModelSettings(name="any", base_url=_word(answer)).base_url
    except ValidationError:
        raise click.UsageError("The address must start with http:// or https://.") from None


def _communities(answer: str) -> list[str]:
    problem = click.UsageError("Write the names as in their addresses, such as: books, r/cooking")
    words = [word.rpartition("reddit.com")[2] for word in re.findall(r"[^\s,+]+", answer)]
    try:
        names = [CommunitySettings(name=word).name for word in words]
    except ValidationError:
        raise problem from None
    if not names:
        raise problem
    return list(dict.fromkeys(names))
