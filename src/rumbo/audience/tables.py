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
from sqlalchemy.dialects.postgresql import JSONB

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

# Under row-level security only leakproof operators can use an index. So tags are rows, not an
# array, and the address that is searched for is stored in lower case.
tenant_table(
    "subscribers",
    serial(),
    required("external_id", Text),
    optional("email", Text),
    optional("email_key", Text),
    optional("phone", Text),
    optional("name", Text),
    optional("timezone", Text),
    optional("locale", Text),
    required("attributes", JSONB),
    # Whether a public key may act as them without a token.
    required("anonymous", Boolean, "false"),
    required("created_at", Instant),
    required("updated_at", Instant),
    Index("subscribers_by_external_id", "project_id", "external_id", unique=True),
    # The condition keeps the planner from reading this whole index to find an external id.
    Index("subscribers_in_order", "project_id", "id", postgresql_where=text("id > 0")),
    Index(
        "subscribers_by_email",
        *("project_id", "email_key"),
        postgresql_where=text("email_key IS NOT NULL"),
    ),
    Index(
        "subscribers_by_phone", "project_id", "phone", postgresql_where=text("phone IS NOT NULL")
    ),
)

tenant_table(
    "subscriber_tags",
    required("subscriber_id", BigInteger),
    required("tag", Text),
    PrimaryKeyConstraint("subscriber_id", "tag"),
    Index("subscriber_tags_by_tag", "project_id", "tag", "subscriber_id"),
)

tenant_table(
    "events",
    serial(primary_key=False),
    required("subscriber_id", BigInteger),
    required("name", Text),
    required("data", JSON),
    required("occurred_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
    Index("events_by_subscriber", "subscriber_id", "name", "occurred_at"),
)

# The external ids of those who were merged into someone else.
tenant_table(
    "subscriber_aliases",
    required("external_id", Text),
    required("subscriber_id", BigInteger),
    PrimaryKeyConstraint("project_id", "external_id"),
    Index("subscriber_aliases_by_subscriber", "subscriber_id"),
)

tenant_table(
    "devices",
    required("token", Text),
    required("subscriber_id", BigInteger),
    required("platform", Text),
    required("kind", Text, "'token'"),
    # False if it came with nothing but a public key.
    required("vouched", Boolean, "true"),
    required("registered_at", Instant),
    PrimaryKeyConstraint("project_id", "token"),
    Index("devices_by_subscriber", "subscriber_id"),
)

tenant_table(
    "signing_secrets",
    serial(primary_key=False),
    required("sealed", LargeBinary),
    required("created_at", Instant, "now()"),
    optional("revoked_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
)
