"""Decided cases in a store, for trials and studies."""

import json
from datetime import timedelta

from bot.audit.precedent_auditor import PrecedentAuditor
from bot.items import Action, Content
from bot.pipeline.auditors import auditor_for
from bot.pipeline.core import Pipeline
from bot.pipeline.inputs import Arrival, Verdict
from bot.settings import Settings
from bot.store.communities import ensure_community
from bot.store.ledger import StoreLedger
from bot.store.rulebooks import save_rules
from bot.trials.archive import Archive
from rules import Source, to_markdown
from tests.support.model_server import keywords
from tests.support.world import (
    BORDERLINE,
    EASY_GATE,
    FORBIDDEN,
    NAME,
    RULES,
    SECONDS_TO_DECIDE,
    Clock,
)

START = Clock()()
CLEARER = "Sport is always off topic."
RULES_JSON = json.dumps(
    [{"short_name": rule.title, "description": rule.description, "kind": "all"} for rule in RULES]
)
SOURCES = (Source.from_text("rules.json", RULES_JSON),)


def decisions(insults=3, advice=3, football=8):
    """The team removes insults and football, which is the vague rule's, and approves advice."""
    return [
        *((f"You are an idiot, number {n}", Action.REMOVE) for n in range(insults)),
        *((f"Water the tomatoes in bed {n} daily", Action.APPROVE) for n in range(advice)),
        *((f"Who saw football match {n} today?", Action.REMOVE) for n in range(football)),
    ]


def reads_the_rules(asked):
    """Football is borderline, until the rule says plainly that sport is off topic."""
    if asked.name == "rewrite":
        return {"reason": "The team removes all sport.", "text": CLEARER}
    if CLEARER in asked.prompt:
        return keywords(FORBIDDEN | BORDERLINE)(asked)
    return keywords(FORBIDDEN, BORDERLINE)(asked)


def archive_with(store, embedder, model, rows, sources=SOURCES):
    """`rows` are (text, verdict or None). All arrive before any is decided. None is audited."""
    settings = Settings(
        store={"url": store.url.render_as_string(hide_password=False)},
        gate=EASY_GATE,
        community=[{"name": NAME, "mode": "silent"}],
        **{"model": model} if model else {},
    )
    with store.write() as session:
        ensure_community(session, NAME, START)
        save_rules(session, NAME, sources, START)
    archive = Archive(settings, store, embedder, NAME)
    add_cases(archive, rows)
    return archive


def add_cases(archive, rows, day=0):
    at = START + timedelta(days=day)
    ids = [f"t1_{day}x{n}" for n in range(len(rows))]
    arrivals = [
        Arrival(ids[n], Content("comment", text), at + timedelta(seconds=n), live=True)
        for n, (text, _) in enumerate(rows)
    ]
    verdicts = [
        Verdict(ids[n], action, at + timedelta(hours=1, seconds=n * SECONDS_TO_DECIDE))
        for n, (_, action) in enumerate(rows)
        if action
    ]
    pipeline = Pipeline(archive.settings, archive.store, archive.embedder, PrecedentAuditor())
    pipeline.admit(NAME, arrivals, verdicts)


def let_the_bot_audit(archive, day=0):
    auditor = auditor_for(archive.settings.model, StoreLedger(archive.store))
    pipeline = Pipeline(archive.settings, archive.store, archive.embedder, auditor)
    now = START + timedelta(days=day, hours=2)
    pipeline.terms(NAME, now)
    while pipeline.work([NAME], now):
        pass


def clearer_draft(archive):
    return to_markdown(archive.rulebook()).replace("Keep it relevant.", CLEARER)


def write_config(folder, store=None, model=None):
    lines = []
    if store:
        lines += ["[store]", f"url = {json.dumps(store.url.render_as_string(hide_password=False))}"]
    if model:
        values = model.model_dump(exclude_unset=True)
        lines += ["[model]", *(f"{key} = {json.dumps(value)}" for key, value in values.items())]
    (folder / "config.toml").write_text("\n".join(lines))


def write_log(folder, rows):
    """The arguments that name it and its rules."""
    records = [{"id": f"c{n}", "text": text, "action": act} for n, (text, act) in enumerate(rows)]
    (folder / "log.json").write_text(json.dumps(records))
    (folder / "rules.json").write_text(RULES_JSON)
    return folder / "log.json", "--rules", folder / "rules.json"
