from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    Text,
    Uuid,
    text,
)

from rumbo.db.schema import Instant, metadata, optional, required, serial, tenant_table

tenant_table(
    "connectors",
    serial(),
    required("key", Text),
    required("type", Text),
    required("channel", Text),
    required("sealed_config", LargeBinary),
    required("revision", Integer, "1"),
    # "throttled" or "broken" while it holds its messages.
    required("status", Text, "'ok'"),
    optional("error", Text),
    optional("held_until", Instant),
    required("strikes", Integer, "0"),
    # In real seconds: the rate limit has been spent up to this time.
    required("booked_until", Float, "0"),
    required("created_at", Instant),
    Index("connectors_by_key", "project_id", "key", unique=True),
    postgresql_with={"fillfactor": 50},
)

# A worker's lease on some of a connector's connections, and on the deliveries that name it.
tenant_table(
    "leases",
    serial(),
    required("connector_id", BigInteger),
    required("connections", Integer),
    required("expires_at", Instant),
    Index("leases_by_connector", "connector_id"),
    postgresql_with={"fillfactor": 50},
)

tenant_table(
    "contents",
    required("digest", Uuid),
    required("source", Text),
    PrimaryKeyConstraint("project_id", "digest"),
)

tenant_table(
    "deliveries",
    serial(primary_key=False),
    required("connector_id", BigInteger),
    required("lane_id", BigInteger),
    required("channel", Text),
    optional("execution_id", BigInteger),
    optional("run_id", BigInteger),
    optional("node", Integer),
    optional("awaited", Integer),
    optional("subscriber_id", BigInteger),
    optional("address", Text),
    optional("payload", JSON),
    optional("content", Uuid),
    optional("content_values", JSON),
    required("zone", Text),
    optional("locale", Text),
    optional("topic", Text),
    required("transactional", Boolean),
    # Of a marketing email, as they were when it was queued: the history shows it as it left.
    optional("link_base", Text),
    required("tracked", Boolean, "false"),
    # The idempotency key of the request that carries it together with others.
    optional("batch", Uuid),
    required("status", Text),
    # Null once it has ended, and while its run or execution is paused.
    optional("due_at", Instant),
    optional("lease_id", BigInteger),
    required("attempts", Integer, "0"),
    required("last_try", Boolean, "false"),
    required("may_have_repeated", Boolean, "false"),
    optional("reason", Text),
    optional("response_code", Integer),
    optional("response", Text),
    optional("provider_id", Text),
    required("created_at", Instant),
    optional("expires_at", Instant),
    optional("finished_at", Instant),
    optional("clicked_at", Instant),
    optional("unsubscribed_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
    Index("deliveries_due", "lane_id", "due_at", postgresql_where=text("due_at IS NOT NULL")),
    Index("deliveries_by_execution", "execution_id", "id"),
    Index("deliveries_by_subscriber", "subscriber_id"),
    Index(
        "deliveries_by_batch",
        "batch",
        postgresql_where=text("batch IS NOT NULL AND status IN ('pending', 'failed', 'dead')"),
    ),
    Index(
        "deliveries_by_provider_id",
        *("connector_id", "provider_id"),
        postgresql_where=text("provider_id IS NOT NULL"),
    ),
    Index(
        "deliveries_in_trouble",
        *("project_id", "status", "id"),
        postgresql_where=text("status IN ('failed', 'dead', 'skipped', 'bounced')"),
    ),
    # For rare combinations in the history. The condition keeps other queries off it.
    Index(
        "deliveries_by_kind",
        *("project_id", "status", "channel", "connector_id", "execution_id", "node"),
        postgresql_where=text("status <> ''"),
    ),
    # Room on each page, so that leasing a delivery rewrites no index entry.
    postgresql_with={"fillfactor": 50},
)

# Each batch appends its differences, by when its deliveries were created.
tenant_table(
    "delivery_totals",
    required("quarter", Instant),
    required("channel", Text),
    required("measure", Text),
    required("amount", BigInteger),
    required("compacted", Boolean, "false"),
    Index(
        "delivery_totals_by_quarter",
        *("project_id", "quarter", "channel", "measure"),
        unique=True,
        postgresql_where=text("compacted"),
    ),
    Index("delivery_totals_to_compact", "project_id", postgresql_where=text("NOT compacted")),
)

tenant_table(
    "callbacks_seen",
    required("connector_id", BigInteger),
    required("digest", Uuid),
    required("created_at", Instant, "now()"),
    PrimaryKeyConstraint("connector_id", "digest"),
    Index("callbacks_seen_by_age", "created_at"),
)

# Statuses of messages whose sends have not been recorded yet, or that another program sent.
tenant_table(
    "early_updates",
    required("connector_id", BigInteger),
    required("provider_id", Text),
    required("notice", JSON),
    required("created_at", Instant, "now()"),
    Index("early_updates_by_provider_id", "project_id", "provider_id"),
    Index("early_updates_by_age", "created_at"),
)

# The operator's, for all projects.
Table("allowed_hosts", metadata, Column("host", Text, primary_key=True))
