"""Score decisions, relate cases, and start each gate again on evidence that is sound."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlmodel.sql.sqltypes import AutoString, UTCDateTime

revision = "0002"
down_revision = "0001"

_JSON = sa.JSON(none_as_null=True)
_WORD = sa.String(32)
_RESTARTED = "The bot was upgraded, and now asks more of its evidence."
_ACTIONS = {"remove": "Removals", "approve": "Approvals"}


def upgrade() -> None:
    _add("case_text", AutoString(), "", "flair", "domains", "queued_by")
    _add("cases", _WORD, None, "verdict_discount")
    _add("cases", sa.Boolean(), sa.false(), "tried", "verdict_changed")
    _add("community", _JSON, "{}", "voided", "answering", "accounts")
    _add("community", UTCDateTime(), None, "log_checked_at")
    _add("community", sa.Integer(), "0", "log_checked_through")
    _add("decision", AutoString(), "comment", "kind")
    _add("decision", sa.Boolean(), sa.false(), "has_link")
    _add("decision", sa.Float(), None, "score")
    _add("decision", sa.Integer(), "0", "tier")
    _add("decision", _JSON, "[]", "weighed")
    _add("decision", _WORD, "independent", "relation")
    _add("decision", sa.Integer(), None, "copy_of")
    op.create_index("ix_decision_copy_of", "decision", ["copy_of"])

    op.execute(
        "UPDATE decision SET kind = 'post' "
        "WHERE case_id IN (SELECT id FROM cases WHERE kind = 'post')"
    )
    op.execute("""UPDATE decision SET has_link = TRUE WHERE CAST(holds AS TEXT) LIKE '%"link"%'""")
    # A reply that no stored audit asked for was made for a trial.
    op.execute(
        "UPDATE cases SET tried = TRUE WHERE id IN (SELECT case_id FROM model_call WHERE unfiled)"
    )
    op.execute(
        "UPDATE community SET log_checked_at = last_poll_at, "
        "log_checked_through = (SELECT COALESCE(MAX(id), 0) FROM log_row)"
    )
    _release_links()
    _restart_gates()


def _add(table: str, kind: sa.types.TypeEngine[Any], default: Any, *names: str) -> None:
    for name in names:
        op.add_column(
            table, sa.Column(name, kind, nullable=default is None, server_default=default)
        )


def _release_links() -> None:
    """Whether a link holds an item now depends on what is proposed, so it is the audit's to say."""
    cases, connection = sa.table("cases", sa.column("id"), sa.column("holds", _JSON)), op.get_bind()
    linked = connection.execute(
        cases.select().where(sa.cast(cases.c.holds, sa.Text).like('%"link"%'))
    )
    rows = [{"case": id_, "kept": [h for h in holds if h != "link"]} for id_, holds in linked.all()]
    if rows:
        update = cases.update().where(cases.c.id == sa.bindparam("case"))
        connection.execute(update.values(holds=sa.bindparam("kept")), rows)


def _restart_gates() -> None:
    """The old counts mix in copies, history and apps. What failed, and when, is kept."""
    documents = sa.column("gate", _JSON), sa.column("voided", _JSON)
    community = sa.table("community", sa.column("name"), sa.column("epoch"), *documents)
    connection = op.get_bind()
    for name, epoch, gate, _ in connection.execute(community.select()).all():
        if gate:
            _record_restart(name, gate["records"])
        connection.execute(
            community.update()
            .where(community.c.name == name)
            .values(
                epoch=epoch + 1,
                voided={"post": epoch + 1, "comment": epoch + 1},
                gate=gate and {"records": _failures(gate["records"])},
            )
        )


def _record_restart(community: str, records: list[dict[str, Any]]) -> None:
    """The bot tells moderators of these events when it next runs."""
    was_open = {record["cohort"]["action"] for record in records if record["open"]}
    subjects = [f"{words} across the community" for a, words in _ACTIONS.items() if a in was_open]
    events = [("upgraded", ""), *(("gate_shut", subject) for subject in subjects)]
    common = {"community": community, "by": "modgate", "reason": _RESTARTED}
    columns = (sa.column(name, AutoString()) for name in (*common, "kind", "subject"))
    table = sa.table("event", sa.column("at", UTCDateTime()), *columns)
    now = datetime.now(UTC)
    op.bulk_insert(table, [common | {"at": now, "kind": k, "subject": s} for k, s in events])


def _failures(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One record for each rule and action, of those that were once shut for failing."""
    failed: dict[tuple[str, str | None], dict[str, Any]] = {}
    for old in records:
        if old["shut_at"] is not None:
            key = old["cohort"]["action"], old["cohort"]["rule"]
            new = failed.setdefault(key, {"group": [*key, 0, 2, None, None], "shut_at": 0})
            new["shut_at"] = max(new["shut_at"], old["shut_at"])
            new["barred"] = new.get("barred") or old["barred"]
            new["shut_reason"] = new.get("shut_reason") or old["shut_reason"]
    return list(failed.values())
