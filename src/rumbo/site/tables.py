from sqlalchemy import JSON, PrimaryKeyConstraint, Text

from rumbo.db.schema import Instant, optional, required, tenant_table

# Both are in the system project.
tenant_table(
    "site_pages",
    required("kind", Text),
    required("slug", Text),
    required("draft", JSON),
    optional("published", JSON),
    optional("published_at", Instant),
    PrimaryKeyConstraint("project_id", "kind", "slug"),
)

tenant_table(
    "feed_readings",
    required("readings", JSON),
    required("read_at", Instant),
    PrimaryKeyConstraint("project_id"),
)
