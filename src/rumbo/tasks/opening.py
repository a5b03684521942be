"""Opening tasks, for the API and for runs."""

from collections.abc import Iterator, Sequence

from rumbo.actions.create_task import CreateTask
from rumbo.db.runtime import Tx, dumps
from rumbo.delivery.connectors import without_secrets
from rumbo.engine.checks import workflow_check
from rumbo.engine.document import Problem
from rumbo.engine.program import Program
from rumbo.engine.project import World
from rumbo.engine.records import NO_CONDITION
from rumbo.engine.run import Run, Turn
from rumbo.engine.tasks import OpenTask, deadline
from rumbo.projects.projects import note_use
from rumbo.runs.effects import writes
from rumbo.tasks.asking import ask_assignees
from rumbo.tasks.tasks import TASK_COLUMNS, Note, Task, add_to_log, as_tasks
from rumbo.triggers.record import Record
from rumbo.work.lanes import open_lane

_OF_THE_TASK = {
    **dict.fromkeys(("title", "description", "object", "record_id", "source"), "text"),
    **dict.fromkeys(("correlation_id", "on_resolve_workflow", "callback_connector"), "text"),
    "priority": "int",
    "due_at": "timestamptz",
    "awaited": "int",
}
_OF_ITS_TERMS = {
    **dict.fromkeys(("assigned_role", "assigned_member"), "text"),
    **dict.fromkeys(("escalate_to_role", "escalate_to_member"), "text"),
    "escalate_after_minutes": "float8",
    "require_comment": "bool",
}
_COLUMNS = {
    **_OF_THE_TASK,
    **_OF_ITS_TERMS,
    "timer_at": "timestamptz",
    "callback_url": "text",
    "sealed_callback": "bytea",
    **dict.fromkeys(("subscriber_id", "execution_id", "run_id"), "bigint"),
}
_INSERT = f"""
INSERT INTO tasks AS t (options, notify, quotes, {", ".join(_COLUMNS)}, created_at)
SELECT options::json, notify::json, quotes::json, {", ".join(_COLUMNS)}, ${len(_COLUMNS) + 4}
FROM unnest($1::text[], $2::text[], $3::text[],
            {", ".join(f"${n}::{kind}[]" for n, kind in enumerate(_COLUMNS.values(), 4))})
  AS new (options, notify, quotes, {", ".join(_COLUMNS)})
RETURNING {TASK_COLUMNS}
"""


async def open_tasks(
    tx: Tx, requests: Sequence[tuple[OpenTask, int | None, Run | None]], by: str = "system"
) -> list[Task]:
    """Each comes with its subscriber's id and the run that waits for it."""
    if "tasks" not in tx.project.uses:
        await note_use(tx, ["tasks"])
        await open_lane(tx, "tasks", "urgent", "timers")
    rows = []
    for new, subscriber_id, run in requests:
        terms, callback = new.terms, new.callback
        rows.append(
            (
                dumps([option.model_dump() for option in terms.options]),
                dumps(terms.notify),
                dumps(new.quotes),
                *(getattr(new, name) for name in _OF_THE_TASK),
                *(getattr(terms, name) for name in _OF_ITS_TERMS),
                deadline(new.due_at, terms.escalate_after_minutes),
                without_secrets(callback["url"]) if callback else None,
                tx.runtime.vault.seal(callback) if callback else None,
                *(subscriber_id, run and run.execution_id, run and run.id),
            )
        )
    tasks = as_tasks(await tx.write(_INSERT, rows, tx.now))
    await add_to_log(tx, [Note(t.id, "created", t.source or by, detail=t.assignee) for t in tasks])
    await ask_assignees(tx, tasks)
    return tasks


@writes(OpenTask)
async def _open_for_runs(tx: Tx, effects: list[tuple[Turn, OpenTask]]) -> None:
    await open_tasks(tx, [(new, turn.run.subscriber_id, turn.run) for turn, new in effects])


@workflow_check
def _no_urgent_if_on_external_objects(program: Program, world: World) -> Iterator[Problem]:
    if isinstance(program.trigger, Record) and program.trigger.object.is_external(world):
        for node in program.nodes:
            action = node.action
            if isinstance(action, CreateTask) and action.urgent_if and action.urgent_if.root:
                yield node.problem("urgent_if", NO_CONDITION)
