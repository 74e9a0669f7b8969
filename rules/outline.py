"""Nest a page's blocks under their headings, and under the lines that serve as headings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from rules import cues
from rules.live import is_figure, is_live
from rules.markdown import Block, Line, is_data_table
from rules.wording import split_number

# Ranks below the six of real headings.
_TITLE, _LEAD, _LABEL, _NUMBERED, _INTRO = range(7, 12)
_BULLET = re.compile(r"[•◦▪●‣*-] ")


def outline(blocks: list[Block]) -> list[Block]:
    """The same content, with each heading holding its section as children."""
    flat = [part for block in blocks for part in _parts(block)]
    page = Block("heading")
    sections = [page]
    after_break = False
    for block, following in pairwise([*flat, Block("break")]):
        if block.kind == "break":
            after_break = True
            continue
        if sections[-1].level == _INTRO and block.kind not in ("item", "table"):
            sections.pop()
        if block.kind == "text":
            in_rule = any(section.level == _NUMBERED for section in sections) and not after_break
            _promote(block, following, in_rule=in_rule)
        if after_break and not _continues(sections, block):
            del sections[1:]
        after_break = False
        if block.kind == "heading":
            block.number = split_number(block.head.text)[0]
            while sections[-1].level >= block.level:
                sections.pop()
        _append(sections[-1].children, block, following)
        if block.kind == "heading":
            sections.append(block)
    _release_afterword(page)
    return page.children


def is_real_heading(block: Block) -> bool:
    return block.kind == "heading" and block.level < _TITLE


def introduces_list(block: Block) -> bool:
    """Whether it is a plain line, made a heading by the list that follows it."""
    return block.level == _INTRO


def is_rules_heading(line: Line) -> bool:
    """Names a set of rules, as opposed to being one, such as "Follow the rules of Reddit"."""
    if not cues.names_rules(line.text) or split_number(line.text)[0]:
        return False
    if line.text.endswith(":"):
        return True
    words = line.text.split()
    is_command = cues.is_command(line.text) and not cues.names_group(words[0])  # "Post rules"
    is_sentence = is_command or (line.has_link and line.text.endswith((".", "!")))
    return len(words) <= 8 and not is_sentence


def _parts(block: Block) -> Iterator[Block]:
    """Split what Markdown takes for one block but a reader takes for several."""
    if block.kind == "table":
        yield from _table_parts(block)
    elif block.kind == "text":
        yield from _paragraph_parts(block.lines)
    elif block.lines or block.children or block.kind == "break":
        yield block


def _paragraph_parts(lines: list[Line]) -> Iterator[Block]:
    title = lines[:1] if lines and is_rules_heading(lines[0]) and lines[1:] else []
    rest = lines[len(title) :]
    has_lead = bool(rest[1:]) and cues.is_lead(rest[0].text)
    commands = sum(cues.is_command(line.text) for line in rest)
    is_list = len(rest) > 1 and 3 * commands >= 2 * len(rest) and not rest[0].is_bold
    if (has_lead or is_list) and not any(split_number(line.text)[0] for line in rest):
        yield from (Block("text", [line]) for line in title + rest[:has_lead])
        yield from (Block("item", [line]) for line in rest[has_lead:])
        return
    paragraphs: list[list[Line]] = [title] if title else []
    for line in rest:
        before = paragraphs[-1][-1] if paragraphs else None
        if not before or [before] == title or line.bold or split_number(line.text)[0]:
            paragraphs.append([])
        paragraphs[-1].append(line)
    yield from (Block("text", paragraph) for paragraph in paragraphs)


def _table_parts(table: Block) -> Iterator[Block]:
    header, *rows = table.rows
    if all(cues.is_lead(cell.text) for cell in header):  # a column of dos, a column of don'ts
        for lead, *cells in zip(*table.rows, strict=True):
            yield Block("text", [lead])
            yield from (Block("item", [cell]) for cell in cells if cell.text)
    elif any(all(_BULLET.match(cell.text) for cell in row) for row in rows):
        # Columns that translate each other: each row is a line of the page.
        for above, row in pairwise(table.rows):
            line = _side_by_side(row)
            if _BULLET.match(row[0].text):
                yield Block("item", [line])
            elif line.bold or above[0].is_bold:
                yield Block("text", [line])
            else:  # only the row right under a bold one explains it
                yield Block("heading", [line], level=_LABEL)
    elif not is_data_table(table):
        if cues.is_command(header[0].text) and not cues.names_group(header[0].text):
            rows.insert(0, header)
        items = [item for item in map(_row_item, rows) if item.lines]
        if is_rules_heading(header[0]) or header[0].text.lower() == "rule":
            yield Block("heading", [Line("Rules")], level=_INTRO)
        yield from items


def _side_by_side(row: list[Line]) -> Line:
    cells = [cell.text[2:] if _BULLET.match(cell.text) else cell.text for cell in row if cell.text]
    text = " / ".join([cell.rstrip(":") for cell in cells[:-1]] + cells[-1:])
    return Line(
        text=text,
        prose=" ".join(cell.prose for cell in row),
        bold=text if all(cell.is_bold for cell in row) else "",
        has_link=any(cell.has_link for cell in row),
    )


def _row_item(row: list[Line]) -> Block:
    cells = [cell for cell in row if cell.text]
    if is_live(" ".join(cell.text for cell in cells)):
        return Block("item")
    number, rest = split_number(cells[0].text) if cells else (None, "")
    cells = [cell for cell in cells[bool(number and not rest) :] if not is_figure(cell.text)]
    if cells[1:] and len(cells[0].text) < 150:
        cells[0] = replace(cells[0], bold=cells[0].text)
    return Block("item", cells, number=number)


def _promote(block: Block, following: Block, *, in_rule: bool) -> None:
    """Make a heading of a paragraph that works as one."""
    line = block.head
    opens_list = following.kind == "item" and following.number in (None, "1")
    is_label = len(line.text) < 150 if line.is_bold else line.text.isupper() and len(line.text) < 40
    is_alone = len(block.lines) == 1 and (
        is_label or (len(line.text.split()) <= 4 and line.text[-1] != ".")
    )
    if split_number(line.text)[0]:
        block.level = _NUMBERED
    elif is_alone and is_rules_heading(line) and not line.is_link:
        block.level = _TITLE
    elif is_label and cues.names_other(line.text) and not (in_rule and not opens_list):
        block.level = _LABEL if not opens_list else _TITLE
    elif is_label and not in_rule and not line.is_link:
        block.level = _LEAD if cues.is_lead(line.text) and not opens_list else _LABEL
    elif opens_list and (block.lines[-1].text.endswith((":", "...")) or is_alone):
        block.level = _INTRO
    if block.level:
        block.kind = "heading"


def _continues(sections: list[Block], block: Block) -> bool:
    """Whether a horizontal line only separates parts of the open section."""
    if is_real_heading(block):
        return True
    if not sections[-1].children and not sections[-1].head.has_link:
        return True  # it underlines the heading
    in_series = block.kind == "heading" and any(s.level == block.level for s in sections)
    return in_series or (block.kind == "item" and block.number not in (None, "1"))


def _append(siblings: list[Block], block: Block, following: Block) -> None:
    """Put the block after its siblings, or in the item that it explains but is not indented to."""
    earlier, last = ([Block("break")] * 2 + siblings[-2:])[-2:]
    if last.kind != "item":
        explains = False
    elif block.kind == "text":
        is_habit = earlier.kind != "item" or any(b.kind == "text" for b in earlier.children)
        is_midway = following.kind == "item" and following.number not in (None, "1")
        explains = is_midway or (is_habit and bool(last.number or last.head.bold))
    else:
        is_peer = block.number or (block.head.bold and last.head.bold)
        explains = block.kind == "item" and bool(last.number) and not is_peer
    (last.children if explains else siblings).append(block)


def _release_afterword(section: Block) -> None:
    """What follows a run of one-paragraph rules is not part of the last one."""
    numbered = [child for child in section.children if child.level == _NUMBERED]
    if len(numbered) > 2 and not any(child.children for child in numbered[:-1]):
        place = next(i for i, child in enumerate(section.children) if child is numbered[-1]) + 1
        section.children[place:place], numbered[-1].children = numbered[-1].children, []
    for child in section.children:
        if child.kind == "heading":
            _release_afterword(child)
