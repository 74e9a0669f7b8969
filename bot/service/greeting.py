"""What the bot says it will do, when it starts."""

from bot.settings import CommunitySettings, Settings
from bot.store import Store

_TRACES = {"report": "reports", "note": "mod notes", "comment": "comments, removed at once"}


def greeting(settings: Settings, store: Store, account: str | None, *, once: bool) -> list[str]:
    who = f" as u/{account}" if account else ""
    pace = "once" if once else f"every {settings.watch.poll_seconds:g} seconds"
    model = settings.model.name
    return [
        f"Reading the mod queue{who}, {pace}. The store is {store.place}.",
        f"Auditing with {model}, for at most ${settings.model.daily_spend_cap:.2f} a day."
        if model
        else "No model is set, so audits are estimates from the team's past decisions.",
        *(
            f"r/{community.name} is in {community.mode} mode: {_conduct(community, bool(model))}."
            for community in settings.community
        ),
    ]


def _conduct(community: CommunitySettings, has_model: bool) -> str:
    if community.mode == "silent":
        return "the bot writes nothing to Reddit"
    traces = f"leaves its view as {_TRACES[community.trace]}"
    if community.mode == "shadow":
        return f"the bot takes no action, and {traces}"
    if not (has_model or community.allow_precedent_auditor):
        return f"without a model or allow_precedent_auditor the bot takes no action, and {traces}"
    actions = "removes and approves" if community.allow_approvals else "removes"
    return f"the bot {actions} where its gate is open, and otherwise {traces}"
