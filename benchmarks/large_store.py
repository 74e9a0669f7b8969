"""Fill a store with many made-up decisions by bulk insert, for benchmarks of speed and size.

    python benchmarks/large_store.py big.db --decisions 200000 --communities 50

The rows have real shapes and sizes, and the pipeline can carry on from them with the precedent
auditor. The words and outcomes are random, so they say nothing about accuracy.
"""

import argparse
import random
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import insert, text

from bot.audit.precedent_auditor import PrecedentAuditor
from bot.gate import Gate
from bot.items import Action
from bot.judgement import NO_RULE, Cell, Doubt
from bot.pipeline.terms import terms_of
from bot.precedents.embedding import Embedder
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import ensure_community, lock_community
from bot.store.ledger import real_time
from bot.store.rulebooks import save_rules
from bot.store.tables import (
    Case,
    CaseText,
    Decision,
    DecisionText,
    Event,
    LogRow,
    OutboxRow,
    Outcome,
    Source,
    Told,
    WriteKind,
    WriteState,
)
from rules import Source as RuleSource

SPAN = timedelta(days=84)
WAITING = 200  # in each community's queue, at most
GATE_CASES = 20_000  # the gate's size does not grow with its evidence, so it hears only the latest
RULES = {
    "Be civil": "Do not insult other people.",
    "No advertising": "Do not sell or promote anything.",
    "Stay on topic": "Keep it relevant.",
    "No spoilers": "Hide anything that gives away an ending.",
    "No reposts": "Search before you post.",
    "No medical advice": "Send people to a doctor instead.",
    "No low effort": "Add something to the conversation.",
    "No politics": "Keep elections and parties out of it.",
}
WORDS = (  # noqa: SIM905
    "the a and to of you it is that this not for with have was but they just like what about "
    "people think really would know time good never always because garden book film water soil "
    "season wrong right thread source money price shop link ending doctor election read write"
).split()
_TABLES = (Case, CaseText, Decision, DecisionText, LogRow, OutboxRow, Event)


def community_names(communities: int) -> list[str]:
    return [f"community{number:02}" for number in range(communities)]


