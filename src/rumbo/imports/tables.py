from sqlalchemy import JSON, BigInteger, Index, Integer, LargeBinary, PrimaryKeyConstraint, Text
from sqlalchemy.dialects.postgresql import JSONB

from rumbo.db.schema import Instant, optional, required, serial, tenant_table

tenant_table(
    "imports",
    serial(),
    required("file_name", Text),
    required("status", Text, "'draft'"),
    required("columns", JSON),
    required("options", JSON),
    required("warnings", JSONB, "'[]'"),
    required("total", Integer),
    required("created", Integer, "0"),
    required("updated", Integer, "0"),
    required("refused", Integer, "0"),
    required("opted_out", Integer, "0"),
    optional("chore_id", BigInteger),
    optional("error", Text),
    required("created_at", Instant),
    Index("imports_in_order", "project_id", "id"),
)

# The rows that are still to do. They are here so that a worker on any machine can reach them.
tenant_table(
    "import_batches",
    required("import_id", BigInteger),
    required("position", Integer),
    required("rows", LargeBinary),
    required("uploaded_at", Instant, "now()"),
    PrimaryKeyConstraint("import_id", "position"),
)

tenant_table(
    "import_errors",
    required("import_id", BigInteger),
    # The row's number in the file.
    required("id", Integer),
    required("message", Text),
    PrimaryKeyConstraint("import_id", "id"),
)
