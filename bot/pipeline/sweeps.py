"""Which decisions were made in bulk: too fast to read, or for an author or a branch."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.items import Action
from bot.store.tables import Discount

# So many decisions within so long: by one moderator, and removals of one author's items.
BURST, BURST_SPAN = 3, timedelta(seconds=3)
SWEEP, SWEEP_SPAN = 4, timedelta(minutes=10)


class Decided(NamedTuple):
    """A case's verdict, with what can tie it to others."""

    at: datetime
    case_id: int
    item_id: str
    action: Action
    by: str | None
    author: str | None
    replies_to: str | None
    rule: str | None
    discount: Discount | None


def bursts(decisions: Iterable[Decided]) -> tuple[set[int], set[int]]:
    """The cases decided in bursts, and the hasty ones: all but the first two to be given."""
    members: set[int] = set()
    hasty: set[int] = set()
    by_moderator: dict[str, list[Decided]] = defaultdict(list)
    for each in decisions:
        if each.by is None:
            continue
        own = by_moderator[each.by.casefold()]
        place = bisect_right(own, each.at, key=lambda other: other.at)
        own.insert(place, each)
        nearest = own[max(0, place - BURST + 1) : place + BURST]
        if close := _close_together(nearest, BURST, BURST_SPAN):
            members |= close
            hasty.add(each.case_id)
    return members, hasty


def swept(decisions: Sequence[Decided], *, timed: bool) -> set[int]:
    """The cases removed for their author or their branch. `decisions` are oldest first."""
    removals = [each for each in decisions if each.action is Action.REMOVE]
    found = _for_an_author(removals)
    hasty: set[int] = set()
    if timed:
        found.update(case_id for run in _runs(removals) for case_id in _branches(run))
        _, hasty = bursts(decisions)
    # Naming a rule speaks of the text, unless a tool gave the same reason to many at once.
    return found - {each.case_id for each in removals if each.rule and each.case_id not in hasty}


def _for_an_author(removals: Iterable[Decided]) -> set[int]:
    by_author: dict[str, dict[str, Decided]] = defaultdict(dict)
    for each in removals:
        if each.author:
            by_author[each.author.casefold()][each.item_id] = each  # an edit is no further item
    return {
        case_id
        for items in by_author.values()
        for case_id in _close_together(sorted(items.values()), SWEEP, SWEEP_SPAN)
    }


def _close_together(decisions: Sequence[Decided], count: int, span: timedelta) -> set[int]:
    return {
        each.case_id
        for first in range(len(decisions) - count + 1)
        if decisions[first + count - 1].at - decisions[first].at <= span
        for each in decisions[first : first + count]
    }


def _runs(removals: Iterable[Decided]) -> Iterator[list[Decided]]:
    """Each moderator's removals, split wherever they paused."""
    under_way: dict[str, list[Decided]] = {}
    for each in removals:
        if each.by is None:
            continue
        run = under_way.setdefault(each.by.casefold(), [])
        if run and each.at - run[-1].at > BURST_SPAN:
            yield run.copy()
            run.clear()
        run.append(each)
    yield from under_way.values()


def _branches(run: Sequence[Decided]) -> set[int]:
    """Replies that went with what they answer, and those items, if they are enough for a burst."""
    by_item = {each.item_id: each.case_id for each in run}
    linked = {
        case_id
        for each in run
        if each.replies_to in by_item
        for case_id in (each.case_id, by_item[each.replies_to])
    }
    return linked if len(linked) >= BURST else set()
