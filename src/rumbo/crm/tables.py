from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    PrimaryKeyConstraint,
    Text,
    text,
)

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "crm_groups",
    serial(),
    required("key", Text),
    required("name", Text),
    optional("seller_id", BigInteger),
    Index("crm_groups_by_key", "project_id", "key", unique=True),
)

# A subscriber with no row here is a contact with no group and no seller.
tenant_table(
    "crm_standings",
    Column("subscriber_id", BigInteger, primary_key=True, autoincrement=False),
    required("is_lead", Boolean, "false"),
    optional("group_id", BigInteger),
    optional("seller_id", BigInteger),
    Index("crm_standings_in_order", "project_id", "subscriber_id"),
    Index("crm_standings_by_group", "group_id", postgresql_where=text("group_id IS NOT NULL")),
)

tenant_table(
    "assignments",
    serial(primary_key=False),
    required("level", Text),
    optional("subscriber_id", BigInteger),
    optional("group_id", BigInteger),
    optional("seller_id", BigInteger),
    optional("previous_seller_id", BigInteger),
    required("actor", JSON),
    optional("run_id", BigInteger),
    required("created_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
    Index("assignments_by_subscriber", "subscriber_id"),
    Index("assignments_by_group", "group_id", postgresql_where=text("group_id IS NOT NULL")),
)

tenant_table(
    "rotations",
    required("key", Text),
    required("last_seller_id", BigInteger, "0"),
    PrimaryKeyConstraint("project_id", "key"),
)
