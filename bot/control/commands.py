"""Telling a command from conversation. A command is the whole of a message's first paragraph."""

import html
import re
import unicodedata
from dataclasses import dataclass
from datetime import timedelta

_LONGEST = 2000
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}
_SPAN = re.compile(
    r"(?:(?:the )?(?:last|past) )?(\d{1,4}) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?)"
)
_LINK = re.compile(r"\[[^\[\]]*\]\(([^()\s]+)\)")
_DECORATION = re.compile("[\\\\`*\"'“”‘’«»\u200b-\u200f\u2060\ufe0f\ufeff]")
_COMMAND = re.compile(
    r"[!/_]?(?:modgate[,:]? )?(?:please,? )?"
    r"(?P<verb>pause|resume|status|help|explain|undo|confirm|publish)"
    r"(?::? ?(?=#)|:? |$)(?P<rest>.*)"
)
_COURTESY = re.compile(r"(?:,? (?:please|pls|now|thanks|the bot)){1,3}$")
# Without its #, only a digit tells a code from a word such as "that".
_REFERENCE = re.compile(r"#[a-z0-9]{4,7}|(?=[a-z]*\d)\w{4,16}|\S*(?:reddit\.com|redd\.it)/\S+")
_QUESTIONS = ("status", "help", "explain")


@dataclass(frozen=True, slots=True)
class Command:
    verb: str
    references: tuple[str, ...] = ()
    span: timedelta | None = None


def span_of(text: str) -> timedelta | None:
    """A length of time such as 2h, 30 minutes or 1d."""
    found = _SPAN.fullmatch(text.strip().lower())
    return timedelta(**{_UNITS[found[2][0]]: int(found[1])}) if found else None


def parse(body: str) -> Command | None:
    """None for anything that is not plainly a command."""
    paragraph = _first_paragraph(html.unescape(body))
    if not paragraph or sum(map(len, paragraph)) > _LONGEST:
        return None
    # Stopping is safe, so it is obeyed even with a remark on the next line.
    first = _command(paragraph[0])
    return first if first == Command("pause") else _command(" ".join(paragraph))


def _first_paragraph(body: str) -> list[str]:
    """Quotations are passed over. As in Markdown, one lasts until the next empty line."""
    lines: list[str] = []
    is_quoted = False
    for line in body.splitlines():
        if not line.strip(" \t\xa0\u200b"):
            if lines:
                break
            is_quoted = False
        elif line.lstrip().startswith((">", "\\>")):
            if lines:
                break
            is_quoted = True
        elif line.startswith(("```", "~~~", "    ", "\t")):
            break
        elif not is_quoted:
            lines.append(line)
    return lines


def _command(text: str) -> Command | None:
    text = _LINK.sub(r" \1 ", unicodedata.normalize("NFKC", text).lower())
    text = " ".join(_DECORATION.sub("", text).split())
    bare = text.rstrip(" .!?。_")
    found = _COMMAND.fullmatch(_COURTESY.sub("", bare))
    if not found or ("?" in text[len(bare) :] and found["verb"] not in _QUESTIONS):
        return None
    verb, rest = found["verb"], found["rest"]
    if verb not in ("explain", "undo"):
        return None if rest else Command(verb)
    if verb == "undo" and (span := span_of(rest)) is not None:
        return Command(verb, span=span)
    words = [
        word for word in re.split(r"[ ,]+", rest.replace("# ", "#")) if word not in ("", "and")
    ]
    if all(_REFERENCE.fullmatch(word) for word in words):
        return Command(verb, tuple(dict.fromkeys(words)))
    # Whoever writes "undo that" must not be left thinking that it was done.
    return Command(verb) if verb == "undo" and len(words) == 1 else None
