"""Following the team's lists of people and apps."""

from datetime import datetime

from sqlmodel import select

from bot.pipeline.discounts import Discounts
from bot.pipeline.verdicts import apply_discounts
from bot.settings import Settings
from bot.store import Store
from bot.store.gates import changing_gate
from bot.store.tables import Community
from bot.team import Team


def follow_account_settings(
    store: Store, settings: Settings, name: str, now: datetime, me: str | None = None
) -> None:
    """Withdraw or restore the evidence of accounts that `people` and `other_bots` have changed.

    Writes nothing if they are as before. `me` is the bot's account, where it has one.
    """
    with store.read() as session:
        saved = session.exec(select(Community.accounts).where(Community.name == name)).one()
    team = Team(saved)
    team.mark(settings, name, me)
    if team.dump() == saved:
        return
    with store.write() as session, changing_gate(session, name, settings) as stored:
        discounts = Discounts(session, stored.community)
        discounts.team.mark(settings, name, me)
        if not stored.community.accounts:
            discounts.note_all()
        found_apps = discounts.settle()
        apply_discounts(stored, discounts.due, found_apps, now)
