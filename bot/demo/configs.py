"""Settings files that point other commands at the sandbox, or at a kept demo."""

from pathlib import Path

from bot.demo.subreddit import NAME
from bot.errors import ModgateError
from bot.files import replacing
from bot.sandbox import PracticeReddit, account
from bot.setup.config_file import table

_MARK = "# For modgate's practice subreddit only. This file is replaced at the next start."


def sandbox_config(site: PracticeReddit, store: Path) -> str:
    """With a store of its own, so that practice never mixes with a real subreddit's record."""
    login = {
        "client_id": account.CLIENT_ID,
        "client_secret": account.CLIENT_SECRET,
        "refresh_token": account.REFRESH_TOKEN,
        "oauth_url": site.url,
        "reddit_url": site.url,
    }
    return _config(store, "shadow", table("[reddit]", login))


def kept_config(store: Path) -> str:
    return _config(store, "enforce")


def refuse_foreign(path: Path) -> None:
    """A real config holds a login, so only one of ours is ever replaced."""
    try:
        with path.open("rb") as file:
            is_ours = file.read(len(_MARK)) == _MARK.encode()
    except FileNotFoundError:
        return
    except OSError as error:
        raise ModgateError(f"Cannot write {path}: {error.strerror}. Choose another name.") from None
    if not is_ours:
        raise ModgateError(f"{path} exists and is not a practice config. Choose another name.")


def write(path: Path, config: str) -> None:
    refuse_foreign(path)
    with replacing(path) as file:
        file.write(config)


def _config(store: Path, mode: str, *tables: str) -> str:
    place = table("[store]", {"url": f"sqlite:///{store.resolve()}"})
    community = table("[[community]]", {"name": NAME, "mode": mode})
    return "\n\n".join([_MARK, *tables, place, community]) + "\n"
