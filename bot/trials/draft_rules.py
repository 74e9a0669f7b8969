"""Reading a draft, which may hold the whole rulebook or only the rules that it rewrites. Pure."""

from dataclasses import dataclass
from typing import Literal

from bot.errors import ModgateError
from bot.plural import counted
from rules import Rule, Rulebook, RuleChange, Source, build_rulebook, diff, parse, to_markdown
from rules.draft import is_draft
from rules.wording import key

Missing = Literal["keep", "delete"]


@dataclass(frozen=True)
class DraftRules:
    rulebook: Rulebook
    changes: list[RuleChange]
    kept: int = 0  # today's rules that the draft does not mention, and that stay

    @property
    def understood(self) -> str:
        verbs = {"edited": "rewrites", "added": "adds", "removed": "deletes"}
        parts = [
            f"{verb} {', '.join(titles)}"
            for kind, verb in verbs.items()
            if (titles := [f"“{c.rule.title}”" for c in self.changes if c.kind == kind])
        ]
        kept = f" It does not mention {counted(self.kept, 'other rule')}, taken to stay the same."
        return f"The draft {'; '.join(parts) or 'changes nothing'}.{kept * bool(self.kept)}"


def read_draft_rules(source: Source, today: Rulebook, missing: Missing | None = None) -> DraftRules:
    """Rules that are `missing` from it stay where they are half or more of today's, else go."""
    drafted = build_rulebook([_as_written(source, today)], previous=today)
    if not drafted.community_rules:
        raise ModgateError(
            'No rules were found in the draft. Start each with a line like "## Be civil", '
            "or edit what `modgate rules show --draft` prints."
        )
    absent = [rule for rule in today.community_rules if rule.id not in drafted.by_id]
    is_part = missing == "keep" if missing else 2 * len(absent) >= len(today.community_rules)
    rules = [_completed(rule, today, source) for rule in drafted.rules]
    if is_part:
        rules = list((today.by_id | {rule.id: rule for rule in rules}).values())
    rulebook = Rulebook(rules=tuple(rules), last_number=drafted.last_number)
    return DraftRules(rulebook, diff(today, rulebook), len(absent) if is_part else 0)


def _as_written(source: Source, today: Rulebook) -> Source:
    """Titles with text under them are taken word for word, and not searched like a sidebar."""
    if source.kind == "list" or is_draft(source):
        return source
    text = source.text.strip()
    title = text.partition("\n")[0].strip("#*: \r")
    is_known = key(title) in {key(rule.title) for rule in today.community_rules}
    if not is_known and (not text.startswith(("# ", "## ")) or parse(source)):
        return source
    # A page whose rules are under deeper headings, or in bold, is left to the page reader.
    if not text.startswith(("# ", "## ")) and len(parse(source)) > 1:
        return source
    rest = text.partition("\n")[2]
    return Source(source.kind, source.name, f"{to_markdown(Rulebook(rules=()))}## {title}\n{rest}")


def _completed(rule: Rule, today: Rulebook, source: Source) -> Rule:
    """What the draft's format has no way to say stays as it is today."""
    old = today.by_id.get(rule.id)
    if old is None or is_draft(source):
        return rule
    other_tier = "sidebar" if rule.wiki else "wiki"
    unsaid = {other_tier, *(["covers"] if source.kind != "list" and rule.covers == "all" else [])}
    return rule.model_copy(update=old.model_dump(include=unsaid))
