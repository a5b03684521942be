from alembic import context

from rumbo.db.schema import metadata


def _is_ours(name: str | None, kind: str, _parents: object) -> bool:
    """PgQueuer migrates its own tables."""
    return not (kind == "table" and str(name).startswith("pgqueuer"))


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    include_name=_is_ours,
    compare_server_default=True,
)
with context.begin_transaction():
    context.run_migrations()
