"""What an operator can do to an execution or a run: pause, resume, cancel, retry and skip."""

from collections.abc import Sequence
from typing import Literal

from rumbo.db.runtime import Row, Tx
from rumbo.engine.model import Json
from rumbo.engine.run import ENDED, Signal
from rumbo.errors import Conflict
from rumbo.hooks import Hook
from rumbo.runs.batch import RUN_COLUMNS, advance_carefully
from rumbo.runs.counts import LIVE_RUNS
from rumbo.runs.executions import seal
from rumbo.runs.lane import BATCH_SIZE
from rumbo.runs.signals import take_signals
from rumbo.runs.triggering import renew_triggered_execution
from rumbo.work.chores import chore, do_chore
from rumbo.work.lanes import set_lane_open

Command = Literal["pause", "resume", "cancel", "retry", "skip"]

controlled: Hook[[Tx, Command, int, int | None], None] = Hook()
"""Gets the ids of the execution and, if the command was for only one, of the run."""


async def control_execution(tx: Tx, execution_id: int, command: Command) -> None:
    execution = await tx.one(
        "such execution",
        f"SELECT *, {LIVE_RUNS} AS live FROM executions e WHERE id = $1 FOR NO KEY UPDATE",
        execution_id,
    )
    if execution["state"] == "cancelled" and command != "cancel":
        raise Conflict("This execution has been cancelled.")
    if command in ("retry", "skip"):
        await do_chore(tx, "signal_runs", {"execution": execution_id, "kind": command, "after": 0})
        return
    if execution["state"] == "running" and execution["sealed_at"] and not execution["live"]:
        raise Conflict("This execution has completed.")

    state = {"pause": "paused", "resume": "running", "cancel": "cancelled"}[command]
    await tx.execute("UPDATE executions SET state = $2 WHERE id = $1", execution_id, state)
    if command == "cancel":
        await seal(tx, execution_id)
        await do_chore(tx, "signal_runs", {"execution": execution_id, "kind": command, "after": 0})
        # Cancelling those inside does not switch the workflow off.
        for workflow in await tx.fetch(
            "SELECT * FROM workflows WHERE id = $1 AND execution_id = $2 FOR NO KEY UPDATE",
            *(execution["workflow_id"], execution_id),
        ):
            await renew_triggered_execution(tx, workflow)
    await controlled(tx, command, execution_id, None)
    await set_lane_open(tx, execution_id, command != "pause")


async def control_run(tx: Tx, run_id: int, command: Command) -> None:
    run = await tx.one(
        "such run",
        f"SELECT {RUN_COLUMNS} FROM runs r"
        " WHERE project_id = current_project() AND id = $1 FOR NO KEY UPDATE",
        run_id,
    )
    if run["status"] in ENDED:
        raise Conflict(f"This run has ended as {run['status']}.")
    if command in ("retry", "skip") and run["status"] != "paused_error":
        raise Conflict("This run is not stuck on an error.")
    await tx.execute(
        "UPDATE runs SET paused = $2 WHERE project_id = current_project() AND id = $1",
        *(run_id, command == "pause"),
    )
    if command not in ("pause", "resume"):
        await _signal_now(tx, run["execution_id"], [run], command)
    await controlled(tx, command, run["execution_id"], run_id)
    tx.to_wake.add(run["execution_id"])


@chore("signal_runs")
async def _signal_runs(tx: Tx, state: Json) -> bool:
    """Each step looks at a bounded stretch of runs, however few of them it applies to."""
    ids = await tx.fetchval(
        "SELECT ARRAY(SELECT id FROM runs WHERE execution_id = $1 AND id > $2"
        " ORDER BY id LIMIT $3)",
        *(state["execution"], state["after"], BATCH_SIZE),
    )
    wanted = (
        "NOT IN ('completed', 'cancelled')" if state["kind"] == "cancel" else "= 'paused_error'"
    )
    rows = await tx.fetch(
        f"SELECT {RUN_COLUMNS} FROM runs r WHERE project_id = current_project() AND id = ANY($1)"
        f" AND status {wanted} ORDER BY id FOR NO KEY UPDATE",
        ids,
    )
    await _signal_now(tx, state["execution"], rows, state["kind"])
    state["after"] = max(ids, default=0)
    return len(ids) < BATCH_SIZE


async def _signal_now(tx: Tx, execution_id: int, rows: Sequence[Row], kind: str) -> None:
    if not rows:
        return
    signal = Signal(kind, data={"reason": f"Cancelled by {tx.actor.name}."})
    queued = await take_signals(tx, execution_id, rows)
    signals = {row["id"]: [*queued.get(row["id"], ()), signal] for row in rows}
    shared = await tx.fetchval("SELECT shared_context FROM executions WHERE id = $1", execution_id)
    await advance_carefully(tx, rows, signals, shared)
