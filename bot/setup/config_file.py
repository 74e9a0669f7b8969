"""Write the settings file, which holds secrets, so that only its owner can read it."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from bot.errors import ModgateError


def render(reddit: Mapping[str, str], model: Mapping[str, str], communities: Iterable[str]) -> str:
    sections = [
        "# Holds secrets: keep it private. config.example.toml lists every setting.",
        table("[reddit]", reddit),
    ]
    if model:
        sections.append(table("[model]", model))
    sections += [table("[[community]]", {"name": name, "mode": "shadow"}) for name in communities]
    return "\n\n".join(sections) + "\n"


def table(heading: str, values: Mapping[str, str]) -> str:
    # A JSON string of printable characters is also a TOML string.
    pairs = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
    return "\n".join([heading, *pairs])


def require_writable(path: Path) -> None:
    """Fail before the questions rather than after them."""
    if path.is_dir():
        raise ModgateError(f"{path} is a folder. Give --config the name of a file.")
    if not os.access(path.resolve().parent, os.W_OK | os.X_OK):
        raise ModgateError(f"Cannot write in {path.parent}. Make that folder, or change --config.")


def save(path: Path, text: str, *, replace: bool) -> None:
    """All of it or nothing, with mode 0600 from the first byte."""
    target = path.resolve()
    if target.exists() and not replace:
        raise ModgateError(f"{path} appeared meanwhile and was kept. Run `modgate init` again.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600)
            draft.write_text(text, "utf-8")
            draft.replace(target)
    except OSError as error:
        raise ModgateError(f"Cannot write {path}: {error.strerror}. Change --config.") from None
