"""Read Markdown into plain blocks, without link addresses, navigation or live figures."""

import re
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rules import cues
from rules.dialect import to_commonmark
from rules.live import is_figure, is_live, without_live_asides
from rules.sources import Source

# Indented text is far more often a pasted rule than code.
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": 30})
    .enable(["table", "strikethrough"])
    .disable("code")
)
_ADDRESS = re.compile(r"https?://\S+|(?<![\w/])/?[ru]/[\w-]+/?")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff]")


@dataclass(frozen=True)
class Line:
    text: str = ""
    prose: str = ""  # the part outside links
    bold: str = ""  # the bold words that it opens with
    has_link: bool = False

    @property
    def is_bold(self) -> bool:
        return bool(self.bold) and not re.search(r"\w", self.text[len(self.bold) :])

    @property
    def is_link(self) -> bool:
        return self.has_link and not re.search(r"[^\W\d_]", self.prose)

    @property
    def is_pointer(self) -> bool:
        """Says only where to look, or whom to ask."""
        return cues.points_elsewhere(self.text, linked=self.has_link)


@dataclass
class Block:
    kind: Literal["heading", "text", "item", "table", "break"]
    lines: list[Line] = field(default_factory=list)
    level: int = 0  # of a heading
    number: str | None = None  # of an item or heading in a numbered series
    rows: list[list[Line]] = field(default_factory=list)  # of a table, header first
    children: list["Block"] = field(default_factory=list)

    @property
    def head(self) -> Line:
        return self.lines[0] if self.lines else Line()

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


def read_blocks(markdown: str, source: Source) -> list[Block]:
    """A page's blocks in order. Only list items have children."""
    page = Block("item")
    open_items = [page]
    numbers: list[int] = []  # the next number of each open list; 0 for bullets
    for token in _PARSER.parse(to_commonmark(markdown, source)):
        blocks = open_items[-1].children
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                numbers.append(int(token.attrs.get("start", token.tag == "ol")))
            case "bullet_list_close" | "ordered_list_close":
                numbers.pop()
            case "list_item_open":
                blocks.append(Block("item", number=str(numbers[-1]) if numbers[-1] else None))
                open_items.append(blocks[-1])
                numbers[-1] += bool(numbers[-1])
            case "list_item_close":
                item = open_items.pop()
                if item.children and item.children[0].kind in ("text", "heading"):
                    item.lines = item.children.pop(0).lines
            case _:
                _read_leaf(token, blocks)
    return page.children


def _read_leaf(token: Token, blocks: list[Block]) -> None:
    match token.type:
        case "heading_open":
            blocks.append(Block("heading", level=int(token.tag[1])))
        case "paragraph_open":
            blocks.append(Block("text"))
        case "table_open":
            blocks.append(Block("table"))
        case "tr_open":
            blocks[-1].rows.append([])
        case "hr":
            blocks.append(Block("break"))
        case "fence":
            lines = (_tidy(line) for line in token.content.splitlines())
            blocks.append(Block("text", [Line(t, t) for t in lines if t and not is_live(t)]))
        case "inline" if blocks[-1].kind == "table":
            blocks[-1].rows[-1].append(next(iter(_lines(token)), Line()))
        case "inline" if blocks[-1].kind == "heading" and _is_dated_title(token.content):
            blocks[-1].lines = [Line("Rules", "Rules")]
        case "inline":
            blocks[-1].lines = [line for line in _lines(token) if not is_live(line.text)]


def _is_dated_title(heading: str) -> bool:
    return cues.names_rules(heading) and is_live(heading)


@dataclass
class _Span:
    text: str
    bold: bool
    link: int  # which link of the paragraph it is in; 0 for none
    struck: bool = False


def _lines(inline: Token) -> list[Line]:
    lines: list[list[_Span]] = [[]]
    depth = {"strong": 0, "a": 0, "s": 0}
    links = 0
    wrapped = False
    for token in inline.children or []:
        if token.tag in depth:
            depth[token.tag] += token.nesting
            links += token.type == "link_open"
        elif token.type in ("softbreak", "hardbreak"):
            lines.append([])
            wrapped = token.type == "softbreak"
        elif token.type != "image" and token.content:
            if wrapped and _continues(lines[-2], token.content):
                lines.pop()
                lines[-1].append(_Span(" ", bold=True, link=0))
            wrapped = False
            lines[-1].append(
                _Span(token.content, depth["strong"] > 0, links * depth["a"], depth["s"] > 0)
            )
    return [line for line in map(_line, lines) if re.search(r"\w", line.text)]


