"""The sets of clear decisions that the gate keeps a record of."""

from functools import lru_cache
from typing import NamedTuple

from bot.items import Action
from bot.judgement import TIERS, Cell

LAST_TIER = TIERS - 1


class Group(NamedTuple):
    """Every cell that matches. None matches anything."""

    action: Action
    rule: str | None = None
    first: int = 0  # tiers, both included
    last: int = LAST_TIER
    kind: str | None = None
    has_link: bool | None = None

    def holds(self, cell: Cell) -> bool:
        return (
            cell.action == self.action
            and self.rule in (None, cell.rule)
            and self.first <= cell.tier <= self.last
            and self.kind in (None, cell.kind)
            and self.has_link in (None, cell.has_link)
        )

    @property
    def cell(self) -> Cell | None:
        """The cell, where the group holds only one."""
        if self.rule is None or self.kind is None or self.first != self.last:
            return None
        return Cell(self.action, self.rule, self.first, self.kind, bool(self.has_link))


class Parts(NamedTuple):
    """The ways in which a cell can be a bad edge of a good average."""

    rule: Group
    tier: Group
    form: Group  # posts or comments, with or without a link


def only(cell: Cell) -> Group:
    return Group(cell.action, cell.rule, cell.tier, cell.tier, cell.kind, cell.has_link)


@lru_cache(4096)
def parts_of(cell: Cell) -> Parts:
    return Parts(
        Group(cell.action, cell.rule),
        Group(cell.action, first=cell.tier, last=cell.tier),
        Group(cell.action, kind=cell.kind, has_link=cell.has_link),
    )


@lru_cache(4096)
def groups_of(cell: Cell) -> tuple[Group, ...]:
    """Its bands, forms and tier, across rules and within its own; and itself."""
    groups = [only(cell)]
    for rule in (None, cell.rule):
        groups.append(Group(cell.action, rule, cell.tier, cell.tier))
        for last in range(cell.tier, TIERS):
            band = Group(cell.action, rule, last=last)
            groups += [band, band._replace(kind=cell.kind, has_link=cell.has_link)]
    return tuple(dict.fromkeys(groups))
