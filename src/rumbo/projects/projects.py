"""Making a project and changing its settings."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from pydantic import ValidationError

from rumbo.db.connection import Connection
from rumbo.db.runtime import Runtime, Tx
from rumbo.engine.model import Json, Model, Name, Zone, example
from rumbo.engine.project import Project, ProjectSettings
from rumbo.errors import Invalid, faults_of
from rumbo.hooks import Hook
from rumbo.projects.keys import issue_key

project_created: Hook[[Tx], None] = Hook()
project_changed: Hook[[Tx, Project], None] = Hook()
"""Gets the project as it was; the transaction has it as it is now."""


class NewProject(Model):
    name: Name
    timezone: Zone | None = None
    is_test: bool = False


class ProjectChange(Model):
    model_config = example({"timezone": "Europe/Madrid", "settings": {"max_delay_days": 90}})

    name: Name | None = None
    timezone: Zone | None = None
    settings: Json | None = None
    """Merged by key."""


@dataclass(frozen=True)
class CreatedProject:
    id: UUID
    secret_key: str
    public_key: str


async def create_project(
    runtime: Runtime, new: NewProject, project_id: UUID | None = None
) -> CreatedProject:
    project_id = project_id or uuid4()

    async def insert(db: Connection) -> None:
        await db.execute(
            "INSERT INTO projects (id, name, timezone, is_test) VALUES ($1, $2, $3, $4)",
            *(project_id, new.name, new.timezone, new.is_test),
        )

    async with runtime.transaction(project_id, first=insert) as tx:
        _, secret_key = await issue_key(tx, "Secret key", "secret")
        _, public_key = await issue_key(tx, "Public key", "public")
        await project_created(tx)
    return CreatedProject(project_id, secret_key, public_key)


async def change_project(tx: Tx, change: ProjectChange) -> None:
    before = tx.project
    stored = await tx.fetchval("SELECT settings FROM projects WHERE id = $1 FOR UPDATE", before.id)
    try:
        settings = ProjectSettings.model_validate(stored | (change.settings or {}))
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors(), "settings")) from None
    name, timezone = await tx.one(
        "such project",
        """
        UPDATE projects
        SET name = coalesce($2, name), timezone = coalesce($3, timezone), settings = $4
        WHERE id = $1 RETURNING name, timezone
        """,
        *(before.id, change.name, change.timezone),
        settings.model_dump(mode="json", exclude_defaults=True),
    )
    tx.project = replace(before, name=name, timezone=timezone, settings=settings)
    await project_changed(tx, before)


async def note_use(tx: Tx, names: Iterable[str]) -> None:
    """Adds to `Project.uses`."""
    if new := set(names) - tx.project.uses:
        query = "UPDATE projects SET uses = uses || $2::jsonb WHERE id = $1"
        await tx.execute(query, tx.project.id, dict.fromkeys(new, True))
        tx.project = replace(tx.project, uses=tx.project.uses | new)
