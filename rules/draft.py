"""A community's rules as Markdown that can be edited and read back without loss."""

import re

from rules.cues import is_command, names_rules
from rules.rulebook import Rule, Rulebook
from rules.sources import Source

_HEADER = (
    '<!-- Draft rules. Each starts at a "## " line: edit, add or delete them freely.\n'
    "     The note under a title ties the rule to its history. A new rule needs none.\n"
    "     A rule covers all, posts or comments. -->"
)
_WIKI = "<!-- from the wiki -->"
_NOTE = re.compile(r"<!-- *(?:rule +(C\d{1,9}),? *)?(?:covers:? *(\w+) *)?-->", re.IGNORECASE)
_TITLE = re.compile(r"^##?(?!#)[ \t]*(.*)$", re.MULTILINE)
_NEEDS_ESCAPE = re.compile(r"^(?=\\*(?:#|<!--))", re.MULTILINE)
_ESCAPE = re.compile(r"^\\(?=\\*(?:#|<!--))", re.MULTILINE)


def to_markdown(rulebook: Rulebook) -> str:
    """The community's rules as a draft, which `Source.from_text` reads back."""
    parts = [_HEADER]
    for rule in rulebook.community_rules:
        covers = "all" if rule.covers == "all" else f"{rule.covers}s"
        parts.append(f"## {' '.join(rule.title.split())}\n<!-- rule {rule.id}, covers {covers} -->")
        parts.append(_NEEDS_ESCAPE.sub(r"\\", rule.sidebar.strip()))
        if rule.wiki:
            parts += [_WIKI, _NEEDS_ESCAPE.sub(r"\\", rule.wiki.strip())]
    return "\n\n".join(filter(None, parts)) + "\n"


def is_draft(source: Source) -> bool:
    return source.kind != "list" and (
        "<!-- Draft rules." in source.text or "<!-- rule C" in source.text
    )


def read_draft(source: Source) -> list[Rule]:
    """Each rule has the id that its note claims, or none."""
    text = source.text.encode("utf-8", "replace").decode()  # half an emoji cannot be stored
    opening, *parts = _TITLE.split(re.sub(r"\r\n?", "\n", text))
    if note := _NOTE.search(opening):
        raise source.error(f'has no "## " title above the note of rule {note[1]}; add one')
    if opening.split("-->", 1)[-1].strip():
        raise source.error('has text above its first rule; put a "## " title over it')
    return [
        _rule(source, title.strip(), body)
        for title, body in zip(parts[::2], parts[1::2], strict=True)
        if body.strip() or is_command(title) or not names_rules(title)  # not the page's own title
    ]


def _rule(source: Source, title: str, body: str) -> Rule:
    if not title:
        raise source.error('has a "##" line with no title; give that rule one')
    rule_id, covers = "", "all"
    tiers: list[list[str]] = [[]]
    for line in body.split("\n"):
        if line.rstrip() == _WIKI and len(tiers) == 1:
            tiers.append([])
        elif note := _NOTE.fullmatch(line.rstrip()):
            if rule_id:
                raise source.error(f'has no "## " title above the note of rule {note[1]}; add one')
            rule_id, covers = (note[1] or "").upper(), (note[2] or "all").lower().removesuffix("s")
        else:
            tiers[-1].append(_ESCAPE.sub("", line))
    if covers not in ("all", "post", "comment"):
        raise source.error(f'says that a rule covers "{covers[:20]}"; write all, posts or comments')
    sidebar, wiki, *_ = ["\n".join(lines).strip() for lines in tiers] + [""]
    return Rule(
        id=rule_id, title=title, sidebar=sidebar, wiki=wiki, covers=covers, source=source.label
    )
