"""Word a block of a page as a rule: its title, its text and what it covers."""

import re
import textwrap
from dataclasses import dataclass, replace

from rules import cues
from rules.markdown import Block, Line, render
from rules.rulebook import Rule
from rules.sources import MAX_RULES, Source
from rules.wording import key, split_number

_TITLE_LENGTH = 150
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\b\w)[.!?](?= [^a-z])|。")
_SEPARATORS = " .:-–—|"


@dataclass(frozen=True)
class Statement:
    """A block that states one rule, and what the headings above add to it."""

    block: Block
    leads: tuple[str, ...] = ()  # such as "Do not:", outermost first
    kinds: frozenset[str] = frozenset()  # "post" or "comment", where a heading names them


def to_rules(statements: list[Statement], source: Source) -> list[Rule]:
    # "Posting rules" often means all of them, unless the page has comment rules too.
    tells_apart = any(statement.kinds == {"comment"} for statement in statements)
    rules: list[Rule] = []
    latest: dict[tuple[str, str], int] = {}
    for statement in statements:
        title, text = _wording(statement)
        kinds = statement.kinds | cues.kinds_named(text) if statement.kinds else set()
        number = statement.block.number
        rule = Rule.model_validate(
            {
                "id": "",
                "title": title,
                "wiki" if source.kind == "wiki" else "sidebar": text,
                "covers": next(iter(kinds)) if len(kinds) == 1 and tells_apart else "all",
                "source": source.label,
                "aliases": (f"Rule {number}",) if number and number[0].isdigit() else (),
            }
        )
        place = latest.get((key(title), rule.covers))
        if place is not None and key(rules[place].text) in (key(title), key(text)):
            rules[place] = rule  # a table of contents or summary named it first
        elif title and (place is None or key(text) != key(title)):
            latest[key(title), rule.covers] = len(rules)
            rules.append(rule)
        if len(rules) > MAX_RULES:
            break
    return rules


def _wording(statement: Statement) -> tuple[str, str]:
    block = statement.block
    first = split_number(block.head.text)[1]
    rest = [line.text for line in block.lines[1:] if not _is_signpost(line)]
    rest += render(_without_signposts(block.children))
    if not first and rest:  # a heading that is only "Rule 1"
        first = rest.pop(0).removeprefix("- ")
    title = _title(first, split_number(block.head.bold)[1])
    leads = [lead.rstrip(" :.") for lead in statement.leads]
    if leads and not re.match(r"(?i)(please )?(do not|don['’]t|never|no se) ", first):
        title = f"{_shorten(_short_lead(leads), _TITLE_LENGTH)}: {title}"
        first = ": ".join([*leads, first])
    return title, "\n".join([first, *rest])


def _short_lead(leads: list[str]) -> str:
    """The nearest lead, unless it is long and a heading above it says the same in brief."""
    nearest = re.split(r"(?<=[.!?]) ", leads[-1])[-1]
    return leads[0] if len(nearest) > 60 and len(leads[0]) < len(nearest) else nearest


def _title(line: str, bold: str) -> str:
    """The bold words when they stand apart from the rest, and otherwise the first sentence."""
    after = line[len(bold) :].lstrip()
    stands_apart = not after[:1].islower() and after[:1] not in (",", "(")
    if bold and line.startswith(bold) and (stands_apart or bold.endswith((".", ":", "!"))):
        line = bold
    elif end := _SENTENCE_END.search(line):
        line = line[: end.end()]
    return _shorten(line.rstrip(_SEPARATORS), _TITLE_LENGTH)


def _shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return textwrap.wrap(text[: length + 1], length - 1)[0].rstrip(",;") + "…"


def _without_signposts(blocks: list[Block]) -> list[Block]:
    """Lines that only link elsewhere, and change whenever a link does."""
    return [
        replace(
            block,
            lines=[line for line in block.lines if not _is_signpost(line)],
            children=_without_signposts(block.children),
        )
        for block in blocks
        if not (block.kind == "heading" and _is_aside(block))
    ]


def _is_signpost(line: Line) -> bool:
    return line.is_pointer and len(line.prose) < 60 and not cues.is_exception(line.text)


def _is_aside(section: Block) -> bool:
    """Standings or links under a heading that happens to rank below the rule's."""
    body = render(section.children)
    return cues.names_other(section.text) and not any(map(cues.is_normative, body))
