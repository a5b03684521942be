from sqlalchemy import JSON, BigInteger, Index, Integer, PrimaryKeyConstraint, Text

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

# Messages that a webhook has stored and no worker has taken yet.
tenant_table(
    "arrivals",
    serial(primary_key=False),
    required("message", JSON),
    required("due_at", Instant),
    PrimaryKeyConstraint("project_id", "id"),
)

# WhatsApp's user ids, and numbers that it knows someone by other than their stored one.
tenant_table(
    "chat_aliases",
    required("alias", Text),
    required("subscriber_id", BigInteger),
    PrimaryKeyConstraint("project_id", "alias"),
    Index("chat_aliases_by_subscriber", "subscriber_id"),
)

tenant_table(
    "chats",
    serial(),
    required("subscriber_id", BigInteger),
    required("connector_id", BigInteger),
    required("channel", Text),
    required("address", Text),
    # When the contact last wrote, which opens WhatsApp's window.
    optional("heard_at", Instant),
    required("last_message_id", BigInteger),
    required("unread", Integer),
    optional("taken_by", JSON),
    optional("taken_by_member_id", BigInteger),
    Index("chats_by_subscriber", "subscriber_id", "connector_id", unique=True),
    Index("chats_by_activity", "project_id", "last_message_id"),
)

# What contacts wrote. What was written to them is in the deliveries.
tenant_table(
    "chat_messages",
    serial(),
    required("subscriber_id", BigInteger),
    required("connector_id", BigInteger),
    required("kind", Text),
    required("text", Text),
    optional("button_id", Text),
    optional("media_id", Text),
    required("provider_id", Text),
    required("sent_at", Instant),
    required("received_at", Instant),
    Index("chat_messages_by_subscriber", "subscriber_id", "connector_id", "received_at"),
)
