"""Find the rules on a sidebar, widget or wiki page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from rules import cues, signs
from rules.markdown import Block, Line, read_blocks
from rules.outline import introduces_list, is_rules_heading, outline
from rules.rulebook import Rule
from rules.sources import Source
from rules.statements import Statement, to_rules

_MAY_I = re.compile(r"(can|may|am|is|are) ", re.IGNORECASE)


@dataclass(frozen=True)
class _Context:
    """What the headings above say of a block."""

    in_rules: bool = False
    is_wiki: bool = False
    leads: tuple[str, ...] = ()
    kinds: frozenset[str] = frozenset()

    def state(self, block: Block) -> Statement:
        return Statement(block, self.leads, self.kinds)

    def under(self, heading: str) -> "_Context":
        return replace(self, kinds=frozenset(cues.kinds_named(heading)) or self.kinds)


def read_page(source: Source) -> list[Rule]:
    """In the page's order, without ids."""
    blocks = outline(read_blocks(source.text, source))
    page = _Context(is_wiki=source.kind == "wiki")
    found = list(_in_blocks(blocks, page))
    is_named_for_rules = cues.names_rules(source.name) or "draft" in source.name.lower()
    if is_named_for_rules and (source.kind != "sidebar" or not signs.has_rules_heading(blocks)):
        found = list(_in_blocks(blocks, replace(page, in_rules=True)))
    elif not found and source.kind == "sidebar":
        is_bare_list = all(block.number and not block.head.has_link for block in blocks)
        found = list(map(Statement, blocks) if is_bare_list else _numbered_sentences(blocks))
    return to_rules(found, source)


def _numbered_sentences(blocks: list[Block]) -> Iterator[Statement]:
    """In a language we have no words for, a numbered run of sentences is the best sign left."""
    run = [b for b in blocks if b.number and len(b.head.prose) > 10 and not b.head.has_link]
    if len(run) >= 3 and any(block.text.endswith((".", "!", "。")) for block in run):
        yield from map(Statement, run)
    for block in blocks:
        if block.kind == "heading" and not block.number and not cues.names_other(block.text):
            yield from _numbered_sentences(block.children)


def _in_blocks(blocks: list[Block], context: _Context) -> Iterator[Statement]:
    is_structured = any(block.kind != "text" for block in blocks)
    has_items = any(block.kind == "item" for block in blocks)
    # A lead that its own list has finished says nothing of what comes after.
    beyond = replace(context, leads=()) if has_items else context
    for kind, group in groupby(blocks, key=lambda block: block.kind):
        run = list(group)
        if kind == "item":
            yield from _in_list(run, context)
        elif kind == "heading":
            yield from _in_sections(run, beyond)
        elif kind == "text":
            yield from _in_prose(run, beyond, is_aside=is_structured)


def _in_prose(run: list[Block], context: _Context, *, is_aside: bool) -> Iterator[Statement]:
    brief = [block for block in run if len(block.text) < 120 and not block.head.has_link]
    if signs.reads_as_rules(run, [block for block in brief if cues.is_command(block.text)]):
        context = replace(context, in_rules=True)
    for block in run:
        text = block.text
        if all(line.is_pointer or line.is_link for line in block.lines):
            continue
        if text.endswith(":") and not re.search(r"[.!] ", text):
            continue  # it only introduces what follows
        if not context.in_rules:
            is_rule = signs.stands_alone(text)
        elif is_aside:
            is_rule = cues.is_binding(text) or cues.is_exception(text) or cues.is_command(text)
        else:
            is_rule = bool(context.leads or block.head.bold) or cues.is_normative(text)
        if is_rule and not cues.is_about_enforcement(text):
            # Only a fragment finishes the lead: "Memes", but not "Art is welcome."
            is_whole = cues.is_binding(text) or cues.is_exception(text)
            yield (replace(context, leads=()) if is_whole else context).state(block)


def _in_list(items: list[Block], context: _Context) -> Iterator[Statement]:
    entries = [item for item in items if item.lines and not signs.is_signpost(item)]
    stating = [item for item in entries if cues.is_normative(signs.own_words(item))]
    is_rules = context.in_rules or signs.reads_as_rules(entries, stating)
    commands = sum(cues.is_command(item.text) for item in entries)
    is_directory = (
        3 * max(len(stating), commands - 1)
        < len(entries)
        < 2 * sum(map(signs.is_link_entry, entries))
    )
    for item in items:
        has_sublist = any(child.kind == "item" for child in item.children)
        if not item.lines or (has_sublist and signs.opens_group(item)):
            yield from _in_section(item, replace(context, in_rules=is_rules))
        elif is_directory and not cues.is_normative(item.head.prose):
            continue
        elif is_rules and _is_rule_entry(item, context):
            yield context.state(item)


def _is_rule_entry(item: Block, context: _Context) -> bool:
    if signs.is_signpost(item) or not signs.is_link_entry(item):
        return not signs.is_signpost(item)
    is_expected = bool(item.number or context.leads) and context.in_rules
    return is_expected or cues.is_normative(item.text)