def build_store(
    store: Store,
    decisions: int,
    communities: int = 1,
    *,
    now: datetime | None = None,
    embedder: Embedder | None = None,
) -> list[str]:
    """Fill an empty store with the twelve weeks up to `now`, and name its communities."""
    now, settings, names = now or real_time(), Settings(), community_names(communities)
    embedder = embedder or Embedder(settings.precedents.embedding_model)
    maker = _Maker(embedder, names, settings)
    page = "# Rules\n\n" + "\n\n".join(f"## {title}\n\n{body}" for title, body in RULES.items())
    with store.write() as session:
        for name in names:
            community = ensure_community(session, name, now - SPAN)
            save_rules(session, name, [RuleSource.from_text("rules.md", page)], now - SPAN)
            terms = terms_of(session, settings, name, PrecedentAuditor(), embedder.name)
            community.basis, community.epoch = terms.basis, 1
    decided = decisions - min(WAITING * communities, decisions // 10)
    for start in range(0, decisions, 10_000):
        for number in range(start + 1, min(start + 10_000, decisions) + 1):
            at = now - SPAN * (1 - number / (decisions + 1))
            maker.add(number, at, waiting=number > decided, recent=number > decisions - GATE_CASES)
        with store.write() as session:
            for table in _TABLES:
                if rows := maker.rows.pop(table, None):
                    session.connection().execute(insert(table), rows)
    with store.write() as session:
        for name in names:
            community = lock_community(session, name)
            community.gate, community.precedent_revision = maker.gates[name].dump(), decisions
            community.log_read_until = community.last_poll_at = community.last_item_at = now
            session.add(Told(community=name, topic="digest", mark=now.toordinal() - 1))
        if store.path is None:  # ids were given by hand, so PostgreSQL's counters lag
            for table in ("cases", "decision"):
                session.execute(text(f"SELECT setval('{table}_id_seq', {decisions + 1})"))
            session.execute(text("ANALYZE"))
    return names


class _Maker:
    def __init__(self, embedder, names, settings):
        self.random = random.Random(0)
        self.names, self.embedder = names, embedder.name
        self.texts = [self._sentence() for _ in range(2000)]
        self.fingerprints = embedder.embed(self.texts[:32])
        self.gates = {name: Gate(settings.gate) for name in names}
        self.rows = defaultdict(list)

    def _sentence(self):
        length = 3 + min(int(self.random.lognormvariate(3.3, 0.9)), 1500)
        return " ".join(self.random.choices(WORDS, k=length)).capitalize() + "."

    def add(self, number, at, *, waiting, recent):
        chance, pick = self.random.random, self.random.choice
        name, item_id, body = (
            self.names[number % len(self.names)],
            f"t1_{number:x}",
            pick(self.texts),
        )
        action = Action.REMOVE if chance() < 0.45 else Action.APPROVE
        place = min(int(self.random.expovariate(0.5)), len(RULES) - 1)
        cited = f"C{place + 1}" if action is Action.REMOVE or chance() < 0.3 else NO_RULE
        cell = Cell(action, cited if action is Action.REMOVE else NO_RULE, int(chance() < 0.5))
        level = 1 if chance() < 0.95 - 0.05 * place else pick((2, 2, 3))
        clear, blind = level == 1, chance() < 0.3
        would_act = clear and cell.rule == "C1" and not cell.tier
        acted = would_act and not blind and not waiting
        dissent = chance() < (0.01 + 0.03 * place if clear else 0.4)
        verdict = None if waiting or acted else action.opposite if dissent else action
        named = verdict is Action.REMOVE and chance() < 0.5
        counted = blind and clear and verdict is not None
        decided_at = at + timedelta(seconds=20)
        self.rows[Case].append(
            {"id": number, "community": name, "item_id": item_id, "kind": "comment"}
            | {"post_id": f"t3_{number // 40:x}", "digest": f"{number:064x}", "arrived_at": at}
            | {"live": True, "waiting": waiting, "audited": True, "blind": blind, "holds": []}
            | {"verdict": verdict, "verdict_at": verdict and decided_at}
            | {"verdict_by": verdict and f"moderator{number % 7}"}
            | {"verdict_reason": list(RULES)[place] if named else None}
            | {"verdict_rule": f"C{place + 1}" if named else None}
            | {"precedent_revision": number if verdict else 0}
        )
        self.rows[CaseText].append(
            {"case_id": number, "author": f"user{number % 9973}", "body": body}
            | {"post": pick(self.texts), "parent": pick(self.texts) if chance() < 0.6 else ""}
            | {"embedder": self.embedder, "fingerprint": pick(self.fingerprints)}
        )
        earlier = range(number - len(self.names), 0, -len(self.names))[:5]
        outcome = Outcome.ACTED if acted else Outcome.NOTHING if blind else Outcome.TRACED
        self.rows[Decision].append(
            {"id": number, "case_id": number, "community": name, "source": Source.BOT}
            | {"hidden": blind and waiting, "at": at, "arrived_at": at, "rulebook_version": 1}
            | {"auditor": PrecedentAuditor.name, "proposed": action, "proposed_rule": cell.rule}
            | {"proposed_by": "precedent", "p_remove": chance(), "settled": not cell.tier}
            | {"tier": cell.tier, "score": 1 - 0.5 * cell.tier, "weighed": []}
            | {"precedents": [(each, 0.7) for each in earlier], "precedent_weight": "medium"}
            | {"citation": cited, "inverse": level == 2, "level": level, "clear": clear}
            | {"doubts": [[], [Doubt.BORDERLINE], [Doubt.UNSUPPORTED]][level - 1], "holds": []}
            | {"epoch": 1, "live": True, "would_act": would_act, "outcome": outcome}
            | {"dissent": dissent if counted else None}
        )
        self.rows[DecisionText].append(
            {"decision_id": number, "reasoning": pick(self.texts), "evidence": body[:30]}
        )
        if not waiting:
            self.rows[LogRow].append(
                {"entry_id": f"ModAction_{number}", "community": name, "item_id": item_id}
                | {"at": decided_at, "kind": f"{verdict or action}comment", "human": not acted}
                | {"moderator": "modgate" if acted else f"moderator{number % 7}"}
            )
        if outcome is not Outcome.NOTHING:
            self._add_write(number, name, item_id, at, acted=acted)
        if recent:
            gate = self.gates[name]
            gate.record_audit(cell, defensible=level < 3, ambiguous=level == 2, clear=clear, at=at)
            if clear and gate.take_probe():
                gate.record_probe(failed=False, at=at)
            if counted:
                gate.record_verdict(cell, dissent=dissent, proposed_at=at, at=at)

    def _add_write(self, number, name, item_id, at, *, acted):
        self.rows[OutboxRow].append(
            {"community": name, "key": f"{'action' if acted else 'trace'}:{number}"}
            | {"kind": WriteKind.ACTION if acted else WriteKind.REPORT, "state": WriteState.DONE}
            | {"created_at": at, "due_at": at, "sent_at": at, "account": "modgate"}
            | {"case_id": number, "decision_id": number, "item_id": item_id}
            | {"action": Action.REMOVE if acted else None, "log_id": None}
        )
        if acted:
            self.rows[Event].append(
                {"community": name, "at": at, "kind": "removed", "case_id": number}
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path, help="a new SQLite file")
    parser.add_argument("--decisions", type=int, default=200_000)
    parser.add_argument("--communities", type=int, default=1)
    options = parser.parse_args()
    if options.file.exists():
        parser.error(f"{options.file} exists already; name a new file")
    with Store.at(options.file) as store:
        build_store(store, options.decisions, options.communities)
    print(f"{options.file}: {options.file.stat().st_size / 2**20:,.0f} MB")


if __name__ == "__main__":
    main()
