"""The settings that a community's record was last kept under, for commands that adopt none."""

from collections.abc import Iterable

from bot.settings import CommunitySettings, GateSettings, Settings
from bot.store.tables import Community

_PER_COMMUNITY = set(GateSettings.model_fields) & set(CommunitySettings.model_fields)


def adopted_limits(community: Community) -> GateSettings | None:
    stored = (community.gate or {}).get("settings")
    return GateSettings.model_validate(stored) if stored else None


def with_adopted_limits(settings: Settings, communities: Iterable[Community]) -> Settings:
    """Under these, recording a verdict cannot retune a gate to this process's own limits."""
    adopted = {each.name: limits for each in communities if (limits := adopted_limits(each))}
    if not adopted:
        return settings
    teams = tuple(
        team.model_copy(update=adopted[team.name].model_dump(include=_PER_COMMUNITY))
        if team.name in adopted
        else team
        for team in settings.community
    )
    return settings.model_copy(update={"gate": next(iter(adopted.values())), "community": teams})
