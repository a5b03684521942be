from sqlalchemy import BigInteger, Boolean, Index, LargeBinary, PrimaryKeyConstraint, Text, text

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "opt_outs",
    required("subscriber_id", BigInteger),
    required("channel", Text),
    # Empty for all topics.
    required("topic", Text),
    PrimaryKeyConstraint("subscriber_id", "channel", "topic"),
)

tenant_table(
    "erased_opt_outs",
    # Of an erased person's external id, email or phone.
    required("digest", LargeBinary),
    required("channel", Text),
    required("topic", Text),
    PrimaryKeyConstraint("project_id", "digest", "channel", "topic"),
)

# The proof of who changed what, and when.
tenant_table(
    "consent_changes",
    serial(),
    required("subscriber_id", BigInteger),
    required("channel", Text),
    optional("topic", Text),
    required("subscribed", Boolean),
    required("source", Text),
    required("actor", Text),
    required("created_at", Instant),
    Index("consent_changes_by_subscriber", "subscriber_id", "id"),
)

tenant_table(
    "suppressions",
    serial(),
    required("channel", Text),
    # In lower case.
    required("address", Text),
    required("reason", Text),
    optional("detail", Text),
    required("created_at", Instant),
    Index("suppressions_by_address", "project_id", "address", "channel", unique=True),
    # The condition keeps look-ups by address off it.
    Index("suppressions_in_order", "project_id", "id", postgresql_where=text("id > 0")),
)

tenant_table(
    "topics",
    serial(),
    required("key", Text),
    required("name", Text),
    optional("description", Text),
    Index("topics_by_key", "project_id", "key", unique=True),
)
