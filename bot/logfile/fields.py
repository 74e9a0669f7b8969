"""Which column of a log holds what."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from bot.logfile.problems import LogError, quoted

# Each field's usual column names; the first present wins. In Reddit's log, `id` is the entry's
# own, so `target_fullname` comes before it.
_NAMES = {
    "id": ("target_fullname", "id"),
    "text": ("text", "target_body"),
    "action": ("action",),
    "rule": ("rule",),
    "title": ("title", "target_title"),
    "url": ("url",),
    "kind": ("kind",),
    "post": ("post",),
    "parent": ("parent",),
    "time": ("time", "decided_at", "created_utc", "timestamp", "datetime", "created_at", "created"),
    "date": ("date",),
    "moderator": ("moderator", "mod", "mod_name", "moderator_name"),
    "author": ("author", "target_author", "author_name", "username", "user_name"),
    "flair": ("flair", "link_flair_text", "post_flair", "link_flair", "flair_text"),
    "permalink": ("permalink", "target_permalink"),
    "automod_reason": ("automod_reason",),
    "community": ("community", "subreddit", "subreddit_name_prefixed"),
    "details": ("details",),
    "description": ("description",),
}
FIELDS = tuple(_NAMES)
NEEDED = ("id", "text", "action")
_REDDITS_OWN = frozenset({"targetfullname", "targetbody", "modid36"})
_NOT_A_LETTER = re.compile(r"[\W_]+")


class Record(NamedTuple):
    """One row or JSON entry, by field."""

    place: str  # such as "line 7"
    values: dict[str, str]
    from_reddit: bool  # it has the columns of Reddit's own log


def squeezed(name: str) -> str:
    """`Target Body`, `target_body` and `targetBody` alike."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", name)).casefold()


def has_reddits_columns(header: Collection[str]) -> bool:
    return not _REDDITS_OWN.isdisjoint(map(squeezed, header))


class Columns:
    """The usual column names, and those chosen with --column."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        fields = {squeezed(field): field for field in FIELDS}
        for field in chosen:
            if squeezed(field) not in fields:
                raise LogError(
                    f"--column names {quoted(field)}, which is not a field. "
                    f"Use one of: {', '.join(FIELDS)}."
                )
        self._chosen = {fields[squeezed(field)]: name for field, name in chosen.items()}
        taken = {squeezed(name) for name in chosen.values()}
        self._names = {
            field: [name for name in map(squeezed, names) if name not in taken]
            for field, names in _NAMES.items()
        } | {field: [squeezed(name)] for field, name in self._chosen.items()}

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each field that the header has."""
        positions = {squeezed(name): position for position, name in enumerate(header)}
        return {
            field: positions[name]
            for field, names in self._names.items()
            for name in reversed(names)
            if name in positions
        }

    def require(self, header: Sequence[str]) -> None:
        """Refuse a header that lacks a needed or chosen column."""
        found = self.locate(header)
        present = ", ".join(quoted(name) for name in header[:20] if name.strip()) or "none"
        for field, name in self._chosen.items():
            if field not in found:
                raise LogError(
                    f"there is no column {quoted(name)}, which --column gives for {field}. "
                    f"Choose one of: {present}."
                )
        if missing := [field for field in NEEDED if field not in found]:
            raise LogError(
                f"there is no {' or '.join(missing)} column, only {present}. A log needs id, text "
                f"and action; if one has another name, add --column {missing[0]}=NAME."
            )

    def refuse_repeats(self, header: Sequence[str], place: str) -> None:
        names = [squeezed(name) for name in header]
        for position in self.locate(header).values():
            if names.count(names[position]) > 1:
                raise LogError(
                    f"{place} has {quoted(header[position])} twice. Rename or delete one of them."
                )
