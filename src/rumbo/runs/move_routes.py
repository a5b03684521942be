from collections import Counter
from typing import Literal

from pydantic import Field

from rumbo.db.runtime import Row, Tx
from rumbo.engine.model import Model, example
from rumbo.errors import Invalid, did_you_mean
from rumbo.runs.counts import LIVE_RUNS
from rumbo.runs.execution_routes import Controlling, Reading
from rumbo.web.paging import Answer, Id
from rumbo.web.routing import api_router
from rumbo.work.chores import start_chore
from rumbo.workflows.publishing import find_workflow, latest_version
from rumbo.workflows.versions import Version, load_version

router = api_router("Runs")


class NewMove(Model):
    model_config = example({"steps": {"reminder": "first_reminder"}, "preview": True})

    to_version: int | None = Field(None, ge=1, lt=2**31)
    """By default, the latest."""
    from_version: int | None = Field(None, ge=1, lt=2**31)
    """By default, all earlier ones."""
    steps: dict[str, str] = Field(default_factory=dict, max_length=1_000)
    """The new step for each old one whose id is gone. The rest are matched by id."""
    preview: bool = False
    """Only count."""


class MoveCounts(Answer):
    move: int = 0
    stay: int = 0
    wake: int = 0
    """Of those that move, how many go on at once."""


class StepMove(MoveCounts):
    to: str | None
    reasons: dict[str, int]
    """Why those that stay do so."""


class Move(MoveCounts):
    id: Id
    status: Literal["running", "completed", "failed"]
    error: str | None
    preview: bool
    to_version: int
    steps: dict[str, StepMove]
    """By the step at which the runs were."""


@router.post("/workflows/{key}/moves", status_code=201)
async def move_runs(tx: Controlling, key: str, move: NewMove | None = None) -> Move:
    """Moves live runs to a newer version. A message that a run has had is not sent again."""
    move = move or NewMove()
    workflow = await find_workflow(tx, key)
    target = await latest_version(tx, workflow)
    if move.to_version:
        query = "SELECT id FROM workflow_versions WHERE workflow_id = $1 AND number = $2"
        [id] = await tx.one(f"version {move.to_version}", query, workflow["id"], move.to_version)
        target = await load_version(tx, id)
    if move.from_version and move.from_version >= target.number:
        raise Invalid.at("from_version", f"Runs move forward: name one before {target.number}.")
    sources = await tx.fetchval(
        "SELECT ARRAY(SELECT id FROM workflow_versions"
        " WHERE workflow_id = $1 AND number < $2 AND number = coalesce($3, number))",
        *(workflow["id"], target.number, move.from_version),
    )
    await _check_steps(tx, move.steps, sources, target)
    executions = await tx.fetchval(
        f"SELECT ARRAY(SELECT id FROM executions e WHERE workflow_id = $1 AND version_id < $2"
        f" AND retired_at IS NULL AND state <> 'cancelled' AND {LIVE_RUNS} > 0 ORDER BY id)",
        *(workflow["id"], target.id),
    )
    state = {"from": sources, "to": target.id, "steps": move.steps, "preview": move.preview}
    progress = {"executions": executions, "after": 0, "counts": []}
    return await get_move(tx, await start_chore(tx, "move_runs", state | progress))


async def _check_steps(tx: Tx, steps: dict[str, str], sources: list[int], target: Version) -> None:
    unknown = set(steps)
    for version_id in reversed(sources):
        if unknown:
            unknown -= (await load_version(tx, version_id)).program.starts.keys()
    for old, new in steps.items():
        if old in unknown:
            raise Invalid.at(f"steps.{old}", f"No earlier version has a step '{old}'.")
        if new not in target.program.starts:
            hint = did_you_mean(new, target.program.starts)
            raise Invalid.at(f"steps.{old}", f"Version {target.number} has no step '{new}'.{hint}")


@router.get("/moves/{id}")
async def get_move(tx: Reading, id: Id) -> Move:
    row = await tx.one("such move", "SELECT * FROM chores WHERE id = $1 AND kind = 'move_runs'", id)
    return _describe(row, await load_version(tx, row["state"]["to"]))


def _describe(row: Row, target: Version) -> Move:
    state, totals = row["state"], Counter[str]()
    steps: dict[str, StepMove] = {}
    for (name, outcome, reason), amount in state["counts"]:
        to = state["steps"].get(name, name if name in target.program.starts else None)
        step = steps.setdefault(name, StepMove(to=to, reasons={}))
        setattr(step, outcome, getattr(step, outcome) + amount)
        totals[outcome] += amount
        if reason:
            step.reasons[reason] = amount
    return Move(**row, **totals, preview=state["preview"], to_version=target.number, steps=steps)
