"""The retention period, which needs no Reddit."""

from datetime import datetime, timedelta

import structlog
from sqlmodel import col, select, update

from bot.act.planning import clear_away
from bot.erasure.erase import BATCH, Erased, erase_cases
from bot.erasure.scrub import scrub
from bot.settings import Settings
from bot.store import Store
from bot.store.tables import Case, ModelCall, Scrub

log = structlog.get_logger()

_CASELESS_REPLIES_KEPT = timedelta(days=1)


def apply_retention(store: Store, settings: Settings, now: datetime) -> Erased:
    """Erase all text older than store.retention_days, in every community of the store."""
    erased = erase_old_text(store, settings, now)
    tidy_up(store, settings, now)
    return erased


def erase_old_text(
    store: Store, settings: Settings, now: datetime, *, most: int | None = None
) -> Erased:
    days = min(settings.store.retention_days, now.toordinal() - 2)  # or the date would overflow
    old = select(Case.id).where(
        col(Case.erased_at).is_(None), Case.arrived_at < now - timedelta(days)
    )
    with store.read() as session:
        ids = session.exec(old.order_by(col(Case.id)).limit(most)).all()
    erased = Erased()
    for start in range(0, len(ids), BATCH):
        erased += erase_cases(store, ids[start : start + BATCH], now)
    if erased:
        log.info("erased old text", cases=erased.cases)
    _erase_caseless_replies(store, now)
    return erased


def tidy_up(store: Store, settings: Settings, now: datetime) -> None:
    """Queue the deletion of the bot's notes and comments on erased items, and clean the files."""
    clear_away(store, settings, [community.name for community in settings.community], now)
    scrub(store, now)


def _erase_caseless_replies(store: Store, now: datetime) -> None:
    stale = update(ModelCall).where(
        col(ModelCall.case_id).is_(None),
        col(ModelCall.key).is_not(None),
        col(ModelCall.at) < now - _CASELESS_REPLIES_KEPT,
    )
    with store.write() as session:
        if session.exec(stale.values(key=None, reply=None)).rowcount:
            session.add(Scrub())
