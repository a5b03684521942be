from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Text, text

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "lanes",
    serial(),
    required("kind", Text),
    required("pool", Text),
    optional("key", Text),
    required("open", Boolean, "true"),
    optional("due_at", Instant),
    optional("waiting_since", Instant),
    Index("lanes_by_key", "project_id", "kind", "key", unique=True),
    Index("lanes_open", "kind", "project_id", postgresql_where=text("open")),
    postgresql_with={"fillfactor": 50},
)

tenant_table(
    "chores",
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    required("kind", Text),
    required("status", Text, "'running'"),
    required("state", JSON),
    required("actor", JSON),
    optional("error", Text),
    required("created_at", Instant),
    Index("chores_by_kind", "project_id", "kind", "id"),
)
