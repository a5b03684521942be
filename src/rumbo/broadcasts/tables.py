from sqlalchemy import JSON, BigInteger, Index, PrimaryKeyConstraint, Text, Uuid

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "broadcasts",
    serial(),
    required("plan", JSON),
    # draft, scheduled, started, cancelled or failed. Once started, its execution knows the rest.
    required("state", Text),
    optional("version_id", BigInteger),
    optional("starts_at", Instant),
    optional("execution_id", BigInteger),
    optional("error", Text),
    required("actor", JSON),
    required("created_at", Instant),
    Index("broadcasts_in_order", "project_id", "id"),
)

# Sends of the same message share a version, and so are compiled once.
tenant_table(
    "message_versions",
    required("digest", Uuid),
    required("version_id", BigInteger),
    PrimaryKeyConstraint("project_id", "digest"),
)
