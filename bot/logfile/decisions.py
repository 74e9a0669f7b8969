"""From a log's entries to one row for each item, with the team's latest decision."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from types import MappingProxyType

from bot.errors import ModgateError
from bot.escape import one_line
from bot.items import Action, Content, Context
from bot.logfile.entries import Entry, Skip, read_entry
from bot.logfile.fields import Columns, Record
from bot.logfile.problems import LogError, quoted
from bot.logfile.records import read_records
from bot.logfile.times import read_times
from bot.settings import community_name
from bot.team import SITE_FILTER


@dataclass(frozen=True, slots=True)
class Row:
    """One post or comment, and what became of it."""

    id: str  # unique in its log
    content: Content
    context: Context
    human: Action | None  # None where only AutoModerator acted
    rule: str | None  # as moderators wrote it, and only for a removal
    at: datetime | None  # of the decision, in UTC
    automod_reason: str | None  # None unless AutoModerator removed it; "" if it gave no reason
    permalink: str
    moderator: str | None = None  # who made the `human` decision
    author: str | None = None
    queued_by: str = ""  # Reddit's own filter, where it held the item


@dataclass(frozen=True, slots=True)
class Log:
    rows: list[Row]  # oldest first, and never empty
    skipped: Counter[str]  # by reason; with `rows`, it adds up to the file's rows
    dated: bool  # every row has a time; otherwise none has
    community: str | None  # lower case, without r/

    @property
    def timed(self) -> bool:
        """Whether its times go down to the second."""
        return any(row.at and row.at.second for row in self.rows)


def read_log(
    path: Path,
    columns: Mapping[str, str] = MappingProxyType({}),
    bots: Collection[str] = (),
    community: str | None = None,
    people: Collection[str] = (),
) -> Log:
    """Read a log, or raise a ModgateError that names the fault and the fix.

    `columns` maps a field to the column that holds it, `bots` names more accounts that are not
    people, and `community` picks one subreddit out of a mixed log. `people` are not bots, whatever
    their names suggest.
    """
    skipped: Counter[Skip] = Counter()
    try:
        records = read_records(path, Columns(columns))
        entries, community = _entries(records, tuple(bots), tuple(people), community, skipped)
        dated = _put_in_order(entries)
        rows = list(_rows(entries, skipped))
        if not rows:
            why = "; ".join(f"{reason}: {count}" for reason, count in skipped.most_common())
            raise LogError(
                f"there is nothing to replay ({why or 'no rows'}). "
                "Export removals and approvals with their text."
            )
    except LogError as error:
        raise ModgateError(f"{one_line(str(path))}: {error}") from None
    except MemoryError:
        raise ModgateError(
            f"{one_line(str(path))}: there is too little memory to read it. "
            "Split it, or save it as CSV or JSON Lines."
        ) from None
    return Log(rows, Counter({reason.value: n for reason, n in skipped.items()}), dated, community)


def _entries(
    records: Iterable[Record | None],
    bots: tuple[str, ...],
    people: tuple[str, ...],
    community: str | None,
    skipped: Counter[Skip],
) -> tuple[list[Entry], str | None]:
    chosen = str(community_name(community or ""))
    named: Counter[str] = Counter()
    entries = []
    for record in records:
        if record is None:
            skipped[Skip.NOT_AN_ENTRY] += 1
            continue
        if name := str(community_name(record.values.get("community", ""))):
            named[name] += 1
        is_other = chosen and name and name != chosen
        entry = Skip.OTHER_COMMUNITY if is_other else read_entry(record, bots, people)
        if isinstance(entry, Skip):
            skipped[entry] += 1
        else:
            entries.append(entry)

    found = ", ".join(quoted(name) for name, _ in named.most_common(5))
    if chosen and named and chosen not in named:
        raise LogError(f"no row is from {quoted(chosen)}. Give --community one of: {found}.")
    if not chosen and len(named) > 1:
        raise LogError(
            f"the log mixes {len(named)} subreddits, such as {found}. Choose one with --community."
        )
    return entries, chosen or next(iter(named), None)


def _put_in_order(entries: list[Entry]) -> bool:
    """Sort oldest first where the log has times, and say whether it has."""
    if not any(entry.time for entry in entries):
        return False
    for entry in entries:
        if not entry.time:
            raise LogError(
                f"{entry.place} has no time, though other rows have one, so its turn is unknown. "
                "Fill it in, or delete the row."
            )
    times = read_times([(entry.place, entry.time) for entry in entries])
    for entry, at in zip(entries, times, strict=True):
        entry.at = at
    # Entries with the same time follow the file's direction. Reddit's is newest first.
    rising = sum((earlier < later) - (earlier > later) for earlier, later in pairwise(times))
    if rising < 0 or (rising == 0 and entries[0].from_reddit):
        entries.reverse()
    entries.sort(key=lambda entry: entry.at or times[0])
    return True


def _histories(entries: list[Entry]) -> list[list[int]]:
    """The positions of each item's entries."""
    histories: dict[tuple[str, Content | None], list[int]] = {}
    latest: dict[str, list[int]] = {}
    for position, entry in enumerate(entries):
        # Reddit's ids are sure. Others may be reused, so different text is a different item.
        content = None if entry.from_reddit else entry.content
        if content and content.flair:
            content = replace(content, flair="")  # moderators change it
        if content is None and entry.id in latest:
            history = latest[entry.id]
        else:
            history = latest[entry.id] = histories.setdefault((entry.id, content), [])
        history.append(position)
    return list(histories.values())


