"""The team's log and rules, in the forms that `replay` reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlmodel import Session, col, func, or_, select

from bot.errors import ModgateError
from bot.export.decisions import Row, write_jsonl
from bot.files import replacing
from bot.items import AUTOMODERATOR, Action
from bot.store.references import link_of
from bot.store.rulebooks import editions
from bot.store.tables import Case, CaseText, Community
from rules import Rulebook, to_markdown


@dataclass(frozen=True)
class Written:
    log: Path
    rules: Path | None  # None where the community has no rules of its own
    items: int
    erased: int  # left out, since their text is gone


def write_for_replay(session: Session, community: Community, folder: Path) -> Written:
    """Never over an earlier export, which may hold text that the store has since erased."""
    decided = (
        col(Case.community) == community.name,
        or_(col(Case.verdict).is_not(None), col(Case.automod_reason).is_not(None)),
    )
    counts = select(func.count(), func.count(col(CaseText.case_id))).select_from(Case)
    known, items = session.exec(counts.outerjoin(CaseText).where(*decided)).one()
    if not items:
        raise ModgateError(
            f"The store holds no decision with its text for r/{community.name}, so there is "
            "nothing to replay. Let `modgate run` read the mod log first."
        )
    *earlier, latest = editions(session, community.name)
    log, rules = folder / "log.jsonl", folder / "rules.md"
    rulebooks = {folder / f"rules-v{each.version}.md": each.rulebook for each in earlier}
    rulebooks[rules] = latest.rulebook
    _prepare(folder, [log, *rulebooks])

    # In a replay's store, a verdict comes an instant after the time that the log gave.
    decided_at = func.coalesce(Case.verdict_at, Case.arrived_at)
    at = decided_at if community.origin == "live" else col(Case.arrived_at)
    query = select(Case, CaseText, at).join(CaseText).where(*decided).order_by(at, col(Case.id))
    dated = community.origin != "undated log"
    numbers: dict[str, int] = {}

    def alias(author: str | None) -> str:
        """A replay must know which items share an author, but not who that is."""
        return f"author_{numbers.setdefault(author.casefold(), len(numbers) + 1)}" if author else ""

    entries = (
        entry | ({"time": time.isoformat()} if dated else {})
        for case, text, time in session.exec(query.execution_options(yield_per=1000))
        for entry in _entries(case, text, alias(text.author), latest.rulebook)
    )
    with replacing(log) as file:
        write_jsonl(entries, file)
    for path, rulebook in rulebooks.items():
        if rulebook.community_rules:
            with replacing(path) as file:
                file.write(to_markdown(rulebook))
    return Written(log, rules if latest.rulebook.community_rules else None, items, known - items)


def _prepare(folder: Path, files: list[Path]) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        taken = [file for file in files if file.exists()]
    except OSError as error:
        raise ModgateError(f"Cannot use {folder}: {error.strerror}. Name a new folder.") from None
    if taken:
        raise ModgateError(f"{taken[0]} exists already. Name a new folder.")


def _entries(case: Case, text: CaseText, author: str, rulebook: Rulebook) -> Iterator[Row]:
    item = {
        "id": case.item_id,
        "community": case.community,
        "kind": case.kind,
        "title": text.title,
        "text": text.body,
        "url": text.url,
        "flair": text.flair,
        "author": author,
        "post": text.post,
        "parent": text.parent,
        "permalink": link_of(case) or "",
        "automod_reason": case.automod_reason or "",
        "rule": "",
    }
    # A blank reason reads as no removal at all, so that removal needs an entry of its own.
    if case.automod_reason is not None and not (case.verdict and case.automod_reason.strip()):
        yield item | {"action": Action.REMOVE, "moderator": AUTOMODERATOR}
    if case.verdict:
        # The title still names the rule after renumbering, and without its other names.
        rule = rulebook.by_id.get(case.verdict_rule or "")
        named = rule.title if rule else case.verdict_reason or ""
        yield item | {"action": case.verdict, "moderator": case.verdict_by or "", "rule": named}
