from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Index,
    LargeBinary,
    PrimaryKeyConstraint,
    Text,
    text,
)

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "objects",
    required("key", Text),
    optional("label", Text),
    required("external", Boolean, "false"),
    PrimaryKeyConstraint("project_id", "key"),
)

tenant_table(
    "records",
    serial(),
    required("object", Text),
    # The app's own id.
    required("key", Text),
    required("fields", JSON),
    required("created_at", Instant),
    required("updated_at", Instant),
    Index("records_by_key", "project_id", "object", "key", unique=True),
    Index("records_in_order", "project_id", "object", "id", postgresql_where=text("id > 0")),
    postgresql_with={"fillfactor": 80},
)

tenant_table(
    "inbound_addresses",
    required("workflow_id", BigInteger),
    required("sealed_token", LargeBinary),
    PrimaryKeyConstraint("project_id", "workflow_id"),
)
