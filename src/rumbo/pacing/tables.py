from sqlalchemy import BigInteger, Index, PrimaryKeyConstraint, Text

from rumbo.db.schema import Instant, optional, required, tenant_table

tenant_table(
    "conversions",
    required("run_id", BigInteger),
    required("workflow_id", BigInteger),
    required("subscriber_id", BigInteger),
    required("created_at", Instant),
    PrimaryKeyConstraint("run_id"),
    Index("conversions_by_workflow", "workflow_id", "created_at"),
    Index("conversions_by_subscriber", "subscriber_id"),
)

tenant_table(
    "branches_taken",
    required("workflow_id", BigInteger),
    required("step", Text),
    required("run_id", BigInteger),
    required("branch", Text),
    optional("subscriber_id", BigInteger),
    required("created_at", Instant),
    PrimaryKeyConstraint("workflow_id", "step", "run_id"),
    Index("branches_taken_by_workflow", "workflow_id", "created_at"),
    Index("branches_taken_by_subscriber", "subscriber_id"),
)
