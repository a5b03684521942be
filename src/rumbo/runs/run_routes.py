from datetime import UTC, datetime
from typing import Any, Literal

import orjson

from rumbo.audience.routes import subscriber_filter
from rumbo.db.runtime import Row, Tx
from rumbo.engine.interpreter import workflow_context
from rumbo.engine.run import WAITING, Status
from rumbo.errors import Invalid
from rumbo.runs.controls import Command, control_run
from rumbo.runs.execution_routes import Controlling, Reading
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.routing import api_router
from rumbo.workflows.versions import load_version

router = api_router("Runs")


class RunSummary(Answer):
    id: Id
    execution_id: Id
    workflow: str
    version: int
    subscriber: str | None
    subscriber_name: str | None
    status: Status
    paused: bool
    """Whether an operator has paused this one run."""
    step: str
    action: int
    """The action's position in its step, from 0."""
    wake_at: datetime | None
    context: dict[str, Any]
    error: str | None
    created_at: datetime
    ended_at: datetime | None


class TrailEntry(Answer):
    at: datetime
    version: int
    step: str
    action: int
    action_type: str | None
    outcome: str
    """`done`, `went_to`, `waiting`, `heard`, `moved`, `failed`, `retried`, `skipped`, `completed`
    or `cancelled`."""
    detail: Any
    """The cause of a failure, the end of a wait, or the step gone to and the values seen."""


class RunDetail(RunSummary):
    trail: list[TrailEntry]


class RefusedEntry(Answer):
    id: Id
    workflow: str
    execution_id: Id
    subscriber: str | None
    reason: Literal["conditions", "once", "not_while_inside", "cooldown", "restart", "depth"]
    created_at: datetime


_SELECT = """
SELECT r.id, r.execution_id, r.version_id, r.status, r.paused, r.node, r.wake_at, r.context,
       r.visits, r.error, r.created_at, r.ended_at,
       (SELECT key FROM workflows WHERE id = r.workflow_id) AS workflow,
       (SELECT external_id FROM subscribers WHERE id = r.subscriber_id) AS subscriber,
       (SELECT name FROM subscribers WHERE id = r.subscriber_id) AS subscriber_name,
       (SELECT shared_context FROM executions WHERE id = r.execution_id) AS shared
FROM runs r
"""
_OF_WORKFLOW = """r.execution_id = ANY(ARRAY(
    SELECT e.id FROM executions e JOIN workflows w ON w.id = e.workflow_id
    WHERE w.project_id = current_project() AND w.key = {0}
))"""


async def _summarise(tx: Tx, row: Row) -> RunSummary:
    version = await load_version(tx, row["version_id"])
    node = version.program.nodes[row["node"]]
    workflow = workflow_context(
        version.program, row["execution_id"], node.step, row["visits"] or {}
    )
    return RunSummary.model_validate(
        {
            **row,
            "version": version.number,
            "step": node.step,
            "action": node.position,
            "wake_at": row["wake_at"] if row["status"] in WAITING else None,
            "context": {**row["shared"], **(row["context"] or {}), "workflow": workflow},
        }
    )


async def read_trail(tx: Tx, run_id: int) -> list[TrailEntry]:
    stored = await tx.fetchval(
        "SELECT trail FROM runs WHERE project_id = current_project() AND id = $1", run_id
    )
    trail = []
    for at, version_id, entries in map(orjson.loads, stored.split("\n")[:-1]):
        version = await load_version(tx, version_id)
        for index, outcome, detail in entries:
            node = version.program.nodes[index]
            entry = TrailEntry(
                at=datetime.fromtimestamp(at, UTC),
                version=version.number,
                step=node.step,
                action=node.position,
                action_type=node.action.action_type or None,
                outcome=outcome,
                detail={"step": detail[0], "saw": detail[1]} if outcome == "went_to" else detail,
            )
            trail.append(entry)
    return trail


async def _places(tx: Tx, execution: int | None, step: str, action: int | None) -> list[int]:
    """Each version and node of the execution that is at this step, as one number."""
    places = []
    for (version_id,) in await tx.fetch(
        "SELECT DISTINCT version_id FROM run_counts WHERE execution_id = $1", execution
    ):
        for index, node in enumerate((await load_version(tx, version_id)).program.nodes):
            if node.step == step and action in (None, node.position):
                places.append(version_id * 10_000 + index)
    return places


@router.get("/runs")
async def list_runs(
    tx: Reading,
    paging: Paging,
    execution: Id | None = None,
    subscriber: str | None = None,
    workflow: str | None = None,
    status: Status | None = None,
    step: str | None = None,
    action: int | None = None,
) -> Page[RunSummary]:
    """Newest first. `step` and `action` narrow the runs of one `execution`."""
    if step is not None and execution is None:
        raise Invalid.at("step", "Name the execution as well.")
    filters = {
        "r.execution_id = {0}": execution,
        "r.subscriber_id = {0}": await subscriber_filter(tx, subscriber),
        _OF_WORKFLOW: workflow,
        "r.status = {0}": status,
        "r.version_id * 10000 + r.node = ANY({0})": (
            await _places(tx, execution, step, action) if step is not None else None
        ),
    }
    rows, cursor = await paging.fetch(tx, _SELECT, filters, "r")
    return Page(items=[await _summarise(tx, row) for row in rows], next=cursor)


@router.get("/runs/{id}")
async def get_run(tx: Reading, id: Id) -> RunDetail:
    """With its trail: all that it has done, in order."""
    row = await tx.one(
        "such run", f"{_SELECT} WHERE project_id = current_project() AND id = $1", id
    )
    return RunDetail(**dict(await _summarise(tx, row)), trail=await read_trail(tx, id))


@router.post("/runs/{id}/{command:command}")
async def command_run(tx: Controlling, id: Id, command: Command) -> RunDetail:
    """For a run in `paused_error`, `retry` does the failed action again and `skip` passes it."""
    await control_run(tx, id, command)
    return await get_run(tx, id)


@router.get("/refused-entries")
async def list_refused_entries(
    tx: Reading, paging: Paging, workflow: str | None = None, subscriber: str | None = None
) -> Page[RefusedEntry]:
    """Who did not get a run, and why."""
    select = """
        SELECT r.*, w.key AS workflow,
               (SELECT external_id FROM subscribers WHERE id = r.subscriber_id) AS subscriber
        FROM refused_entries r JOIN workflows w ON w.id = r.workflow_id
    """
    filters = {
        "w.key = {0}": workflow,
        "r.subscriber_id = {0}": await subscriber_filter(tx, subscriber),
    }
    rows, cursor = await paging.fetch(tx, select, filters, "r")
    return Page(items=[RefusedEntry(**row) for row in rows], next=cursor)
