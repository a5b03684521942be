from sqlalchemy import BigInteger, Index, PrimaryKeyConstraint, Text

from rumbo.db.schema import Instant, optional, required, tenant_table

# What re-entry rules need of runs that have been removed.
tenant_table(
    "past_entries",
    required("workflow_id", BigInteger),
    optional("subscriber_id", BigInteger),
    optional("entry_key", Text),
    required("ended_at", Instant),
    Index(
        "past_entries_by_identity",
        *("subscriber_id", "workflow_id", "entry_key"),
        unique=True,
        postgresql_nulls_not_distinct=True,
    ),
)

# What removed runs and deliveries add to their workflow's report.
tenant_table(
    "past_measures",
    required("workflow_id", BigInteger),
    required("quarter", Instant),
    required("measure", Text),
    required("amount", BigInteger),
    PrimaryKeyConstraint("workflow_id", "quarter", "measure"),
)

# What removed deliveries add to their broadcast's results.
tenant_table(
    "past_broadcast_results",
    required("execution_id", BigInteger),
    required("status", Text),
    required("amount", BigInteger),
    required("clicked", BigInteger),
    required("unsubscribed", BigInteger),
    PrimaryKeyConstraint("execution_id", "status"),
)
