from sqlalchemy import BigInteger, Boolean, Index, PrimaryKeyConstraint, Text, text

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "notices",
    serial(primary_key=False),
    required("member_id", BigInteger),
    required("event_type", Text),
    required("title", Text),
    required("message", Text),
    optional("link", Text),
    optional("subject", Text),
    optional("subscriber_id", BigInteger),
    required("is_read", Boolean, "false"),
    required("created_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
    Index("notices_by_member", "member_id", "id"),
    Index("notices_unread", "member_id", postgresql_where=text("NOT is_read")),
    Index(
        "notices_by_subject", "project_id", "subject", postgresql_where=text("subject IS NOT NULL")
    ),
    Index(
        "notices_by_subscriber", "subscriber_id", postgresql_where=text("subscriber_id IS NOT NULL")
    ),
)
