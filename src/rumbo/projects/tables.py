from sqlalchemy import ARRAY, Boolean, Column, Index, Interval, LargeBinary, Table, Text, Uuid
from sqlalchemy.dialects.postgresql import JSONB

from rumbo.db.schema import Instant, metadata, optional, required, serial, tenant_table

Table(
    "projects",
    metadata,
    Column("id", Uuid, primary_key=True),
    required("name", Text),
    optional("timezone", Text),
    required("is_test", Boolean),
    required("clock_offset", Interval, "'00:00:00'"),
    required("settings", JSONB, "'{}'"),
    required("uses", JSONB, "'{}'"),
    optional("plan_key", Text),
    optional("plan", JSONB),
    required("created_at", Instant, "now()"),
)

tenant_table(
    "api_keys",
    serial(),
    required("name", Text),
    required("ceiling", Text),
    optional("scopes", ARRAY(Text)),
    required("hash", LargeBinary),
    required("hint", Text),
    required("created_at", Instant, "now()"),
    optional("revoked_at", Instant),
    Index("api_keys_by_hash", "project_id", "hash", unique=True),
)

# One row: the base of links, for processes that were not told it.
Table("served_address", metadata, required("url", Text))
