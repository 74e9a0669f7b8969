"""Signs, in a block's shape and words, of whether it states a rule."""

import re

from rules import cues
from rules.markdown import Block
from rules.outline import introduces_list, is_real_heading, is_rules_heading

_BLUNT = re.compile(r"(please )?(no|be|do not|don['’]t) (?!hesitate|sure)", re.IGNORECASE)
_DETAIL = re.compile(r"\?$|\b(example|exception|detail|why|note|clarif)", re.IGNORECASE)


def has_rules_heading(blocks: list[Block]) -> bool:
    return any(
        is_rules_heading(block.head) or has_rules_heading(block.children)
        for block in blocks
        if block.kind == "heading"
    )


def stands_alone(text: str) -> bool:
    """Plainly a rule of the community, with no heading to say so."""
    return any(
        cues.is_about_posting(sentence)
        and (cues.is_binding(sentence) or cues.is_exception(sentence) or _BLUNT.match(sentence))
        for sentence in re.split(r"(?<=[.!?])\s", text)
    )


def opens_group(item: Block) -> bool:
    if item.number or len(item.lines) > 1:
        return False
    is_short_lead = cues.is_lead(item.text) and cues.is_lead(item.text.rstrip(":."))
    return is_short_lead or is_rules_heading(item.head) or cues.names_group(item.text)


def reads_as_rules(entries: list[Block], stating: list[Block]) -> bool:
    on_topic = sum(cues.is_about_posting(own_words(item)) for item in entries)
    if len(stating) < 2:
        return len(entries) == 1 and stands_alone(own_words(entries[0]))
    return 2 * len(stating) >= len(entries) and 4 * on_topic >= len(entries)


def own_words(block: Block) -> str:
    """Its first line, then whatever else is no link: a link's label proves little."""
    lines = [*block.lines[1:], *(line for child in block.children for line in child.lines)]
    first = "" if block.head.is_link and not lines else block.head.text
    return " ".join([first, *(line.prose for line in lines)])


def has_body(section: Block) -> bool:
    return len(section.lines) > 1 or any(block.kind != "heading" for block in section.children)


def is_signpost(block: Block) -> bool:
    return block.head.is_pointer and not cues.is_binding(own_words(block))


def is_link_entry(item: Block) -> bool:
    """A link, or a subreddit with a word on what it is for."""
    if re.match(r"/?r/\w+/?( [-–—:(]|:|$)", item.text):
        return not cues.is_binding(item.text)
    return all(line.is_link for line in item.lines) and not own_words(item).strip(item.text + " ")


def is_lead(section: Block) -> bool:
    """Whether what stands below needs the heading's sense, as "Memes" needs "Not allowed"."""
    last = section.lines[-1].text if section.lines else ""
    if cues.is_lead(last) or not cues.is_forbidding(last):
        return cues.is_lead(last)
    entries = [child for child in section.children if child.kind in ("item", "heading")]
    are_fragments = 2 * sum(cues.is_normative(entry.head.text) for entry in entries) < len(entries)
    has_sections = sum(is_real_heading(entry) for entry in entries) > 1
    introduces = last.endswith(":") or cues.names_rules(last) or introduces_list(section)
    return are_fragments and (introduces or (has_sections and not cues.is_command(last)))


def holds_rules(section: Block) -> bool:
    """Whether its subsections are rules, as opposed to examples and details of one rule."""
    parts = [block for block in section.children if is_real_heading(block)]
    details = sum(bool(_DETAIL.search(part.text)) for part in parts)
    has_opening = bool(parts) and section.children[0].kind == "text"
    return bool(parts) and not (has_opening and 2 * details >= len(parts))


def is_guidance(section: Block) -> bool:
    """A heading such as "Commenting", over something that is required or forbidden."""
    is_binding = any(cues.is_binding(own_words(child)) for child in section.children)
    return is_binding and bool(cues.kinds_named(section.text))
