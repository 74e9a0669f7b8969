"""Audited cases written straight into a store, for tests of what reads them."""

from datetime import UTC, datetime, timedelta
from itertools import count

from bot.items import Action
from bot.reports.build import build_report
from bot.settings import Settings
from bot.store.communities import ensure_community
from bot.store.rulebooks import save_rules
from bot.store.tables import Case, CaseText, Community, Decision, DecisionText, Source
from rules import Source as RulesSource
from tests.support.world import NAME, RULES

NOW = datetime(2027, 1, 11, 9, tzinfo=UTC)  # a Monday


class Records:
    def __init__(self, store, embedder, titles=tuple(rule.title for rule in RULES)):
        self.store, self.embedder, self._serial = store, embedder, count(1)
        draft = "<!-- Draft rules. -->\n" + "".join(f"## {t}\nAs it says.\n" for t in titles)
        with store.write() as session:
            ensure_community(session, NAME, NOW - timedelta(3)).last_poll_at = NOW
            save_rules(session, NAME, [RulesSource.from_text("rules.md", draft)], NOW)

    def add(self, number=1, *, text=None, days_ago=1, case=None, moderators=None, **audit):
        """Alike cases; `moderators` holds the audit of the opposite action. Returns their ids."""
        at = NOW - timedelta(days_ago)
        ids = [f"t1_i{next(self._serial)}" for _ in range(number)]
        # Any fingerprint serves where the text does not matter, and needs no embedding model.
        [fingerprint] = self.embedder.embed([text]) if text else [bytes(range(1, 256))]
        audit = {"proposed": Action.REMOVE} | audit
        audits = [audit]
        if moderators is not None:
            opposite = audit["proposed"].opposite
            audits.append({"source": Source.MODERATOR, "proposed": opposite} | moderators)
            case = {"verdict": opposite} | (case or {})
        with self.store.write() as session:
            for item in ids:
                fields = {"kind": "comment", "post_id": "t3_p", "arrived_at": at} | (case or {})
                made = Case(community=NAME, item_id=item, **fields)
                session.add(made)
                session.flush()
                body = text or "Private words"
                session.add(
                    CaseText(case_id=made.id, body=body, embedder="e", fingerprint=fingerprint)
                )
                for each in audits:
                    decision = _decision(made, **each)
                    session.add(decision)
                    session.flush()
                    session.add(
                        DecisionText(decision_id=decision.id, reasoning="Why", evidence=body)
                    )
        return ids

    def settings(self, sections=None, **community):
        return Settings(community=[{"name": NAME, **community}], **sections or {})

    def report(self, *, days=7, sections=None, **community):
        with self.store.read() as session:
            stored = session.get_one(Community, NAME)
            settings = self.settings(sections, **community)
            return build_report(session, settings, stored, until=NOW, days=days)


def _decision(case, rule="C1", **fields):
    usual = {
        "source": Source.BOT,
        "auditor": "scripted",
        "proposed_rule": rule,
        "citation": rule,
        "level": 2 if fields.get("inverse") else 1,
        "inverse": False,
        "doubts": [],
        "holds": [],
        "clear": False,
        "epoch": 1,
        "live": True,
    }
    return Decision(
        case_id=case.id,
        community=NAME,
        at=case.arrived_at,
        arrived_at=case.arrived_at,
        rulebook_version=1,
        proposed_by="model",
        p_remove=0.5,
        settled=False,
        precedents=[],
        precedent_weight="low",
        **usual | fields,
    )
