from sqlalchemy import JSON, BigInteger, Boolean, Index, Integer, Text

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "workflows",
    serial(),
    required("key", Text),
    required("draft", JSON),
    required("revision", Integer, "1"),
    required("saved_by", JSON),
    required("enabled", Boolean, "true"),
    # Of the latest version, and null until there is one.
    optional("version_id", BigInteger),
    optional("trigger_type", Text),
    optional("listens_to", Text),
    # The execution that takes in the runs which the trigger starts.
    optional("execution_id", BigInteger),
    optional("last_scheduled_for", Instant),
    required("created_at", Instant),
    required("updated_at", Instant),
    Index("workflows_by_key", "project_id", "key", unique=True),
    Index("workflows_by_trigger", "project_id", "trigger_type", "listens_to"),
)

tenant_table(
    "workflow_versions",
    serial(),
    required("workflow_id", BigInteger),
    required("number", Integer),
    required("document", JSON),
    required("published_by", JSON),
    required("published_at", Instant),
    Index("workflow_versions_by_number", "workflow_id", "number", unique=True),
)
