"""Who counts as a person, under the settings as they now stand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from bot.team import Ground, Team


def who_counts(
    team: Team, moderators: Iterable[str]
) -> Iterator[tuple[Literal["ok", "warning"], str]]:
    """A line for each reason. It warns where the bot only guesses that an account is an app."""
    names: dict[Ground, list[str]] = defaultdict(list)
    for account in team.roster(moderators):
        names[account.ground].append(account.name)
    for ground in filter(names.__contains__, Ground):
        counts = "Counted as a person" if ground.is_person else "Not counted as a person"
        line = f"{counts}: {', '.join(names[ground])}. {ground}"
        if ground.is_guess_of_app:
            yield "warning", f"{line} List a person in people, and an app in other_bots."
        else:
            yield "ok", line
