"""Read Reddit's rules list."""

import html
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rules.markdown import plain_text
from rules.rulebook import Rule
from rules.sources import MAX_RULES, Source
from rules.wording import split_number

_COVERS: dict[str, Literal["all", "post", "comment"]] = {
    "all": "all",
    "link": "post",
    "post": "post",
    "comment": "comment",
}


class _Entry(BaseModel):
    """One rule, under the names of Reddit's API, its widgets or `rules show --json`."""

    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    short_name: str = Field(
        min_length=1, validation_alias=AliasChoices("short_name", "shortName", "title", "name")
    )
    description: str = Field("", validation_alias=AliasChoices("description", "text"))
    violation_reason: str = Field(
        "", validation_alias=AliasChoices("violation_reason", "violationReason")
    )
    kind: Annotated[
        Literal["all", "link", "post", "comment"], BeforeValidator(lambda v: str(v).strip().lower())
    ] = Field("all", validation_alias=AliasChoices("kind", "covers"))
    created_utc: Any = None


def read_list(source: Source) -> list[Rule]:
    """In the file's order, without ids."""
    match source.json():
        case {"rules": list(values)} | {"data": {"rules": list(values)}} | list(values):
            pass
        case _:
            raise source.error("holds no list of rules; give the JSON of /r/NAME/about/rules.json")
    if len(values) > MAX_RULES:
        raise source.error(f"has over {MAX_RULES} rules; keep only this community's")
    entries = [_entry(source, place, value) for place, value in enumerate(values, 1)]
    numbers_itself = 2 * sum(bool(split_number(e.short_name)[0]) for e in entries) > len(entries)
    return [
        _rule(source, entry, "" if numbers_itself else f"Rule {place}")
        for place, entry in enumerate(entries, 1)
    ]


def _entry(source: Source, place: int, value: object) -> _Entry:
    if isinstance(value, str):
        value = {"short_name": value}
    if isinstance(value, dict):
        value = {name: field for name, field in value.items() if field not in (None, "")}
    try:
        return _Entry.model_validate(value)
    except ValidationError as error:
        field = next(iter(error.errors()[0]["loc"]), "short_name")
        expected = '"all", "link" or "comment"' if field in ("kind", "covers") else "some text"
        raise source.error(f'needs {expected} as the "{field}" of rule {place}') from None


def _rule(source: Source, entry: _Entry, number: str) -> Rule:
    title, reason = (
        " ".join(html.unescape(name).split()) for name in (entry.short_name, entry.violation_reason)
    )
    created = entry.created_utc
    return Rule(
        id="",
        title=title,
        sidebar=plain_text(entry.description, source),
        covers=_COVERS[entry.kind],
        source=source.label,
        aliases=tuple(name for name in (reason, number) if name and name != title),
        created=created if isinstance(created, int | float) and 0 < created < 1e12 else None,
    )
