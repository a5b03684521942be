"""Helpers for declaring tables. Each feature declares its own in its `tables.py`."""

from typing import Any

from sqlalchemy import BigInteger, Column, DateTime, Identity, MetaData, Table, Uuid, text
from sqlalchemy.sql.schema import SchemaItem
from sqlalchemy.types import TypeEngine

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "uq": "%(table_name)s_by_%(column_0_N_name)s",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
    }
)

Instant = DateTime(timezone=True)
_Type = TypeEngine[Any] | type[TypeEngine[Any]]


def tenant_table(name: str, *items: SchemaItem, **options: Any) -> Table:
    """A table with a `project_id`. Migrating puts every such table under row-level security."""
    return Table(
        name, metadata, required("project_id", Uuid, "current_project()"), *items, **options
    )


def serial(primary_key: bool = True) -> Column[int]:
    return Column("id", BigInteger, Identity(), primary_key=primary_key, nullable=False)


def required(name: str, kind: _Type, default: str | None = None) -> Column[Any]:
    """`default` is SQL."""
    return Column(name, kind, nullable=False, server_default=text(default) if default else None)


def optional(name: str, kind: _Type) -> Column[Any]:
    return Column(name, kind)
