from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    PrimaryKeyConstraint,
    Text,
    Uuid,
    text,
)

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "executions",
    # The id of its lane.
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    required("workflow_id", BigInteger),
    required("version_id", BigInteger),
    required("kind", Text),
    required("state", Text, "'running'"),
    optional("audience", JSON),
    required("shared_context", JSON),
    required("created_at", Instant),
    # By the real clock: since when no more runs can enter, and when the last had ended.
    optional("sealed_at", Instant),
    optional("retired_at", Instant),
    Index("executions_by_workflow", "workflow_id", "id"),
    Index("executions_in_order", "project_id", "id"),
    Index("executions_to_retire", "sealed_at", postgresql_where=text("retired_at IS NULL")),
)

tenant_table(
    "runs",
    serial(primary_key=False),
    required("execution_id", BigInteger),
    required("workflow_id", BigInteger),
    required("version_id", BigInteger),
    optional("subscriber_id", BigInteger),
    optional("entry_key", Text),
    required("status", Text, "'running'"),
    required("paused", Boolean, "false"),
    required("node", Integer, "0"),
    required("sequence", Integer, "0"),
    optional("wake_at", Instant),
    optional("context", JSON),
    optional("visits", JSON),
    optional("memo", JSON),
    optional("error", Text),
    # A line of JSON per turn, so that it is appended to without being read.
    required("trail", Text, "''"),
    required("created_at", Instant),
    optional("ended_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
    Index("runs_by_execution", "execution_id", "id"),
    Index("runs_by_subscriber", "subscriber_id"),
    Index(
        "runs_by_entry_key",
        *("workflow_id", "entry_key"),
        postgresql_where=text("entry_key IS NOT NULL"),
    ),
    Index(
        "runs_due",
        *("execution_id", "wake_at"),
        postgresql_where=text("wake_at IS NOT NULL AND NOT paused"),
    ),
    Index("runs_stuck", "project_id", "id", postgresql_where=text("status = 'paused_error'")),
)

tenant_table(
    "signals",
    required("execution_id", BigInteger),
    required("run_id", BigInteger),
    serial(primary_key=False),
    required("kind", Text),
    optional("sequence", Integer),
    required("data", JSON),
    PrimaryKeyConstraint("execution_id", "run_id", "id"),
)

# Each batch appends its differences, so that workers never wait for one another's counter.
tenant_table(
    "run_counts",
    required("execution_id", BigInteger),
    required("version_id", BigInteger),
    required("node", Integer),
    required("measure", Text),
    required("amount", BigInteger),
    required("compacted", Boolean, "false"),
    Index("run_counts_by_execution", "execution_id"),
    Index("run_counts_to_compact", "execution_id", postgresql_where=text("NOT compacted")),
)

tenant_table(
    "refused_entries",
    serial(primary_key=False),
    required("workflow_id", BigInteger),
    required("version_id", BigInteger),
    required("execution_id", BigInteger),
    optional("subscriber_id", BigInteger),
    required("reason", Text),
    optional("evidence", JSON),
    required("created_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
    Index("refused_entries_by_subscriber", "subscriber_id"),
    Index("refused_entries_by_workflow", "workflow_id", "id"),
)

# The keys, hashed, for which `flow.for_each` has started a workflow.
tenant_table(
    "started_items",
    required("workflow_id", BigInteger),
    required("digest", Uuid),
    PrimaryKeyConstraint("workflow_id", "digest"),
)
