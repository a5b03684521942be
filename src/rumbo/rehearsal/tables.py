from sqlalchemy import ARRAY, JSON, BigInteger, Index, Integer, Text

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "rehearsals",
    serial(),
    required("workflow_id", BigInteger),
    # Null for a draft.
    optional("version", Integer),
    required("document", JSON),
    required("plan", JSON),
    required("trigger", JSON),
    # Each takes a part of the audience, and holds its counts.
    required("chores", ARRAY(BigInteger), "'{}'"),
    required("created_at", Instant),
    Index("rehearsals_by_workflow", "workflow_id", "id"),
)

# Apart from the counts, so that erasing a person finds them.
tenant_table(
    "rehearsal_examples",
    required("rehearsal_id", BigInteger),
    optional("subscriber_id", BigInteger),
    required("node", Integer),
    optional("reason", Text),
    optional("message", JSON),
    Index("rehearsal_examples_by_rehearsal", "rehearsal_id"),
    Index("rehearsal_examples_by_subscriber", "subscriber_id"),
)
