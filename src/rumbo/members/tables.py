from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    PrimaryKeyConstraint,
    Table,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import JSONB

from rumbo.db.schema import Instant, metadata, optional, required, serial, tenant_table

tenant_table(
    "members",
    serial(),
    required("email", Text),
    required("name", Text),
    optional("phone", Text),
    optional("locale", Text),
    required("roles", ARRAY(Text), "'{}'"),
    required("active", Boolean, "true"),
    # Null until they have joined. `passwords.py` says why it is here and not on an account.
    optional("password_hash", Text),
    optional("invited_at", Instant),
    required("created_at", Instant, "now()"),
    Index("members_by_email", "email", "project_id", unique=True),
    Index("members_by_project", "project_id", "id"),
)

tenant_table(
    "roles",
    required("name", Text),
    required("description", Text, "''"),
    required("permissions", ARRAY(Text), "'{}'"),
    PrimaryKeyConstraint("project_id", "name"),
)

tenant_table(
    "audit_entries",
    serial(primary_key=False),
    required("at", Instant, "now()"),
    required("actor_type", Text),
    optional("actor_id", Text),
    required("actor_name", Text),
    required("action", Text),
    required("area", Text),
    required("target", Text),
    required("details", JSONB),
    required("times", Integer, "1"),
    PrimaryKeyConstraint("project_id", "id"),
    Index("audit_entries_by_actor", "project_id", "actor_type", "actor_id", "id"),
    Index("audit_entries_by_area", "project_id", "area", "id"),
)

# The rest is read before any project is known.
Table(
    "password_salts",
    metadata,
    Column("email", Text, primary_key=True),
    required("salt", LargeBinary),
)

Table(
    "sessions",
    metadata,
    Column("token_hash", LargeBinary, primary_key=True),
    required("email", Text),
    required("password_hash", Text),
    required("expires_at", Instant),
    Index("sessions_by_email", "email"),
)

Table(
    "access_links",
    metadata,
    Column("token_hash", LargeBinary, primary_key=True),
    required("kind", Text),
    optional("for_project", Uuid),
    optional("member_id", BigInteger),
    required("expires_at", Instant),
)

Table(
    "attempts",
    metadata,
    Column("key", Text, primary_key=True),
    required("count", Integer),
    required("expires_at", Instant),
)
