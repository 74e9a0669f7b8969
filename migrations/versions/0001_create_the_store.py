"""Create the store."""

import sqlalchemy as sa
import sqlmodel.sql.sqltypes
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "community",
        sa.Column("name", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("origin", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("since", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("blind_secret", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("basis", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("gate", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("tuned_through", sa.Integer(), nullable=False),
        sa.Column("precedent_revision", sa.Integer(), nullable=False),
        sa.Column("paused_by", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("moderators", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("log_read_until", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("last_poll_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("last_item_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("problems", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_community")),
    )
    op.create_table(
        "console_pass",
        sa.Column("digest", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("moderator", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("communities", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("is_invitation", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_console_pass")),
    )
    with op.batch_alter_table("console_pass", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_console_pass_moderator"), ["moderator"], unique=False)

    op.create_table(
        "erased_item",
        sa.Column("item_id", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.PrimaryKeyConstraint("item_id", name=op.f("pk_erased_item")),
    )
    op.create_table(
        "heard_message",
        sa.Column("id", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("thread_id", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_heard_message")),
    )
    with op.batch_alter_table("heard_message", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_heard_message_thread_id"), ["thread_id"], unique=False)

    op.create_table(
        "model_batch",
        sa.Column("tag", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("model", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("server", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("held", sa.Float(), nullable=False),
        sa.Column("batch_id", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("manifest", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("tag", name=op.f("pk_model_batch")),
    )
    op.create_table(
        "model_calibration",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("model", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("calibration", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_calibration")),
    )
    with op.batch_alter_table("model_calibration", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_model_calibration_model"), ["model"], unique=False)

    op.create_table(
        "model_call",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("case_id", sa.Integer(), nullable=True),
        sa.Column("unfiled", sa.Boolean(), nullable=False),
        sa.Column("model", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("cost", sa.Float(), nullable=False),
        sa.Column("reply", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_call")),
    )
    with op.batch_alter_table("model_call", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_model_call_at"), ["at"], unique=False)
        batch_op.create_index(batch_op.f("ix_model_call_case_id"), ["case_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_model_call_key"), ["key"], unique=False)
        batch_op.create_index(batch_op.f("ix_model_call_unfiled"), ["unfiled"], unique=False)

    op.create_table(
        "scrub",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("done_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_scrub")),
    )
    op.create_table(
        "api_token",
        sa.Column("digest", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("name", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("created_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["community.name"], name=op.f("fk_api_token_community")
        ),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_api_token")),
        sa.UniqueConstraint("name", name=op.f("uq_api_token_name")),
    )
    op.create_table(
        "cases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("item_id", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("kind", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("post_id", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("parent_id", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("digest", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("edited_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("arrived_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("erased_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("checked_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("holds", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("automod_reason", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("audited", sa.Boolean(), nullable=False),
        sa.Column("blind", sa.Boolean(), nullable=True),
        sa.Column(
            "verdict",
            sa.Enum("remove", "approve", name="action", native_enum=False, length=32),
            nullable=True,
        ),
        sa.Column("verdict_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("verdict_by", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("verdict_reason", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("verdict_rule", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("review", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("review_rule", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("review_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("review_by", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("precedent_revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["community"], ["community.name"], name=op.f("fk_cases_community")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cases")),
    )
    with op.batch_alter_table("cases", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_cases_community_arrived_at"), ["community", "arrived_at"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_cases_community_precedent_revision"),
            ["community", "precedent_revision"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_cases_community_waiting_arrived_at"),
            ["community", "waiting", "arrived_at"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_cases_item_id_community"), ["item_id", "community"], unique=False
        )
        batch_op.create_index(
            "ix_cases_reviewable",
            ["community", "verdict_at"],
            unique=False,
            sqlite_where=sa.text("verdict IS NOT NULL AND review IS NULL AND erased_at IS NULL"),
            postgresql_where=sa.text(
                "verdict IS NOT NULL AND review IS NULL AND erased_at IS NULL"
            ),
        )

    op.create_table(
        "event",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("kind", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("by", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("subject", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("reason", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["community"], ["community.name"], name=op.f("fk_event_community")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_event")),
    )
    with op.batch_alter_table("event", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_event_case_id"), ["case_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_event_community_at_kind"), ["community", "at", "kind"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_event_kind_community"), ["kind", "community"], unique=False
        )

    op.create_table(
        "log_row",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("entry_id", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("item_id", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("moderator", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("kind", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("human", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["community.name"], name=op.f("fk_log_row_community")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_log_row")),
        sa.UniqueConstraint("entry_id", name=op.f("uq_log_row_entry_id")),
    )
    with op.batch_alter_table("log_row", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_log_row_item_id"), ["item_id"], unique=False)

    op.create_table(
        "outbox",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("key", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum(
                "action",
                "verify",
                "reason",
                "notice_comment",
                "notice_modmail",
                "restore",
                "clear_report",
                "undo",
                "requeue",
                "retract",
                "report",
                "note",
                "comment",
                "hide_comment",
                "delete_comment",
                "delete_note",
                "modmail",
                name="writekind",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column(
            "state",
            sa.Enum(
                "queued",
                "sending",
                "done",
                "dropped",
                name="writestate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("created_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("due_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("by", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("reason", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=True),
        sa.Column("decision_id", sa.Integer(), nullable=True),
        sa.Column("item_id", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("parent_id", sa.Integer(), nullable=True),
        sa.Column(
            "action",
            sa.Enum("remove", "approve", name="action", native_enum=False, length=32),
            nullable=True,
        ),
        sa.Column("spam", sa.Boolean(), nullable=False),
        sa.Column("author", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("body", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("thread_id", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("was_filtered", sa.Boolean(), nullable=False),
        sa.Column("was_approved_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("log_mark", sa.Integer(), nullable=True),
        sa.Column("account", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("sent_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("lands_by", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.Column("result_id", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("log_id", sa.Integer(), nullable=True),
        sa.Column("watched", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["community.name"], name=op.f("fk_outbox_community")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbox")),
        sa.UniqueConstraint("community", "key", name=op.f("uq_outbox_community_key")),
    )
    with op.batch_alter_table("outbox", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_outbox_community_kind_sent_at"),
            ["community", "kind", "sent_at"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_outbox_decision_id"), ["decision_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_outbox_item_id"), ["item_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_outbox_state_kind"), ["state", "kind"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_outbox_watched_kind"), ["watched", "kind"], unique=False
        )

    op.create_table(
        "rulebook_version",
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("rulebook", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["community.name"], name=op.f("fk_rulebook_version_community")
        ),
        sa.PrimaryKeyConstraint("community", "version", name=op.f("pk_rulebook_version")),
    )
    op.create_table(
        "told",
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("topic", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("mark", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["community"], ["community.name"], name=op.f("fk_told_community")),
        sa.PrimaryKeyConstraint("community", "topic", name=op.f("pk_told")),
    )
    op.create_table(
        "undo_request",
        sa.Column("message_id", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("by", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("since", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("actions", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("confirmed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["community.name"], name=op.f("fk_undo_request_community")
        ),
        sa.PrimaryKeyConstraint("message_id", name=op.f("pk_undo_request")),
    )
    op.create_table(
        "case_text",
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("author", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("title", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("body", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("url", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("has_media", sa.Boolean(), nullable=False),
        sa.Column("post", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("post_author", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("parent", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("parent_author", sqlmodel.sql.sqltypes.AutoString(), nullable=True),
        sa.Column("embedder", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name=op.f("fk_case_text_case_id")),
        sa.PrimaryKeyConstraint("case_id", name=op.f("pk_case_text")),
    )
    op.create_table(
        "decision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column(
            "source",
            sa.Enum(
                "bot",
                "automod",
                "moderator",
                "caller",
                "probe",
                name="source",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("hidden", sa.Boolean(), nullable=False),
        sa.Column("at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("arrived_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=False),
        sa.Column("rulebook_version", sa.Integer(), nullable=False),
        sa.Column("auditor", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column(
            "proposed",
            sa.Enum("remove", "approve", name="action", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("proposed_rule", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("proposed_by", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("p_remove", sa.Float(), nullable=False),
        sa.Column("settled", sa.Boolean(), nullable=False),
        sa.Column("precedents", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("citation", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("precedent_weight", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("inverse", sa.Boolean(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("level_log_confidence", sa.Float(), nullable=True),
        sa.Column("citation_entropy", sa.Float(), nullable=True),
        sa.Column("inverse_probability", sa.Float(), nullable=True),
        sa.Column("stability", sa.Float(), nullable=True),
        sa.Column("clear", sa.Boolean(), nullable=False),
        sa.Column("doubts", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("holds", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=True),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("would_act", sa.Boolean(), nullable=False),
        sa.Column("gate_reason", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("dissent", sa.Boolean(), nullable=True),
        sa.Column("probe_failed", sa.Boolean(), nullable=True),
        sa.Column(
            "outcome",
            sa.Enum(
                "pending",
                "acted",
                "traced",
                "nothing",
                name="outcome",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("outcome_reason", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("reversed_at", sqlmodel.sql.sqltypes.UTCDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name=op.f("fk_decision_case_id")),
        sa.ForeignKeyConstraint(
            ["community"], ["community.name"], name=op.f("fk_decision_community")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_decision")),
    )
    with op.batch_alter_table("decision", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_decision_case_id"), ["case_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_decision_community_source_current_arrived_at"),
            ["community", "source", "current", "arrived_at"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_decision_outcome_community"), ["outcome", "community"], unique=False
        )

    op.create_table(
        "job",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("community", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column(
            "source",
            sa.Enum(
                "bot",
                "automod",
                "moderator",
                "caller",
                "probe",
                name="source",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column(
            "action",
            sa.Enum("remove", "approve", name="action", native_enum=False, length=32),
            nullable=True,
        ),
        sa.Column("rule", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name=op.f("fk_job_case_id")),
        sa.ForeignKeyConstraint(["community"], ["community.name"], name=op.f("fk_job_community")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_job")),
        sa.UniqueConstraint("case_id", "source", name=op.f("uq_job_case_id_source")),
    )
    with op.batch_alter_table("job", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_job_community_priority_id"),
            ["community", "priority", "id"],
            unique=False,
        )

    op.create_table(
        "decision_text",
        sa.Column("decision_id", sa.Integer(), nullable=False),
        sa.Column("reasoning", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.Column("evidence", sqlmodel.sql.sqltypes.AutoString(), nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decision.id"], name=op.f("fk_decision_text_decision_id")
        ),
        sa.PrimaryKeyConstraint("decision_id", name=op.f("pk_decision_text")),
    )
