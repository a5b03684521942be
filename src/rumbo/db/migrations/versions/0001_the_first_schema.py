"""The first schema"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "access_links",
        sa.Column("token_hash", sa.LargeBinary(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("for_project", sa.Uuid(), nullable=True),
        sa.Column("member_id", sa.BigInteger(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("access_links_pk")),
    )
    op.create_table(
        "allowed_hosts",
        sa.Column("host", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("host", name=op.f("allowed_hosts_pk")),
    )
    op.create_table(
        "api_keys",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("ceiling", sa.Text(), nullable=False),
        sa.Column("scopes", sa.ARRAY(sa.Text()), nullable=True),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("hint", sa.Text(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("api_keys_pk")),
    )
    op.create_index("api_keys_by_hash", "api_keys", ["project_id", "hash"], unique=True)
    op.create_table(
        "arrivals",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("message", sa.JSON(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("arrivals_pk")),
    )
    op.create_table(
        "assignments",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("group_id", sa.BigInteger(), nullable=True),
        sa.Column("seller_id", sa.BigInteger(), nullable=True),
        sa.Column("previous_seller_id", sa.BigInteger(), nullable=True),
        sa.Column("actor", sa.JSON(), nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("assignments_pk")),
    )
    op.create_index(
        "assignments_by_group",
        "assignments",
        ["group_id"],
        unique=False,
        postgresql_where=sa.text("group_id IS NOT NULL"),
    )
    op.create_index("assignments_by_subscriber", "assignments", ["subscriber_id"], unique=False)
    op.create_table(
        "attempts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("attempts_pk")),
    )
    op.create_table(
        "audit_entries",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column(
            "at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.Column("actor_type", sa.Text(), nullable=False),
        sa.Column("actor_id", sa.Text(), nullable=True),
        sa.Column("actor_name", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("area", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("details", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("times", sa.Integer(), server_default=sa.text("1"), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("audit_entries_pk")),
    )
    op.create_index(
        "audit_entries_by_actor",
        "audit_entries",
        ["project_id", "actor_type", "actor_id", "id"],
        unique=False,
    )
    op.create_index(
        "audit_entries_by_area", "audit_entries", ["project_id", "area", "id"], unique=False
    )
    op.create_table(
        "branches_taken",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("branch", sa.Text(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("workflow_id", "step", "run_id", name=op.f("branches_taken_pk")),
    )
    op.create_index(
        "branches_taken_by_subscriber", "branches_taken", ["subscriber_id"], unique=False
    )
    op.create_index(
        "branches_taken_by_workflow", "branches_taken", ["workflow_id", "created_at"], unique=False
    )
    op.create_table(
        "broadcasts",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("plan", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=True),
        sa.Column("starts_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("execution_id", sa.BigInteger(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("actor", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("broadcasts_pk")),
    )
    op.create_index("broadcasts_in_order", "broadcasts", ["project_id", "id"], unique=False)
    op.create_table(
        "callbacks_seen",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("connector_id", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Uuid(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("connector_id", "digest", name=op.f("callbacks_seen_pk")),
    )
    op.create_index("callbacks_seen_by_age", "callbacks_seen", ["created_at"], unique=False)
    op.create_table(
        "chat_aliases",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("alias", sa.Text(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "alias", name=op.f("chat_aliases_pk")),
    )
    op.create_index("chat_aliases_by_subscriber", "chat_aliases", ["subscriber_id"], unique=False)
    op.create_table(
        "chat_messages",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("connector_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("button_id", sa.Text(), nullable=True),
        sa.Column("media_id", sa.Text(), nullable=True),
        sa.Column("provider_id", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("chat_messages_pk")),
    )
    op.create_index(
        "chat_messages_by_subscriber",
        "chat_messages",
        ["subscriber_id", "connector_id", "received_at"],
        unique=False,
    )
    op.create_table(
        "chats",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("connector_id", sa.BigInteger(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("heard_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_message_id", sa.BigInteger(), nullable=False),
        sa.Column("unread", sa.Integer(), nullable=False),
        sa.Column("taken_by", sa.JSON(), nullable=True),
        sa.Column("taken_by_member_id", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("chats_pk")),
    )
    op.create_index("chats_by_activity", "chats", ["project_id", "last_message_id"], unique=False)
    op.create_index("chats_by_subscriber", "chats", ["subscriber_id", "connector_id"], unique=True)
    op.create_table(
        "chores",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), server_default=sa.text("'running'"), nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.Column("actor", sa.JSON(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("chores_pk")),
    )
    op.create_index("chores_by_kind", "chores", ["project_id", "kind", "id"], unique=False)
    op.create_table(
        "connectors",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("sealed_config", sa.LargeBinary(), nullable=False),
        sa.Column("revision", sa.Integer(), server_default=sa.text("1"), nullable=False),
        sa.Column("status", sa.Text(), server_default=sa.text("'ok'"), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("held_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("strikes", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("booked_until", sa.Float(), server_default=sa.text("0"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("connectors_pk")),
        postgresql_with={"fillfactor": 50},
    )
    op.create_index("connectors_by_key", "connectors", ["project_id", "key"], unique=True)
    op.create_table(
        "consent_changes",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=True),
        sa.Column("subscribed", sa.Boolean(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("consent_changes_pk")),
    )
    op.create_index(
        "consent_changes_by_subscriber", "consent_changes", ["subscriber_id", "id"], unique=False
    )
    op.create_table(
        "contents",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("digest", sa.Uuid(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "digest", name=op.f("contents_pk")),
    )
    op.create_table(
        "conversions",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("run_id", name=op.f("conversions_pk")),
    )
    op.create_index("conversions_by_subscriber", "conversions", ["subscriber_id"], unique=False)
    op.create_index(
        "conversions_by_workflow", "conversions", ["workflow_id", "created_at"], unique=False
    )
    op.create_table(
        "counters",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("subject", "measure", name=op.f("counters_pk")),
    )
    op.create_table(
        "crm_groups",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("seller_id", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("crm_groups_pk")),
    )
    op.create_index("crm_groups_by_key", "crm_groups", ["project_id", "key"], unique=True)
    op.create_table(
        "crm_standings",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("subscriber_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("is_lead", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("group_id", sa.BigInteger(), nullable=True),
        sa.Column("seller_id", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("subscriber_id", name=op.f("crm_standings_pk")),
    )
    op.create_index(
        "crm_standings_by_group",
        "crm_standings",
        ["group_id"],
        unique=False,
        postgresql_where=sa.text("group_id IS NOT NULL"),
    )
    op.create_index(
        "crm_standings_in_order", "crm_standings", ["project_id", "subscriber_id"], unique=False
    )
    op.create_table(
        "deliveries",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("connector_id", sa.BigInteger(), nullable=False),
        sa.Column("lane_id", sa.BigInteger(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("execution_id", sa.BigInteger(), nullable=True),
        sa.Column("run_id", sa.BigInteger(), nullable=True),
        sa.Column("node", sa.Integer(), nullable=True),
        sa.Column("awaited", sa.Integer(), nullable=True),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("address", sa.Text(), nullable=True),
        sa.Column("payload", sa.JSON(), nullable=True),
        sa.Column("content", sa.Uuid(), nullable=True),
        sa.Column("content_values", sa.JSON(), nullable=True),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("locale", sa.Text(), nullable=True),
        sa.Column("topic", sa.Text(), nullable=True),
        sa.Column("transactional", sa.Boolean(), nullable=False),
        sa.Column("link_base", sa.Text(), nullable=True),
        sa.Column("tracked", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("batch", sa.Uuid(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("lease_id", sa.BigInteger(), nullable=True),
        sa.Column("attempts", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("last_try", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column(
            "may_have_repeated", sa.Boolean(), server_default=sa.text("false"), nullable=False
        ),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("response_code", sa.Integer(), nullable=True),
        sa.Column("response", sa.Text(), nullable=True),
        sa.Column("provider_id", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("clicked_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("unsubscribed_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("deliveries_pk")),
        postgresql_with={"fillfactor": 50},
    )
    op.create_index(
        "deliveries_by_batch",
        "deliveries",
        ["batch"],
        unique=False,
        postgresql_where=sa.text("batch IS NOT NULL AND status IN ('pending', 'failed', 'dead')"),
    )
    op.create_index("deliveries_by_execution", "deliveries", ["execution_id", "id"], unique=False)
    op.create_index(
        "deliveries_by_kind",
        "deliveries",
        ["project_id", "status", "channel", "connector_id", "execution_id", "node"],
        unique=False,
        postgresql_where=sa.text("status <> ''"),
    )
    op.create_index(
        "deliveries_by_provider_id",
        "deliveries",
        ["connector_id", "provider_id"],
        unique=False,
        postgresql_where=sa.text("provider_id IS NOT NULL"),
    )
    op.create_index("deliveries_by_subscriber", "deliveries", ["subscriber_id"], unique=False)
    op.create_index(
        "deliveries_due",
        "deliveries",
        ["lane_id", "due_at"],
        unique=False,
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        "deliveries_in_trouble",
        "deliveries",
        ["project_id", "status", "id"],
        unique=False,
        postgresql_where=sa.text("status IN ('failed', 'dead', 'skipped', 'bounced')"),
    )
    op.create_table(
        "delivery_totals",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("quarter", sa.DateTime(timezone=True), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("compacted", sa.Boolean(), server_default=sa.text("false"), nullable=False),
    )
    op.create_index(
        "delivery_totals_by_quarter",
        "delivery_totals",
        ["project_id", "quarter", "channel", "measure"],
        unique=True,
        postgresql_where=sa.text("compacted"),
    )
    op.create_index(
        "delivery_totals_to_compact",
        "delivery_totals",
        ["project_id"],
        unique=False,
        postgresql_where=sa.text("NOT compacted"),
    )
    op.create_table(
        "devices",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), server_default=sa.text("'token'"), nullable=False),
        sa.Column("vouched", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("registered_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "token", name=op.f("devices_pk")),
    )
    op.create_index("devices_by_subscriber", "devices", ["subscriber_id"], unique=False)
    op.create_table(
        "early_updates",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("connector_id", sa.BigInteger(), nullable=False),
        sa.Column("provider_id", sa.Text(), nullable=False),
        sa.Column("notice", sa.JSON(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
    )
    op.create_index("early_updates_by_age", "early_updates", ["created_at"], unique=False)
    op.create_index(
        "early_updates_by_provider_id", "early_updates", ["project_id", "provider_id"], unique=False
    )
    op.create_table(
        "erased_opt_outs",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint(
            "project_id", "digest", "channel", "topic", name=op.f("erased_opt_outs_pk")
        ),
    )
    op.create_table(
        "events",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("occurred_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("events_pk")),
    )
    op.create_index(
        "events_by_subscriber", "events", ["subscriber_id", "name", "occurred_at"], unique=False
    )
    op.create_table(
        "executions",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), server_default=sa.text("'running'"), nullable=False),
        sa.Column("audience", sa.JSON(), nullable=True),
        sa.Column("shared_context", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sealed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("retired_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("executions_pk")),
    )
    op.create_index("executions_by_workflow", "executions", ["workflow_id", "id"], unique=False)
    op.create_index("executions_in_order", "executions", ["project_id", "id"], unique=False)
    op.create_index(
        "executions_to_retire",
        "executions",
        ["sealed_at"],
        unique=False,
        postgresql_where=sa.text("retired_at IS NULL"),
    )
    op.create_table(
        "feed_readings",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("readings", sa.JSON(), nullable=False),
        sa.Column("read_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("project_id", name=op.f("feed_readings_pk")),
    )
    op.create_table("heartbeat", sa.Column("at", sa.DateTime(timezone=True), nullable=False))
    op.create_table(
        "idempotency_keys",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("key_hash", sa.LargeBinary(), nullable=False),
        sa.Column("request_hash", sa.LargeBinary(), nullable=False),
        sa.Column("answer", sa.LargeBinary(), nullable=True),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("project_id", "key_hash", name=op.f("idempotency_keys_pk")),
    )
    op.create_index("idempotency_keys_by_age", "idempotency_keys", ["created_at"], unique=False)
    op.create_table(
        "import_batches",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("import_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("rows", sa.LargeBinary(), nullable=False),
        sa.Column(
            "uploaded_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("import_id", "position", name=op.f("import_batches_pk")),
    )
    op.create_table(
        "import_errors",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("import_id", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("import_id", "id", name=op.f("import_errors_pk")),
    )
    op.create_table(
        "imports",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), server_default=sa.text("'draft'"), nullable=False),
        sa.Column("columns", sa.JSON(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column(
            "warnings",
            postgresql.JSONB(astext_type=sa.Text()),
            server_default=sa.text("'[]'"),
            nullable=False,
        ),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("created", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("updated", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("refused", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("opted_out", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("chore_id", sa.BigInteger(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("imports_pk")),
    )
    op.create_index("imports_in_order", "imports", ["project_id", "id"], unique=False)
    op.create_table(
        "inbound_addresses",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("sealed_token", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "workflow_id", name=op.f("inbound_addresses_pk")),
    )
    op.create_table(
        "keyring",
        sa.Column("only_one", sa.Boolean(), nullable=False),
        sa.Column("wrapped", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("only_one", name=op.f("keyring_pk")),
    )
    op.create_table(
        "lanes",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("pool", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("open", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("waiting_since", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("lanes_pk")),
        postgresql_with={"fillfactor": 50},
    )
    op.create_index("lanes_by_key", "lanes", ["project_id", "kind", "key"], unique=True)
    op.create_index(
        "lanes_open",
        "lanes",
        ["kind", "project_id"],
        unique=False,
        postgresql_where=sa.text("open"),
    )
    op.create_table(
        "leases",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("connector_id", sa.BigInteger(), nullable=False),
        sa.Column("connections", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("leases_pk")),
        postgresql_with={"fillfactor": 50},
    )
    op.create_index("leases_by_connector", "leases", ["connector_id"], unique=False)
    op.create_table(
        "members",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("phone", sa.Text(), nullable=True),
        sa.Column("locale", sa.Text(), nullable=True),
        sa.Column("roles", sa.ARRAY(sa.Text()), server_default=sa.text("'{}'"), nullable=False),
        sa.Column("active", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("invited_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("members_pk")),
    )
    op.create_index("members_by_email", "members", ["email", "project_id"], unique=True)
    op.create_index("members_by_project", "members", ["project_id", "id"], unique=False)
    op.create_table(
        "message_versions",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("digest", sa.Uuid(), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "digest", name=op.f("message_versions_pk")),
    )
    op.create_table(
        "notices",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("member_id", sa.BigInteger(), nullable=False),
        sa.Column("event_type", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("link", sa.Text(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("is_read", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("notices_pk")),
    )
    op.create_index("notices_by_member", "notices", ["member_id", "id"], unique=False)
    op.create_index(
        "notices_by_subject",
        "notices",
        ["project_id", "subject"],
        unique=False,
        postgresql_where=sa.text("subject IS NOT NULL"),
    )
    op.create_index(
        "notices_by_subscriber",
        "notices",
        ["subscriber_id"],
        unique=False,
        postgresql_where=sa.text("subscriber_id IS NOT NULL"),
    )
    op.create_index(
        "notices_unread",
        "notices",
        ["member_id"],
        unique=False,
        postgresql_where=sa.text("NOT is_read"),
    )
    op.create_table(
        "objects",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("external", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "key", name=op.f("objects_pk")),
    )
    op.create_table(
        "open_alerts",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("project_id", "subject", name=op.f("open_alerts_pk")),
    )
    op.create_table(
        "opt_outs",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("subscriber_id", "channel", "topic", name=op.f("opt_outs_pk")),
    )
    op.create_table(
        "password_salts",
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("salt", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("email", name=op.f("password_salts_pk")),
    )
    op.create_table(
        "past_broadcast_results",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("execution_id", sa.BigInteger(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("clicked", sa.BigInteger(), nullable=False),
        sa.Column("unsubscribed", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("execution_id", "status", name=op.f("past_broadcast_results_pk")),
    )
    op.create_table(
        "past_entries",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("entry_key", sa.Text(), nullable=True),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index(
        "past_entries_by_identity",
        "past_entries",
        ["subscriber_id", "workflow_id", "entry_key"],
        unique=True,
        postgresql_nulls_not_distinct=True,
    )
    op.create_table(
        "past_measures",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("quarter", sa.DateTime(timezone=True), nullable=False),
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("workflow_id", "quarter", "measure", name=op.f("past_measures_pk")),
    )
    op.create_table(
        "plans",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "key", name=op.f("plans_pk")),
    )
    op.create_table(
        "platform_settings",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", name=op.f("platform_settings_pk")),
    )
    op.create_table(
        "projects",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=True),
        sa.Column("is_test", sa.Boolean(), nullable=False),
        sa.Column(
            "clock_offset", sa.Interval(), server_default=sa.text("'00:00:00'"), nullable=False
        ),
        sa.Column(
            "settings",
            postgresql.JSONB(astext_type=sa.Text()),
            server_default=sa.text("'{}'"),
            nullable=False,
        ),
        sa.Column(
            "uses",
            postgresql.JSONB(astext_type=sa.Text()),
            server_default=sa.text("'{}'"),
            nullable=False,
        ),
        sa.Column("plan_key", sa.Text(), nullable=True),
        sa.Column("plan", postgresql.JSONB(astext_type=sa.Text()), nullable=True),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("projects_pk")),
    )
    op.create_table(
        "records",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("object", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("records_pk")),
        postgresql_with={"fillfactor": 80},
    )
    op.create_index("records_by_key", "records", ["project_id", "object", "key"], unique=True)
    op.create_index(
        "records_in_order",
        "records",
        ["project_id", "object", "id"],
        unique=False,
        postgresql_where=sa.text("id > 0"),
    )
    op.create_table(
        "refused_entries",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("execution_id", sa.BigInteger(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("refused_entries_pk")),
    )
    op.create_index(
        "refused_entries_by_subscriber", "refused_entries", ["subscriber_id"], unique=False
    )
    op.create_index(
        "refused_entries_by_workflow", "refused_entries", ["workflow_id", "id"], unique=False
    )
    op.create_table(
        "rehearsal_examples",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("rehearsal_id", sa.BigInteger(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("node", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("message", sa.JSON(), nullable=True),
    )
    op.create_index(
        "rehearsal_examples_by_rehearsal", "rehearsal_examples", ["rehearsal_id"], unique=False
    )
    op.create_index(
        "rehearsal_examples_by_subscriber", "rehearsal_examples", ["subscriber_id"], unique=False
    )
    op.create_table(
        "rehearsals",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("plan", sa.JSON(), nullable=False),
        sa.Column("trigger", sa.JSON(), nullable=False),
        sa.Column(
            "chores", sa.ARRAY(sa.BigInteger()), server_default=sa.text("'{}'"), nullable=False
        ),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("rehearsals_pk")),
    )
    op.create_index("rehearsals_by_workflow", "rehearsals", ["workflow_id", "id"], unique=False)
    op.create_table(
        "roles",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column(
            "permissions", sa.ARRAY(sa.Text()), server_default=sa.text("'{}'"), nullable=False
        ),
        sa.PrimaryKeyConstraint("project_id", "name", name=op.f("roles_pk")),
    )
    op.create_table(
        "rotations",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("last_seller_id", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "key", name=op.f("rotations_pk")),
    )
    op.create_table(
        "run_counts",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("execution_id", sa.BigInteger(), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("node", sa.Integer(), nullable=False),
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("compacted", sa.Boolean(), server_default=sa.text("false"), nullable=False),
    )
    op.create_index("run_counts_by_execution", "run_counts", ["execution_id"], unique=False)
    op.create_index(
        "run_counts_to_compact",
        "run_counts",
        ["execution_id"],
        unique=False,
        postgresql_where=sa.text("NOT compacted"),
    )
    op.create_table(
        "runs",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("execution_id", sa.BigInteger(), nullable=False),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("entry_key", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), server_default=sa.text("'running'"), nullable=False),
        sa.Column("paused", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("node", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("sequence", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("wake_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("context", sa.JSON(), nullable=True),
        sa.Column("visits", sa.JSON(), nullable=True),
        sa.Column("memo", sa.JSON(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("trail", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("runs_pk")),
    )
    op.create_index(
        "runs_by_entry_key",
        "runs",
        ["workflow_id", "entry_key"],
        unique=False,
        postgresql_where=sa.text("entry_key IS NOT NULL"),
    )
    op.create_index("runs_by_execution", "runs", ["execution_id", "id"], unique=False)
    op.create_index("runs_by_subscriber", "runs", ["subscriber_id"], unique=False)
    op.create_index(
        "runs_due",
        "runs",
        ["execution_id", "wake_at"],
        unique=False,
        postgresql_where=sa.text("wake_at IS NOT NULL AND NOT paused"),
    )
    op.create_index(
        "runs_stuck",
        "runs",
        ["project_id", "id"],
        unique=False,
        postgresql_where=sa.text("status = 'paused_error'"),
    )
    op.create_table(
        "seen_messages",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("project_id", "digest", name=op.f("seen_messages_pk")),
    )
    op.create_index("seen_messages_by_age", "seen_messages", ["created_at"], unique=False)
    op.create_table(
        "segment_members",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("segment_id", sa.BigInteger(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("segment_id", "subscriber_id", name=op.f("segment_members_pk")),
    )
    op.create_table(
        "segment_reviews",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("segment_id", sa.BigInteger(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("segment_id", "subscriber_id", name=op.f("segment_reviews_pk")),
    )
    op.create_index(
        "segment_reviews_due", "segment_reviews", ["segment_id", "due_at"], unique=False
    )
    op.create_table(
        "segments",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("conditions", sa.JSON(), nullable=False),
        sa.Column("built_through", sa.BigInteger(), nullable=True),
        sa.Column("build_ends", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("segments_pk")),
    )
    op.create_index("segments_by_key", "segments", ["project_id", "key"], unique=True)
    op.create_table("served_address", sa.Column("url", sa.Text(), nullable=False))
    op.create_table(
        "sessions",
        sa.Column("token_hash", sa.LargeBinary(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("sessions_pk")),
    )
    op.create_index("sessions_by_email", "sessions", ["email"], unique=False)
    op.create_table(
        "signals",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("execution_id", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=True),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("execution_id", "run_id", "id", name=op.f("signals_pk")),
    )
    op.create_table(
        "signing_secrets",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("signing_secrets_pk")),
    )
    op.create_table(
        "site_pages",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("draft", sa.JSON(), nullable=False),
        sa.Column("published", sa.JSON(), nullable=True),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("project_id", "kind", "slug", name=op.f("site_pages_pk")),
    )
    op.create_table(
        "started_items",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Uuid(), nullable=False),
        sa.PrimaryKeyConstraint("workflow_id", "digest", name=op.f("started_items_pk")),
    )
    op.create_table(
        "subscriber_aliases",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "external_id", name=op.f("subscriber_aliases_pk")),
    )
    op.create_index(
        "subscriber_aliases_by_subscriber", "subscriber_aliases", ["subscriber_id"], unique=False
    )
    op.create_table(
        "subscriber_tags",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("subscriber_id", "tag", name=op.f("subscriber_tags_pk")),
    )
    op.create_index(
        "subscriber_tags_by_tag",
        "subscriber_tags",
        ["project_id", "tag", "subscriber_id"],
        unique=False,
    )
    op.create_table(
        "subscribers",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("email_key", sa.Text(), nullable=True),
        sa.Column("phone", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("timezone", sa.Text(), nullable=True),
        sa.Column("locale", sa.Text(), nullable=True),
        sa.Column("attributes", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("anonymous", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("subscribers_pk")),
    )
    op.create_index(
        "subscribers_by_email",
        "subscribers",
        ["project_id", "email_key"],
        unique=False,
        postgresql_where=sa.text("email_key IS NOT NULL"),
    )
    op.create_index(
        "subscribers_by_external_id", "subscribers", ["project_id", "external_id"], unique=True
    )
    op.create_index(
        "subscribers_by_phone",
        "subscribers",
        ["project_id", "phone"],
        unique=False,
        postgresql_where=sa.text("phone IS NOT NULL"),
    )
    op.create_index(
        "subscribers_in_order",
        "subscribers",
        ["project_id", "id"],
        unique=False,
        postgresql_where=sa.text("id > 0"),
    )
    op.create_table(
        "subscriptions",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("stripe_id", sa.Text(), nullable=False),
        sa.Column("customer", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("price", sa.Text(), nullable=False),
        sa.Column("period_ends_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("cancelling", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "stripe_id", name=op.f("subscriptions_pk")),
    )
    op.create_table(
        "suppressions",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("suppressions_pk")),
    )
    op.create_index(
        "suppressions_by_address", "suppressions", ["project_id", "address", "channel"], unique=True
    )
    op.create_index(
        "suppressions_in_order",
        "suppressions",
        ["project_id", "id"],
        unique=False,
        postgresql_where=sa.text("id > 0"),
    )
    op.create_table(
        "task_log",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("task_id", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("task_id", "id", name=op.f("task_log_pk")),
    )
    op.create_index(
        "task_log_by_actor",
        "task_log",
        ["project_id", "actor"],
        unique=False,
        postgresql_where=sa.text("action IN ('created', 'reassigned')"),
    )
    op.create_table(
        "tasks",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("object", sa.Text(), nullable=True),
        sa.Column("record_id", sa.Text(), nullable=True),
        sa.Column("quotes", sa.JSON(), nullable=True),
        sa.Column("record_changes", sa.JSON(), nullable=True),
        sa.Column("subscriber_id", sa.BigInteger(), nullable=True),
        sa.Column("assigned_role", sa.Text(), nullable=True),
        sa.Column("assigned_member", sa.Text(), nullable=True),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column(
            "rank",
            sa.BigInteger(),
            sa.Computed("(priority::bigint << 56) + id", persisted=True),
            nullable=True,
        ),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("require_comment", sa.Boolean(), nullable=False),
        sa.Column("notify", sa.JSON(), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("escalate_after_minutes", sa.Float(), nullable=True),
        sa.Column("escalate_to_role", sa.Text(), nullable=True),
        sa.Column("escalate_to_member", sa.Text(), nullable=True),
        sa.Column("escalated_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("on_resolve_workflow", sa.Text(), nullable=True),
        sa.Column("callback_connector", sa.Text(), nullable=True),
        sa.Column("callback_url", sa.Text(), nullable=True),
        sa.Column("sealed_callback", sa.LargeBinary(), nullable=True),
        sa.Column("correlation_id", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("execution_id", sa.BigInteger(), nullable=True),
        sa.Column("run_id", sa.BigInteger(), nullable=True),
        sa.Column("awaited", sa.Integer(), nullable=True),
        sa.Column("status", sa.Text(), server_default=sa.text("'pending'"), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("comment", sa.Text(), nullable=True),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("decided_by_name", sa.Text(), nullable=True),
        sa.Column("timer_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("closed_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("project_id", "id", name=op.f("tasks_pk")),
    )
    op.create_index(
        "tasks_by_correlation_id",
        "tasks",
        ["correlation_id"],
        unique=False,
        postgresql_where=sa.text("correlation_id IS NOT NULL"),
    )
    op.create_index(
        "tasks_by_record", "tasks", ["project_id", "object", "record_id", "rank"], unique=False
    )
    op.create_index(
        "tasks_by_run_id",
        "tasks",
        ["run_id"],
        unique=False,
        postgresql_where=sa.text("run_id IS NOT NULL"),
    )
    op.create_index(
        "tasks_by_subscriber_id",
        "tasks",
        ["subscriber_id"],
        unique=False,
        postgresql_where=sa.text("subscriber_id IS NOT NULL"),
    )
    op.create_index(
        "tasks_due",
        "tasks",
        ["project_id", "timer_at"],
        unique=False,
        postgresql_where=sa.text("timer_at IS NOT NULL"),
    )
    op.create_index(
        "tasks_open",
        "tasks",
        ["project_id", "rank"],
        unique=False,
        postgresql_where=sa.text("closed_at IS NULL"),
    )
    op.create_index(
        "tasks_open_by_member",
        "tasks",
        ["project_id", "assigned_member", "rank"],
        unique=False,
        postgresql_where=sa.text("closed_at IS NULL"),
    )
    op.create_index(
        "tasks_open_by_role",
        "tasks",
        ["project_id", "assigned_role", "rank"],
        unique=False,
        postgresql_where=sa.text("closed_at IS NULL"),
    )
    op.create_table(
        "template_versions",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("saved_by", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("template_versions_pk")),
    )
    op.create_index(
        "template_versions_by_number",
        "template_versions",
        ["project_id", "key", "number"],
        unique=True,
    )
    op.create_table(
        "templates",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_layout", sa.Boolean(), nullable=False),
        sa.Column("layout", sa.Text(), nullable=True),
        sa.Column("locales", sa.JSON(), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("templates_pk")),
    )
    op.create_index("templates_by_key", "templates", ["project_id", "key"], unique=True)
    op.create_table(
        "topics",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("topics_pk")),
    )
    op.create_index("topics_by_key", "topics", ["project_id", "key"], unique=True)
    op.create_table(
        "usage",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("period", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "measure", "period", name=op.f("usage_pk")),
    )
    op.create_table(
        "workflow_versions",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("workflow_id", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("published_by", sa.JSON(), nullable=False),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("workflow_versions_pk")),
    )
    op.create_index(
        "workflow_versions_by_number", "workflow_versions", ["workflow_id", "number"], unique=True
    )
    op.create_table(
        "workflows",
        sa.Column(
            "project_id", sa.Uuid(), server_default=sa.text("current_project()"), nullable=False
        ),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("draft", sa.JSON(), nullable=False),
        sa.Column("revision", sa.Integer(), server_default=sa.text("1"), nullable=False),
        sa.Column("saved_by", sa.JSON(), nullable=False),
        sa.Column("enabled", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=True),
        sa.Column("trigger_type", sa.Text(), nullable=True),
        sa.Column("listens_to", sa.Text(), nullable=True),
        sa.Column("execution_id", sa.BigInteger(), nullable=True),
        sa.Column("last_scheduled_for", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("workflows_pk")),
    )
    op.create_index("workflows_by_key", "workflows", ["project_id", "key"], unique=True)
    op.create_index(
        "workflows_by_trigger",
        "workflows",
        ["project_id", "trigger_type", "listens_to"],
        unique=False,
    )
