"""Rewrite Reddit's Markdown as CommonMark, so that a standard parser reads it as Reddit does."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rules.cues import TICKS_AND_CROSSES
from rules.sources import Source

MAX_MARKS = 60_000
MAX_LINES = 20_000
MAX_LINE = 50_000
MAX_LIST_DEPTH = 12
_MAX_COLUMNS = 12
_LONG_PARAGRAPH = 5_000

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_DEBRIS = re.compile(r"[\ufeff\0]|\x1b\[[\d;]{0,20}m|</?(?:b|i|u|em|strong|details|summary)>")
_EMPTY_LINK = re.compile(r"\[\]\(([^()\n]{0,300})\)")  # a hook for a stylesheet or a bot
_SPACED_TARGET = re.compile(r"""\]\n?\(\s?((?:[#/]|http)[^()"'\n]{0,500})\)""")
_QUOTE = re.compile(r"(?: {0,3}>(?!!) ?)+")
_HEADING = re.compile(r" {0,3}(#{1,6})#*(.*)")
_ITEM = re.compile(
    rf"""( *)(?:([*+-]|\d{{1,3}}[.)]) +|[•◦▪●‣・] *|(?=[{"".join(TICKS_AND_CROSSES)}]))(?=\S)"""
)
_RULER = re.compile(r" {0,3}(?:[-*_] *){3,}")
_DIVIDER_CELL = re.compile(r" *:?-+:? *|:+")
_EDGE = re.compile(r"\b(?:start|begin|end|stop)\b|[\W_]")


def to_commonmark(text: str, source: Source) -> str:
    # Reddit's JSON escapes these three unless asked not to.
    text = text.replace("&amp;", "&").replace("&gt;", ">").replace("&lt;", "<")
    text = re.sub(r"<br ?/?>", " ", _DEBRIS.sub("", _COMMENT.sub("", text)))
    text = "\n".join(text.expandtabs(4).replace("\xa0", " ").splitlines())
    text = re.sub("(?<=\\d)\ufe0f?\u20e3", ".", text)  # a digit on a keycap
    text = _EMPTY_LINK.sub("", _without_bot_regions(text))
    text = _SPACED_TARGET.sub(lambda link: f"]({link[1].strip().replace(' ', '%20')})", text)
    lines = text.split("\n")
    _check_size(lines, source)
    lines = _numbers_joined(list(_unquoted(lines)))
    return "\n".join(_short_paragraphs(_lists(_tables(_headings(lines)), source)))


def _check_size(lines: list[str], source: Source) -> None:
    if len(lines) > MAX_LINES:
        raise source.error(f"has over {MAX_LINES:,} lines; keep only the rules in it")
    if any(len(line) > MAX_LINE for line in lines):
        raise source.error(f"has a line of over {MAX_LINE:,} characters; break it up")
    if sum(line.count(mark) for line in lines for mark in "[\\*~`|") > MAX_MARKS:
        raise source.error(f"has over {MAX_MARKS:,} Markdown marks; keep only the rules in it")


def _without_bot_regions(text: str) -> str:
    """Bots rewrite whatever lies between markers such as `[](/scores)` and `[](/scores-end)`."""
    opened: dict[str, int] = {}
    kept, position = [], 0
    for marker in _EMPTY_LINK.finditer(text):
        target = marker[1].lower().replace("_", " ")
        name = _EDGE.sub("", target)
        if not re.search(r"\b(?:end|stop)\b", target):
            opened[name] = marker.start()
        elif opened.get(name, -1) >= position and "rule" not in name:
            kept.append(text[position : opened.pop(name)])
            position = marker.end()
    return "".join([*kept, text[position:]])


def _unquoted(lines: Iterable[str]) -> Iterator[str]:
    """Sidebars use quotes to draw boxes."""
    was_quoted = False
    for line in lines:
        quote = _QUOTE.match(line)
        if quote and not was_quoted:
            yield ""
        was_quoted = bool(quote)
        yield line[quote.end() :] if quote else line


def _numbers_joined(lines: list[str]) -> list[str]:
    """Rules copied from Reddit's site have 1, 2, 3… on lines of their own, above their titles."""
    filled = [place for place, line in enumerate(lines) if line.strip()]
    pairs: list[tuple[int, int]] = []
    for above, below in pairwise(filled):
        if lines[above].strip() == str(len(pairs) + 1) and not lines[below].strip().isdigit():
            pairs.append((above, below))
    for number, (above, below) in enumerate(pairs if len(pairs) > 1 else [], 1):
        heading = _HEADING.match(lines[below])
        title = f"{number}. {(heading[2] if heading else lines[below]).strip(' *')}"
        lines[above], lines[below] = "", f"{heading[1]} {title}" if heading else f"**{title}**"
    return lines


def _headings(lines: Iterable[str]) -> Iterator[str]:
    """Reddit needs no space after the hashes."""
    for line in lines:
        if re.match(r"#\d{1,2}\b", line):
            yield f"\\{line}"  # "#1 Be civil" is a number
        elif heading := _HEADING.match(line):
            yield f"{heading[1]} {heading[2].rstrip('# ')}"
        else:
            yield line


def _tables(lines: Iterable[str]) -> list[str]:
    """Reddit lets a header be narrower than its table, and ends a table at a line with no bar."""
    result: list[str] = []
    in_table = False
    for line in lines:
        cells = line.strip().strip("|").split("|")
        is_divider = "|" in line and all(map(_DIVIDER_CELL.fullmatch, cells))
        if is_divider and not in_table and result and result[-1].strip():
            width = min(len(cells), _MAX_COLUMNS)
            header = result.pop().strip().removeprefix("|").split("|") + [""] * width
            result += ["", f"|{'|'.join(header[:width])}|", "|" + "---|" * width]
            in_table = True
        elif in_table and "|" in line:
            result.append("|" + line.strip().removeprefix("|"))
        else:
            result += ["", line] if in_table else [line]
            in_table = False
    return result


def _lists(lines: Iterable[str], source: Source) -> Iterator[str]:
    """On Reddit one space is enough to nest an item, or to continue it after a blank line."""
    indents: list[int] = []
    after_blank = True
    for line in lines:
        indent = len(line) - len(line.lstrip(" "))
        item = None if _RULER.fullmatch(line) else _ITEM.match(line)
        if item or (line.strip() and (after_blank or line.startswith("#"))):
            indents = [outer for outer in indents if outer < indent]
        margin = " " * 5 * len(indents)
        if item:
            if not indents and not after_blank:
                yield ""
            indents.append(indent)
            if len(indents) > MAX_LIST_DEPTH:
                raise source.error(f"nests lists over {MAX_LIST_DEPTH} deep; flatten them")
            yield f"{margin}{item[2] or '*'} {line[item.end() :]}"
        else:
            yield margin + line.lstrip(" ") if indent else line
        after_blank = not line.strip()


def _short_paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """The parser's time grows faster than a paragraph's length."""
    length = 0
    for line in lines:
        length = length + len(line) if line.strip() and not line.startswith("|") else 0
        if length > _LONG_PARAGRAPH:
            yield ""
            length = len(line)
        yield line
