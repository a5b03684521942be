"""Starting runs for things that arrive, such as events."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rumbo.audience.events import Event, events_recorded
from rumbo.db.runtime import Row, Tx
from rumbo.runs.entry import Entry, enter, trigger_context
from rumbo.runs.executions import create_execution, seal
from rumbo.work.lanes import set_lane_open
from rumbo.workflows.publishing import workflow_changed
from rumbo.workflows.versions import Version, load_version


@dataclass(frozen=True, slots=True)
class Listener:
    """A workflow that is waiting for arrivals of some name."""

    name: str
    version: Version
    execution_id: int

    async def enter(self, tx: Tx, entries: Sequence[Entry]) -> None:
        await enter(tx, self.version, self.execution_id, entries)


async def find_listeners(tx: Tx, trigger_type: str, names: Collection[str]) -> list[Listener]:
    if tx.quiet:
        return []
    rows = await tx.fetch(
        """
        SELECT listens_to, version_id, execution_id FROM workflows
        WHERE project_id = current_project() AND trigger_type = $1 AND listens_to = ANY($2)
          AND enabled
        ORDER BY id
        """,
        *(trigger_type, list(names)),
    )
    return [Listener(row[0], await load_version(tx, row[1]), row[2]) for row in rows]


async def renew_triggered_execution(tx: Tx, workflow: Row) -> None:
    """Seals the one that took in the workflow's runs so far. A pause carries over to the next."""
    execution_id = None
    if workflow["listens_to"] is not None:
        version = await load_version(tx, workflow["version_id"])
        execution_id = await create_execution(tx, version, "triggered")
    if previous := workflow["execution_id"]:
        await seal(tx, previous)
        state = await tx.fetchval("SELECT state FROM executions WHERE id = $1", previous)
        if execution_id and state == "paused":
            await tx.execute("UPDATE executions SET state = 'paused' WHERE id = $1", execution_id)
            await set_lane_open(tx, execution_id, False)
    await tx.execute(
        "UPDATE workflows SET execution_id = $2 WHERE id = $1", workflow["id"], execution_id
    )


@workflow_changed.listen
async def _follow_the_latest_version(tx: Tx, before: Row, after: Row) -> None:
    if before["version_id"] != after["version_id"]:
        await renew_triggered_execution(tx, after)


@events_recorded.listen
async def _start_on_events(tx: Tx, events: Sequence[tuple[int, Event]]) -> None:
    by_name = defaultdict(list)
    for subscriber_id, event in events:
        if event.is_news(tx):
            by_name[event.name].append((subscriber_id, event))
    for listener in await find_listeners(tx, "event", by_name):
        entries = [
            Entry(id, {"trigger": trigger_context(tx, "event", event.data, event=event.name)})
            for id, event in by_name[listener.name]
        ]
        await listener.enter(tx, entries)
