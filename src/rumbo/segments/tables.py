from sqlalchemy import JSON, BigInteger, Column, Index, PrimaryKeyConstraint, Text

from rumbo.db.schema import Instant, optional, required, tenant_table

tenant_table(
    "segments",
    # The id of its lane.
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    required("key", Text),
    required("name", Text),
    required("conditions", JSON),
    # While it is being built: the subscribers above the first id and up to the second are to do.
    optional("built_through", BigInteger),
    required("build_ends", BigInteger),
    required("updated_at", Instant),
    Index("segments_by_key", "project_id", "key", unique=True),
)

# One index only, as a build's time goes mostly on writing these rows.
tenant_table(
    "segment_members",
    required("segment_id", BigInteger),
    required("subscriber_id", BigInteger),
    PrimaryKeyConstraint("segment_id", "subscriber_id"),
)

# When time alone may next move someone in or out.
tenant_table(
    "segment_reviews",
    required("segment_id", BigInteger),
    required("subscriber_id", BigInteger),
    required("due_at", Instant),
    PrimaryKeyConstraint("segment_id", "subscriber_id"),
    Index("segment_reviews_due", "segment_id", "due_at"),
)