def _in_sections(run: list[Block], context: _Context) -> Iterator[Statement]:
    numbered = [section for section in run if section.number]
    stating = [section for section in numbered if cues.is_normative(signs.own_words(section))]
    is_series = signs.reads_as_rules(numbered, stating) or any(
        section.text.lower().startswith("rule") for section in numbered
    )
    commands = [
        s for s in run if cues.is_command(s.text) and not s.head.has_link and signs.has_body(s)
    ]
    if not signs.reads_as_rules(run, commands):
        commands = []
    announced = False  # by a "Rules" heading with nothing under it, of the same rank
    for section in run:
        announced = announced and not cues.names_other(section.text)
        inner = context
        in_series = (section.number and is_series) or (commands and cues.is_command(section.text))
        if in_series or (announced and not section.head.has_link):
            inner = replace(inner, in_rules=True)
        found = list(_in_section(section, inner))
        if is_rules_heading(section.head):
            announced = not found and not section.head.has_link
        yield from found


def _in_section(section: Block, context: _Context) -> Iterator[Statement]:
    heading, body = section.text, section.children
    last = section.lines[-1] if section.lines else Line()
    if section.number and context.in_rules:
        yield from _in_numbered(section, context)
    elif body and signs.is_lead(section) and _lead_applies(section, context):
        inner = replace(context.under(last.text), in_rules=True, leads=(*context.leads, last.text))
        if any(re.search(r",? or$", child.text) for child in body):  # alternatives: one rule
            yield context.state(section)
        else:
            yield from _in_blocks(body, inner)
    elif is_rules_heading(section.head) or (introduces_list(section) and is_rules_heading(last)):
        yield from _in_rules_section(section, replace(context.under(heading), in_rules=True))
    elif cues.names_other(heading) and not _is_topic(section, context):
        yield from _in_blocks(body, _Context(is_wiki=context.is_wiki))
    elif _is_one_rule(section, context):
        yield context.state(section)
    else:
        yield from _in_group(section, context)


def _in_numbered(section: Block, context: _Context) -> Iterator[Statement]:
    parts = [child for child in section.children if child.kind == "heading" and child.number]
    if parts and (cues.names_rules(section.text) or cues.names_group(section.text)):
        yield from _in_blocks(section.children, context.under(section.text))
    elif not signs.is_signpost(section):
        yield context.state(section)


def _lead_applies(section: Block, context: _Context) -> bool:
    """A travel guide has its "Do not:" too."""
    text = f"{section.text} {' '.join(signs.own_words(child) for child in section.children[:20])}"
    links = sum(signs.is_link_entry(child) for child in section.children)
    is_plain = not context.is_wiki and cues.is_lead(section.text.rstrip(":."))
    is_about_rules = is_plain or cues.is_about_posting(text)
    return context.in_rules or (is_about_rules and 2 * links < len(section.children))


def _in_rules_section(section: Block, context: _Context) -> Iterator[Statement]:
    body = [Block("text", section.lines[1:])] * (len(section.lines) > 1) + section.children
    found = list(_in_blocks(body, context))
    is_prose = all(block.kind == "text" and not block.head.bold for block in body)
    if found and is_prose and re.search(r"(?i)\w (policy|rule)\W*$", section.text):
        yield context.state(section)  # "Spoiler policy" and its paragraphs
    else:
        yield from found


def _is_topic(section: Block, context: _Context) -> bool:
    """Among rules, "Links" or "Discord" may head a rule about them."""
    parts = [Block("text", section.lines[1:]), *section.children]
    if not context.in_rules or cues.names_preface(section.text):
        return False
    return any(
        cues.is_binding(part.text)
        or (cues.is_command(part.text) and not part.head.has_link)
        or (context.is_wiki and part.kind == "text" and len(part.head.prose) > 25)
        for part in parts
    )


def _is_one_rule(section: Block, context: _Context) -> bool:
    """Whether the heading is a rule's title, and all that is below it the rule's text."""
    heading, words = section.head.text, signs.own_words(section)
    body = words[len(heading) :].strip()
    if not section.lines or signs.is_signpost(section) or cues.names_group(heading):
        return False
    states = cues.is_command(heading) or cues.is_binding(heading)
    if not states and signs.holds_rules(section):
        return False
    if 2 * sum(map(signs.is_link_entry, section.children)) > len(section.children) and not states:
        return False
    if not context.in_rules:
        is_named = states and signs.has_body(section) and cues.is_about_posting(heading)
        is_answered = (heading.endswith("?") and signs.stands_alone(body)) or bool(
            _MAY_I.match(heading) and cues.is_about_posting(heading) and cues.is_normative(body)
        )
        return not introduces_list(section) and (
            is_named or is_answered or signs.stands_alone(section.text)
        )
    if states or context.leads:
        return not introduces_list(section) or not context.leads
    items = [child for child in section.children if child.kind == "item"]
    is_list_of_rules = len(items) > 2 and 2 * sum(
        bool(item.number or item.head.bold) or cues.is_command(item.text) for item in items
    ) > len(items)
    is_listing = introduces_list(section) or is_list_of_rules
    # A wiki's rules page holds little else, while a sidebar's headings are nested carelessly.
    is_trusted = context.is_wiki and bool(body)
    return not is_listing and (
        is_trusted or cues.is_normative(words) or cues.is_about_posting(body)
    )


def _in_group(section: Block, context: _Context) -> Iterator[Statement]:
    if cues.names_group(section.text):
        context = context.under(section.text)
        context = replace(context, in_rules=context.in_rules or signs.is_guidance(section))
    elif not any(child.kind == "heading" or child.head.bold for child in section.children):
        # An unknown heading over a plain list: only its entries can show that they are rules.
        is_intro = introduces_list(section)
        context = replace(context, in_rules=context.in_rules and is_intro)
    body = [Block("text", section.lines[1:])] * (len(section.lines) > 1) + section.children
    yield from _in_blocks(body, context)
