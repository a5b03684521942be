from datetime import datetime, timedelta
from typing import Annotated, Self
from uuid import UUID

from fastapi import Request
from pydantic import Field, model_validator

from rumbo.db.runtime import Tx
from rumbo.engine.calendar import AwareInstant
from rumbo.engine.model import Model, example
from rumbo.engine.project import ProjectSettings
from rumbo.errors import Conflict, Invalid
from rumbo.projects.projects import ProjectChange, change_project
from rumbo.web.access import requires
from rumbo.web.paging import Answer
from rumbo.web.permissions import permission
from rumbo.web.routing import after_commit, api_router
from rumbo.work.clock import move_clock

router = api_router("Project")

Reading = Annotated[Tx, requires(permission("project:read", "See the settings", "viewer"))]
Writing = Annotated[Tx, requires(permission("project:write", "Change the settings", "admin"))]
Moving = Annotated[Tx, requires(permission("clock:move", "Move a test project's clock", "editor"))]

_FURTHEST_AHEAD = timedelta(days=36_500)


class ProjectInfo(Answer):
    id: UUID
    name: str
    timezone: str | None
    is_test: bool
    settings: ProjectSettings


class Clock(Answer):
    now: datetime


class ClockMove(Model):
    model_config = example({"advance_seconds": 86_400})

    to: AwareInstant | None = None
    advance_seconds: float | None = Field(None, ge=0, le=_FURTHEST_AHEAD.total_seconds())

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.to is None) == (self.advance_seconds is None):
            raise ValueError("Give either to or advance_seconds.")
        return self


@router.get("/project")
async def get_project(tx: Reading) -> ProjectInfo:
    return ProjectInfo.model_validate(tx.project, from_attributes=True)


@router.put("/project")
async def update_project(tx: Writing, change: ProjectChange) -> ProjectInfo:
    """Changes only the fields that it carries."""
    await change_project(tx, change)
    return await get_project(tx)


@router.get("/clock")
async def get_clock(tx: Reading) -> Clock:
    return Clock(now=tx.now)


@router.post("/clock")
async def advance_clock(request: Request, tx: Moving, move: ClockMove) -> Clock:
    """Moves a test project's clock forward.

    Accepted work finishes first. The clock then stops at each instant when something is due, and
    the answer comes once all of it is done. `advance_seconds: 0` only waits for accepted work.
    """
    if not tx.project.is_test:
        raise Conflict("Only a test project's clock can be moved.")
    step = move.to - tx.now if move.to else timedelta(seconds=move.advance_seconds or 0)
    if step < -timedelta(seconds=5):
        raise Invalid.at("to", f"The clock only moves forward, and it is {tx.now:%FT%TZ}.")
    step = max(step, timedelta())
    offset = step + await tx.fetchval(
        "SELECT clock_offset FROM projects WHERE id = $1", tx.project.id
    )
    if offset > _FURTHEST_AHEAD:
        raise Invalid.at("to" if move.to else "advance_seconds", "That is over 100 years ahead.")
    after_commit(request, lambda: move_clock(tx.runtime, tx.project.id, offset))
    return Clock(now=tx.now + step)
