from sqlalchemy import BigInteger, Boolean, Column, LargeBinary, PrimaryKeyConstraint, Table, Text

from rumbo.db.schema import Instant, metadata, required

# Over all projects, and only ever rising. The compaction of counts and totals adds to them.
Table(
    "counters",
    metadata,
    # A channel, or "runs".
    required("subject", Text),
    required("measure", Text),
    required("amount", BigInteger),
    PrimaryKeyConstraint("subject", "measure"),
)

# One row: when a worker last did its upkeep.
Table("heartbeat", metadata, required("at", Instant))

# One row: the keys that encrypt, themselves encrypted under the master key.
Table(
    "keyring",
    metadata,
    Column("only_one", Boolean, primary_key=True),
    required("wrapped", LargeBinary),
)
