from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Computed,
    Float,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Text,
    text,
)

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

HANDED_OVER = "action IN ('created', 'reassigned')"
_OPEN = text("closed_at IS NULL")


def _where_set(column: str, *then: str) -> Index:
    return Index(
        f"tasks_by_{column}", column, *then, postgresql_where=text(f"{column} IS NOT NULL")
    )


tenant_table(
    "tasks",
    serial(primary_key=False),
    required("title", Text),
    optional("description", Text),
    optional("object", Text),
    optional("record_id", Text),
    # What the question prints of its record, and how that differed when it was decided.
    optional("quotes", JSON),
    optional("record_changes", JSON),
    optional("subscriber_id", BigInteger),
    optional("assigned_role", Text),
    optional("assigned_member", Text),
    required("priority", Integer),
    # The inbox's order and cursor: by priority, then by age.
    Column("rank", BigInteger, Computed("(priority::bigint << 56) + id", persisted=True)),
    required("options", JSON),
    required("require_comment", Boolean),
    optional("notify", JSON),
    optional("due_at", Instant),
    optional("escalate_after_minutes", Float),
    optional("escalate_to_role", Text),
    optional("escalate_to_member", Text),
    optional("escalated_at", Instant),
    optional("on_resolve_workflow", Text),
    optional("callback_connector", Text),
    # Without its query, which is sealed with the secret.
    optional("callback_url", Text),
    optional("sealed_callback", LargeBinary),
    optional("correlation_id", Text),
    optional("source", Text),
    optional("execution_id", BigInteger),
    optional("run_id", BigInteger),
    optional("awaited", Integer),
    required("status", Text, "'pending'"),
    optional("outcome", Text),
    optional("comment", Text),
    # A member's email, or the name of a key.
    optional("decided_by", Text),
    optional("decided_by_name", Text),
    # When its decision applies or, while it is pending, when it escalates or expires.
    optional("timer_at", Instant),
    required("created_at", Instant),
    optional("closed_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
    Index("tasks_by_record", "project_id", "object", "record_id", "rank"),
    Index("tasks_open", "project_id", "rank", postgresql_where=_OPEN),
    Index("tasks_open_by_member", "project_id", "assigned_member", "rank", postgresql_where=_OPEN),
    Index("tasks_open_by_role", "project_id", "assigned_role", "rank", postgresql_where=_OPEN),
    Index("tasks_due", "project_id", "timer_at", postgresql_where=text("timer_at IS NOT NULL")),
    _where_set("subscriber_id"),
    _where_set("run_id"),
    _where_set("correlation_id"),
)

tenant_table(
    "task_log",
    required("task_id", BigInteger),
    serial(primary_key=False),
    required("action", Text),
    required("actor", Text),
    optional("comment", Text),
    optional("detail", Text),
    required("at", Instant),
    PrimaryKeyConstraint("task_id", "id"),
    Index("task_log_by_actor", "project_id", "actor", postgresql_where=text(HANDED_OVER)),
)
