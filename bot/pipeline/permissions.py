"""What a team's settings forbid the bot, whatever the gate says. Pure."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from bot.items import Action
from bot.judgement import PRECEDENT_AUDITOR, Hold
from bot.settings import CommunitySettings, Settings
from rules import Rulebook


class Unpermitted(StrEnum):
    """Each is named for the setting that would permit it."""

    APPROVALS = "allow_approvals"
    PUBLISHING = "allow_publishing_filtered"
    PRECEDENT_ALONE = "allow_precedent_auditor"
    RULE = "enforce_rules"


# Each can follow "because".
UNPERMITTED_WORDS = {
    Unpermitted.APPROVALS: "the team has not permitted approvals",
    Unpermitted.PUBLISHING: "the team has not permitted publishing what a filter holds",
    Unpermitted.PRECEDENT_ALONE: "the team has not permitted acting on precedent alone",
    Unpermitted.RULE: "the team has not listed this rule",
}


@dataclass(frozen=True)
class Permissions:
    config: CommunitySettings
    link_removals: bool
    enforced: frozenset[str] | None  # rule ids; None for every rule
    human_only: frozenset[str]

    @classmethod
    def of(cls, settings: Settings, community: str, rulebook: Rulebook) -> "Permissions":
        config = settings.of(community)
        return cls(
            config,
            settings.gate_of(community).link_removals,
            None if config.enforce_rules is None else _ids(config.enforce_rules, rulebook),
            _ids(config.human_only_rules, rulebook),
        )

    def against(
        self, action: Action, citation: str, auditor: str, has_link: bool, is_filtered: bool
    ) -> list[Unpermitted | Hold]:
        """Every setting that stands in the way of acting on such a decision."""
        config, approves = self.config, action is Action.APPROVE
        # An approval enforces no rule, and has its own opt-in.
        is_listed = self.enforced is None or approves or citation in self.enforced
        checks: dict[Unpermitted | Hold, bool] = {
            Hold.LINK: has_link and not self.link_removals,
            Unpermitted.APPROVALS: approves and not config.allow_approvals,
            Unpermitted.PUBLISHING: (
                approves and is_filtered and not config.allow_publishing_filtered
            ),
            Unpermitted.PRECEDENT_ALONE: (
                auditor == PRECEDENT_AUDITOR and not config.allow_precedent_auditor
            ),
            Unpermitted.RULE: not is_listed,
            Hold.HUMAN_ONLY: citation in self.human_only,
        }
        return [reason for reason, applies in checks.items() if applies]


def _ids(names: Iterable[str], rulebook: Rulebook) -> frozenset[str]:
    return frozenset(rule.id for name in names if (rule := rulebook.find(name)))