def _rows(entries: list[Entry], skipped: Counter[Skip]) -> Iterator[Row]:
    rows: dict[int, Row] = {}
    for history in _histories(entries):
        outcome = _outcome(entries, history)
        skipped.update(Skip.NOT_THE_TEAM for at in history if entries[at].by_outsider)
        others = [at for at in history if not entries[at].by_outsider]
        if isinstance(outcome, Skip):
            skipped.update(outcome for _ in others)
        else:
            rows[outcome[0]] = outcome[1]
            skipped.update(Skip.SAME_ITEM for _ in others[1:])

    taken = {row.id for row in rows.values()}
    uses: Counter[str] = Counter()
    for position in sorted(rows):
        row = rows[position]
        uses[row.id] += 1
        if uses[row.id] > 1:
            while f"{row.id}#{uses[row.id]}" in taken:
                uses[row.id] += 1
            row = replace(row, id=f"{row.id}#{uses[row.id]}")
        yield row


def _outcome(entries: list[Entry], history: list[int]) -> tuple[int, Row] | Skip:
    """One item's row, and the position of the entry that decided it."""
    deciding = human = rule = automod_reason = None
    is_hidden, queued_by = False, ""
    for position in history:
        entry = entries[position]
        if entry.by_outsider:
            is_hidden = True
            queued_by = SITE_FILTER if entry.moderator == SITE_FILTER else queued_by
            continue
        if entry.ignores_reports and is_hidden:
            continue
        if entry.human or entry.automod_reason is not None:
            is_hidden = entry.human is not Action.APPROVE
        if entry.human or (entry.automod_reason is not None and not human):
            deciding, human = position, entry.human
        if entry.automod_reason is not None:
            automod_reason = entry.automod_reason
        rule = None if entry.human is Action.APPROVE else entry.rule or rule
    if deciding is None:
        return Skip.OTHER_ACTION

    decision = entries[deciding]
    source = decision
    if source.content is None:
        source = next((entries[at] for at in reversed(history) if entries[at].content), source)
    if source.content is None:
        return Skip.NO_TEXT
    return deciding, Row(
        id=decision.id,
        content=source.content,
        context=source.context,
        human=human,
        rule=rule if human is Action.REMOVE else None,
        at=decision.at,
        automod_reason=automod_reason,
        permalink=decision.permalink or source.permalink,
        moderator=(human and decision.moderator) or None,
        author=next((entries[at].author for at in history if entries[at].author), None),
        queued_by=queued_by,
    )
