from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from fastapi import Request
from pydantic import Field, field_validator
from starlette.convertors import StringConvertor, register_url_convertor

from rumbo.audience.events import check_data_size
from rumbo.db.runtime import Row, Tx
from rumbo.engine.audience import Audience
from rumbo.engine.model import Model, example
from rumbo.engine.run import ENDED, Status
from rumbo.runs.acting import check_may_start
from rumbo.runs.controls import Command, control_execution
from rumbo.runs.counts import Tally, read_counts
from rumbo.runs.entry import trigger_context
from rumbo.runs.executions import Kind, start_execution
from rumbo.web.access import caller_of, requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import find_workflow, latest_version
from rumbo.workflows.versions import load_version

router = api_router("Executions")

Reading = Annotated[Tx, requires(permission("runs:read", "See executions and runs", "viewer"))]
Starting = Annotated[Tx, requires(permission("runs:start", "Start workflows", "editor"))]
Controlling = Annotated[
    Tx, requires(permission("runs:control", "Pause, resume, cancel and retry runs", "editor"))
]


class _CommandInPath(StringConvertor):
    """Leaves other words after an id to other routes."""

    regex = "|".join(get_args(Command))


register_url_convertor("command", _CommandInPath())


class Start(Model):
    model_config = example({"audience": {"tag": "vip"}, "data": {"offer": "10%"}})

    audience: Audience | None = None
    """With none, there is one run about nobody."""
    data: dict[str, Any] = Field(default_factory=dict)
    """The runs read it as `trigger.data`."""

    _data_fits = field_validator("data")(check_data_size)


class Counts(Answer):
    entered: int = 0
    runs: dict[Status, int] = Field(default_factory=lambda: dict.fromkeys(get_args(Status), 0))
    """Those that are here now, or that ended here."""


class StepCounts(Counts):
    actions: list[Counts] = Field(default_factory=list)


class ExecutionSummary(Answer):
    id: Id
    workflow: str
    version: int
    kind: Kind
    status: Literal["running", "paused", "completed", "cancelled"]
    audience: dict[str, Any] | None
    runs: dict[Status, int]
    refused: int
    """Entries that the trigger's conditions or the re-entry rule turned away."""
    created_at: datetime


class Execution(ExecutionSummary):
    steps: dict[str, StepCounts]


_SELECT = """
SELECT e.*, w.key AS workflow, v.number AS version
FROM executions e
JOIN workflows w ON w.id = e.workflow_id JOIN workflow_versions v ON v.id = e.version_id
"""


def _summarise(rows: Sequence[Row], tally: Tally) -> list[ExecutionSummary]:
    totals: dict[tuple[int, str], int] = defaultdict(int)
    for (execution_id, _, _, measure), amount in tally.items():
        totals[execution_id, measure] += amount
    summaries = []
    for row in rows:
        runs = {status: totals[row["id"], status] for status in get_args(Status)}
        over = row["sealed_at"] and not any(n for status, n in runs.items() if status not in ENDED)
        status = "completed" if over and row["state"] != "cancelled" else row["state"]
        refused = totals[row["id"], "refused"]
        summaries.append(ExecutionSummary(**row, status=status, runs=runs, refused=refused))
    return summaries


async def summarise_executions(tx: Tx, ids: list[int]) -> list[ExecutionSummary]:
    rows = await tx.fetch(f"{_SELECT} WHERE e.id = ANY($1)", ids)
    return _summarise(rows, await read_counts(tx, [row["id"] for row in rows]))


async def count_steps(tx: Tx, version_id: int, tally: Tally) -> dict[str, StepCounts]:
    """Counts laid out on one version. Those of other versions go by their step's id."""
    steps: dict[str, StepCounts] = defaultdict(StepCounts)
    for node in (await load_version(tx, version_id)).program.nodes:
        steps[node.step].actions.append(Counts())
    for (_, counted_version, index, measure), amount in tally.items():
        node = (await load_version(tx, counted_version)).program.nodes[index]
        step = steps[node.step]
        for counts in (step, *step.actions[node.position : node.position + 1]):
            if measure in counts.runs:
                counts.runs[measure] += amount
            elif measure == "entered" and (counts is not step or node.position == 0):
                counts.entered += amount
    return steps


@router.post("/workflows/{key}/executions", status_code=201)
async def start_workflow(
    request: Request, tx: Starting, key: str, start: Start | None = None
) -> Execution:
    """Starts the latest version, whatever its trigger, with one run per person.

    The runs act as the caller, who needs the permissions of the workflow's actions.
    """
    start = start or Start()
    version = await latest_version(tx, await find_workflow(tx, key))
    await check_may_start(tx, version, caller_of(request).permissions)
    trigger = trigger_context(tx, "manual", start.data)
    return await get_execution(
        tx, await start_execution(tx, version, "manual", start.audience, trigger)
    )


@router.get("/executions")
async def list_executions(
    tx: Reading, paging: Paging, workflow: str | None = None
) -> Page[ExecutionSummary]:
    rows, cursor = await paging.fetch(tx, _SELECT, {"w.key = {0}": workflow}, "e")
    tally = await read_counts(tx, [row["id"] for row in rows])
    return Page(items=_summarise(rows, tally), next=cursor)


@router.get("/executions/{id}")
async def get_execution(tx: Reading, id: Id) -> Execution:
    """With live counts per step and action."""
    row = await tx.one("such execution", f"{_SELECT} WHERE e.id = $1", id)
    tally = await read_counts(tx, [id])
    [summary] = _summarise([row], tally)
    return Execution(**dict(summary), steps=await count_steps(tx, row["version_id"], tally))


@router.post("/executions/{id}/{command:command}")
async def command_execution(tx: Controlling, id: Id, command: Command) -> Execution:
    """`pause` holds its runs and their queued messages, and `resume` lets them go on.

    `cancel` ends them. `retry` and `skip` apply to all of its runs that are in `paused_error`.
    """
    await control_execution(tx, id, command)
    return await get_execution(tx, id)
