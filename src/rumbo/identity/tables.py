from sqlalchemy import Index, LargeBinary, PrimaryKeyConstraint

from rumbo.db.schema import Instant, required, tenant_table

tenant_table(
    "seen_messages",
    # Of the `messageId`.
    required("digest", LargeBinary),
    required("created_at", Instant, "now()"),
    PrimaryKeyConstraint("project_id", "digest"),
    Index("seen_messages_by_age", "created_at"),
)
