from sqlalchemy import JSON, BigInteger, Boolean, Index, Integer, Text
from sqlalchemy.dialects.postgresql import JSONB

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "templates",
    serial(),
    required("key", Text),
    required("name", Text),
    required("is_layout", Boolean),
    optional("layout", Text),
    required("locales", JSON),
    required("version_id", BigInteger),
    Index("templates_by_key", "project_id", "key", unique=True),
)

# They outlive their template, so that a key and a number in the history always mean one thing.
tenant_table(
    "template_versions",
    serial(),
    required("key", Text),
    required("number", Integer),
    required("document", JSON),
    required("saved_by", JSONB),
    required("saved_at", Instant),
    Index("template_versions_by_number", "project_id", "key", "number", unique=True),
)
