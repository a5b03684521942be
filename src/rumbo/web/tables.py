from sqlalchemy import Index, LargeBinary, PrimaryKeyConstraint

from rumbo.db.schema import Instant, optional, required, tenant_table

tenant_table(
    "idempotency_keys",
    required("key_hash", LargeBinary),
    required("request_hash", LargeBinary),
    optional("answer", LargeBinary),
    required("created_at", Instant, "now()"),
    PrimaryKeyConstraint("project_id", "key_hash"),
    Index("idempotency_keys_by_age", "created_at"),
)
