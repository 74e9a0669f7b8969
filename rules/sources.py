"""The texts that rules are read from."""

import json
import re
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any, Literal

SourceKind = Literal["list", "sidebar", "widget", "wiki"]

MAX_CHARACTERS = 600_000  # Reddit's longest page, a wiki page, holds about 512,000
MAX_RULES = 500

# Markdown often opens with a link, so a bracket alone does not mean JSON.
_JSON_START = re.compile(r"""\s*(?:\{\s*(?:["'}]|$)|\[[\s\[]*(?:\{|"[^"]*"\s*,|\]\s*$|$))""")


class RulesError(ValueError):
    """A source that cannot be read. Its single line says what is wrong and what to do."""

    def __init__(self, message: str, source: "Source") -> None:
        super().__init__(message)
        self.source = source


@dataclass(frozen=True)
class Source:
    """Reddit's rules JSON when `kind` is "list", and otherwise Markdown."""

    kind: SourceKind
    name: str
    text: str

    def __post_init__(self) -> None:
        if len(self.text) > MAX_CHARACTERS:
            raise self.error(f"is over {MAX_CHARACTERS:,} characters; keep only the rules in it")

    @classmethod
    def from_text(cls, name: str, text: str) -> "Source":
        """A file or a pasted draft: Markdown, or Reddit's JSON for rules, sidebar or wiki page."""
        name = PureWindowsPath(name).name  # reads both kinds of slash
        source = cls("list", name, text.removeprefix("\ufeff"))
        if not source.text.strip():
            raise source.error("is empty; put the rules in it, as Markdown or Reddit's JSON")
        if "\0" in text:
            raise source.error("is not plain text; save it as UTF-8 Markdown or JSON")
        if not name.lower().endswith(".json") and not _JSON_START.match(source.text):
            is_wiki = "wiki" in re.split(r"[\W_]", name.lower())
            return cls("wiki" if is_wiki else "sidebar", name, source.text)
        match source.json():
            case {"content_md": str(page)} | {"data": {"content_md": str(page)}}:
                return cls("wiki", name, page)
            case {"kind": "t5", "data": {"description": str() | None as sidebar}}:
                return cls("sidebar", name, sidebar or "")
            case {"display_name": _, "description": str() | None as sidebar}:
                return cls("sidebar", name, sidebar or "")
        return source

    @property
    def label(self) -> str:
        """Where a rule was found, as a moderator would say it."""
        place = "rules list" if self.kind == "list" else self.kind
        return place if self.name in ("", place, self.kind) else f"{place}: {self.name}"

    def json(self) -> Any:
        try:
            value = json.loads(self.text)
        except json.JSONDecodeError as error:
            raise self.error(
                f"is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}); "
                "correct it, or save it from Reddit again"
            ) from None
        except (RecursionError, ValueError):
            raise self.error(
                "has JSON nested too deeply or a number too long; save it from Reddit again"
            ) from None
        match value:
            case {"status": _, "body": body}:  # a saved HTTP reply
                return body
        return value

    def error(self, problem: str) -> RulesError:
        name = "".join(letter for letter in self.name[:100] if letter.isprintable())
        return RulesError(f"{name or 'The rules text'} {problem}.", self)
