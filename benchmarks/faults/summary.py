"""What happened in a run, and whether it was enough to prove anything."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.faults.checks import bot_verdicts
from benchmarks.faults.killer import Moment
from benchmarks.faults.plan import Plan
from benchmarks.faults.record import Record
from benchmarks.faults.run import FAILING_SHARE, REDDIT_FAULTS

_VERDICT_WRITES = ("remove", "spam", "approve")


def counts(record: Record) -> dict[str, Counter[str]]:
    verdicts = (verdict for thing in record.things.values() for verdict in bot_verdicts(thing))
    return record.counts | {
        "The bot's verdicts": Counter("repair" if v.is_repair else v.action for v in verdicts),
        "Its other writes": Counter(w.kind for w in record.writes if w.kind not in _VERDICT_WRITES),
        "The gate": Counter(e.kind for e in record.claims.events if e.kind.startswith("gate_")),
    }


def shortfalls(record: Record, plan: Plan) -> Iterator[str]:
    """What the run had too little of. A bot that does nothing would pass most of the checks."""
    found = counts(record)
    verdicts, races = found["The bot's verdicts"], found["Moderators' races"]
    needs = {
        "actions": (verdicts["remove"] + verdicts["approve"], plan.items / 12),
        "removals": (verdicts["remove"], plan.items / 400),
        "approvals": (verdicts["approve"], plan.items / 400),
        "repairs": (verdicts["repair"], plan.items / 200),
        "races": (races.total(), plan.items / 40),
        "kills": (found["Kills"].total(), plan.kills),
        "shuttings of the gate": (found["The gate"]["gate_shut"], 1),
        **{f"kills {moment}": (found["Kills"][moment], plan.kills // 8) for moment in Moment},
        **{f"faults of kind {f}": (found["Reddit requests"][f], 1) for f in REDDIT_FAULTS},
        **{
            f"writes of kind {kind}": (found["Its other writes"][kind], 1)
            for kind in ("report", "note", "delete_note", "removal_reason", "removal_message")
        },
    }
    for name in ("Reddit requests", "Model requests"):
        total = found[name].total()
        needs[f"failed {name}"] = total - found[name]["answered"], total * FAILING_SHARE * 0.8
    for name, (had, needed) in needs.items():
        if had < needed:
            yield f"{name}: {had}, where it takes {needed:.0f}"
