"""Find the rules on a page of Markdown."""

import re

from rules.rulebook import Rule
from rules.sources import Source


def read_page(source: Source) -> list[Rule]:
    tier = "wiki" if source.kind == "wiki" else "sidebar"
    items = re.findall(r"(?m)^(?:\d+\.|[*-]) +([^\[\n].*)", source.text)
    return [
        Rule.model_validate({"id": "", "title": item, tier: item, "source": source.label})
        for item in items
    ]
