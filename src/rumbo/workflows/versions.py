"""Published versions, compiled once, and the catalog of what they name."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from cachetools import LRUCache

from rumbo.db.runtime import Tx
from rumbo.engine.program import Program, compile_document
from rumbo.engine.project import World

# Gets the keys that a workflow names, and returns what exists by key.
CatalogSource = Callable[[Tx, set[str]], Awaitable[dict[str, Any]]]
_SOURCES: dict[str, CatalogSource] = {}


@dataclass(frozen=True, slots=True)
class Version:
    id: int
    workflow_id: int
    number: int
    program: Program


_compiled: LRUCache[tuple[UUID, int], Version] = LRUCache(maxsize=1_000)


async def load_version(tx: Tx, version_id: int) -> Version:
    key = (tx.project.id, version_id)
    if key not in _compiled:
        workflow_id, number, document = await tx.one(
            "such version",
            "SELECT workflow_id, number, document FROM workflow_versions WHERE id = $1",
            version_id,
        )
        program, problems = compile_document(document, workflow_id)
        if program is None or problems:
            raise RuntimeError(f"Version {version_id} cannot be read: {problems[0].message}")
        _compiled[key] = Version(version_id, workflow_id, number, program)
    return _compiled[key]


def catalog_source(kind: str) -> Callable[[CatalogSource], CatalogSource]:
    def register(source: CatalogSource) -> CatalogSource:
        _SOURCES[kind] = source
        return source

    return register


async def load_world(tx: Tx, program: Program) -> World:
    """Everything that the program's actions will look up, so that they need no I/O."""
    catalog = {kind: await _SOURCES[kind](tx, keys) for kind, keys in program.references.items()}
    return World(tx.project, tx.now, catalog)