def _continues(before: list[_Span], text: str) -> bool:
    """Whether a line break only wraps a sentence."""
    last = before[-1].text if before else ""
    ends_midway = last.endswith(",") or (len(last) > 60 and last[-1].islower())
    return bool(before) and not is_live(text) and (text[0].islower() or ends_midway)


def _without_struck(spans: list[_Span]) -> list[_Span]:
    """Struck-out words are repealed, unless the rest of the line is a remark about them."""
    kept = [span for span in spans if not span.struck]
    if kept and spans[0].struck and re.match(r" *[-–—] ", kept[0].text):
        struck = "".join(span.text for span in spans if span.struck)
        return [_Span(f"[struck out: {struck}]", bold=False, link=0), *kept]
    return kept


def _line(spans: list[_Span]) -> Line:
    spans = _without_struck(spans)
    has_link = any(span.link for span in spans)
    while spans and (spans[-1].link or not re.search(r"\w", spans[-1].text)):
        end = len(spans)
        while end and not spans[end - 1].link and not re.search(r"\w", spans[end - 1].text):
            end -= 1
        start = end
        while start and spans[start - 1].link and spans[start - 1].link == spans[end - 1].link:
            start -= 1
        label = _tidy("".join(span.text for span in spans[start:end]))
        before = "".join(span.text for span in spans[max(0, start - 3) : start]).rstrip(" ([-–|")
        is_in_sentence = before[-1:].isalnum() and label[:1].islower() and label[-1].isalnum()
        if is_in_sentence or not cues.is_navigation(label):
            break
        del spans[start:]  # "More info »" at the end of a rule
        if spans:
            spans[-1].text = spans[-1].text.rstrip(" ([-–|")
    text = without_live_asides(_tidy("".join(span.text for span in spans)))
    prose = "".join(" " if span.link else span.text for span in spans)
    plain = next((i for i, s in enumerate(spans) if not s.bold and s.text.strip()), len(spans))
    return Line(
        text=text,
        prose=_tidy(_ADDRESS.sub(" ", prose)),
        bold=without_live_asides(_tidy("".join(span.text for span in spans[:plain]))),
        has_link=has_link or bool(_ADDRESS.search(text)),
    )


def _tidy(text: str) -> str:
    visible = _INVISIBLE.sub("", text).encode("utf-8", "replace").decode()
    return " ".join(visible.split())


def is_data_table(table: Block) -> bool:
    """Scores, a schedule or a grid of links, as opposed to sentences."""
    rows = [row for row in table.rows[1:] if any(cell.text for cell in row)]
    header = " ".join(cell.text for cell in table.rows[0])
    stating = sum(any(cues.is_normative(cell.text) for cell in row) for row in rows)
    if cues.names_rules(header) or (2 * stating >= len(rows) and not cues.names_data(header)):
        return False
    if any(cues.is_binding(cell.text) and len(cell.text) > 20 for row in rows for cell in row):
        return False
    figures = sum(
        any(is_figure(cell.text) for cell in row[1:]) or is_live(row[0].text) for row in rows
    )
    links = sum(all(cell.is_link or not cell.text for cell in row) for row in rows)
    return cues.names_data(header) or 2 * max(figures, links) >= len(rows)


def render(blocks: list[Block], depth: int = 0) -> list[str]:
    """Blocks as lines of plain text."""
    lines: list[str] = []
    for block in blocks:
        if block.kind == "table" and not is_data_table(block):
            rows = (" | ".join(cell.text for cell in row if cell.text) for row in block.rows)
            lines += [row for row in rows if row and not is_live(row)]
        own = [line.text for line in block.lines]
        if own and block.kind == "item":
            own[0] = f"{'  ' * depth}- {own[0]}"
        lines += own + render(block.children, depth + (block.kind == "item"))
    return lines


def plain_text(markdown: str, source: Source) -> str:
    return "\n".join(render(read_blocks(markdown, source)))
