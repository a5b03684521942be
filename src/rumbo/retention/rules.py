"""What is removed from each table that grows with use, and what must stay.

Each rule takes a bounded step. Rules run in the order of this file.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from rumbo.db.runtime import Tx
from rumbo.engine.pacing import PERSONAL_CHANNELS
from rumbo.workflows.versions import load_version

STEP_ROWS = 1_000
# Reports and charts look back 366 days at most.
_A_YEAR = timedelta(days=368)
_OURS = "project_id = current_project()"
_OUR_WORKFLOWS = f"workflow_id = ANY(ARRAY(SELECT id FROM workflows WHERE {_OURS}))"

# Gets where its last step ended. Returns where to go on from, or None when it is done.
Step = Callable[[Tx, int], Awaitable[int | None]]
Remove = Callable[[Tx, list[int], datetime], Awaitable[object]]
Horizon = Callable[[Tx], datetime]


@dataclass(frozen=True, slots=True)
class Rule:
    tables: tuple[str, ...]
    step: Step


RULES: dict[str, Rule] = {}


def _history(tx: Tx) -> datetime:
    return tx.now - timedelta(days=tx.project.settings.retention_days)


def _a_year_at_least(tx: Tx) -> datetime:
    return min(_history(tx), tx.now - _A_YEAR)


def _beyond_the_caps(tx: Tx) -> datetime:
    caps = tx.project.settings.frequency_caps
    return min([_history(tx), *(tx.now - cap.length for cap in caps)])


def _by_id(
    table: str, since: str, horizon: Horizon = _history, also: tuple[str, ...] = (), key: str = "id"
) -> Callable[[Remove], Remove]:
    """Offers the rows whose `since` is old enough, a page at a time.

    Ids grow with time, so the walk needs no index by age: it ends at a page with nothing old.
    """

    def register(remove: Remove) -> Remove:
        async def step(tx: Tx, after: int) -> int | None:
            before = horizon(tx)
            page = await tx.fetch(
                f"SELECT {key}, {since} < $2::timestamptz FROM {table}"
                f" WHERE {_OURS} AND {key} > $1 ORDER BY {key} LIMIT {STEP_ROWS}",
                *(after, before),
            )
            if old := [id for id, is_old in page if is_old]:
                await remove(tx, old, before)
            return page[-1][0] if old and len(page) == STEP_ROWS else None

        RULES[table] = Rule((table, *also), step)
        return remove

    return register


def _where(table: str, condition: str, horizon: Horizon = _history) -> None:
    """For a table that has no ids to walk by. `$1` is the horizon."""

    async def step(tx: Tx, _after: int) -> int | None:
        status = await tx.execute(
            f"DELETE FROM {table} WHERE ctid = ANY(ARRAY("
            f"SELECT ctid FROM {table} old WHERE {condition} LIMIT {STEP_ROWS}))",
            horizon(tx),
        )
        return 0 if status == f"DELETE {STEP_ROWS}" else None

    RULES[table] = Rule((table,), step)


def _all_that_is_old(table: str, since: str, horizon: Horizon = _history) -> None:
    @_by_id(table, since, horizon)
    async def remove(tx: Tx, ids: list[int], _before: datetime) -> None:
        await tx.execute(f"DELETE FROM {table} WHERE {_OURS} AND id = ANY($1)", ids)


def _its_run(alias: str, condition: str = "true") -> str:
    return (
        f"EXISTS (SELECT FROM runs WHERE project_id = {alias}.project_id AND id = {alias}.run_id"
        f" AND {condition} OFFSET 0)"
    )


def _add_to_reports(measures: str) -> str:
    """Every time zone's midnight falls on a quarter of an hour."""
    return f"""
        INSERT INTO past_measures AS past (workflow_id, quarter, measure, amount)
        SELECT workflow_id, date_bin('15 min', at, 'epoch'), measure, count(*)
        FROM ({measures}) counted (workflow_id, at, measure)
        WHERE at IS NOT NULL AND workflow_id IS NOT NULL GROUP BY 1, 2, 3
        ON CONFLICT (workflow_id, quarter, measure)
        DO UPDATE SET amount = past.amount + excluded.amount
    """


_SENDS = """
SELECT (SELECT workflow_id FROM executions WHERE id = execution_id), at, measure
FROM gone, LATERAL (VALUES
    ('sent', finished_at),
    ('delivered', CASE WHEN status IN ('delivered', 'read') THEN finished_at END),
    ('clicked', clicked_at), ('unsubscribed', unsubscribed_at)
) AS counted (measure, at)
WHERE channel = ANY($3) AND status IN ('sent', 'delivered', 'read', 'bounced')
"""


@_by_id("deliveries", "created_at", _beyond_the_caps)
async def _deliveries(tx: Tx, ids: list[int], before: datetime) -> None:
    await tx.execute(
        f"""
        WITH gone AS (
            DELETE FROM deliveries d
            WHERE {_OURS} AND id = ANY($1) AND status NOT IN ('pending', 'failed')
              AND coalesce(finished_at, created_at) < $2 AND NOT {_its_run("d", "ended_at IS NULL")}
            RETURNING execution_id, channel, status, finished_at, clicked_at, unsubscribed_at
        ), reported AS ({_add_to_reports(_SENDS)})
        INSERT INTO past_broadcast_results AS past
            (execution_id, status, amount, clicked, unsubscribed)
        SELECT execution_id, status, count(*), count(clicked_at), count(unsubscribed_at) FROM gone
        WHERE execution_id = ANY(ARRAY(SELECT execution_id FROM broadcasts WHERE {_OURS}))
        GROUP BY 1, 2
        ON CONFLICT (execution_id, status) DO UPDATE
        SET amount = past.amount + excluded.amount, clicked = past.clicked + excluded.clicked,
            unsubscribed = past.unsubscribed + excluded.unsubscribed
        """,
        *(ids, before, PERSONAL_CHANNELS),
    )


@_by_id("runs", "created_at", also=("signals",))
async def _runs(tx: Tx, ids: list[int], before: datetime) -> None:
    """A run stays while it can still convert, or has a message to send or a task to decide."""
    ended = await tx.fetch(
        f"SELECT id, version_id, created_at FROM runs WHERE {_OURS} AND id = ANY($1)"
        " AND ended_at < $2",
        *(ids, before),
    )
    documents = {
        id: (await load_version(tx, id)).program.document for id in {run[1] for run in ended}
    }
    done = {
        id
        for id, version_id, entered_at in ended
        if not ((goal := documents[version_id].goal) and goal.is_open(entered_at, tx.now))
    }
    if not done:
        return
    busy = await tx.fetch(
        f"""
        SELECT run_id FROM deliveries
        WHERE {_OURS} AND status IN ('pending', 'failed') AND status <> '' AND run_id = ANY($1)
        UNION SELECT run_id FROM tasks WHERE run_id = ANY($1) AND closed_at IS NULL
        """,
        done,
    )
    # A later version may bring in a rule about people, so each of them is remembered. Keys, such
    # as order ids, have no end, and are remembered only for a rule that is there already.
    await tx.execute(
        f"""
        WITH gone AS (
            DELETE FROM runs WHERE {_OURS} AND id = ANY($1) AND ended_at IS NOT NULL
            RETURNING id, execution_id, workflow_id, subscriber_id, entry_key, created_at, ended_at
        ), unheard AS (
            DELETE FROM signals WHERE execution_id = ANY(ARRAY(SELECT execution_id FROM gone))
              AND run_id = ANY(ARRAY(SELECT id FROM gone))
        ), reported AS ({_add_to_reports("SELECT workflow_id, created_at, 'entered' FROM gone")}),
        ruled AS MATERIALIZED (
            SELECT w.id, (
                SELECT coalesce(reentry ->> 'rule' = 'once', false)
                       OR reentry ->> 'cooldown_hours' IS NOT NULL
                FROM workflow_versions v, LATERAL (SELECT document -> 'reentry') AS d (reentry)
                WHERE v.id = w.version_id
            ) AS looks_back
            FROM workflows w
            WHERE w.id = ANY(ARRAY(SELECT workflow_id FROM gone)) AND w.version_id IS NOT NULL
        )
        INSERT INTO past_entries AS past (workflow_id, subscriber_id, entry_key, ended_at)
        SELECT workflow_id, subscriber_id, entry_key, max(ended_at)
        FROM gone JOIN ruled ON ruled.id = gone.workflow_id
        WHERE CASE WHEN entry_key IS NULL THEN subscriber_id IS NOT NULL ELSE looks_back END
        GROUP BY 1, 2, 3
        ON CONFLICT (subscriber_id, workflow_id, entry_key)
        DO UPDATE SET ended_at = greatest(past.ended_at, excluded.ended_at)
        """,
        done - {id for (id,) in busy},
    )


_all_that_is_old("refused_entries", "created_at")


@_by_id("executions", "created_at", also=("run_counts", "lanes"))
async def _executions(tx: Tx, ids: list[int], _before: datetime) -> None:
    """Its counts stay for as long as any of its runs or messages does."""
    await tx.execute(
        f"""
        WITH gone AS (
            DELETE FROM executions e
            WHERE id = ANY($1) AND retired_at IS NOT NULL
              AND NOT EXISTS (SELECT FROM runs WHERE execution_id = e.id OFFSET 0)
              AND NOT EXISTS (SELECT FROM deliveries WHERE execution_id = e.id OFFSET 0)
              AND NOT EXISTS (
                  SELECT FROM workflows WHERE id = e.workflow_id AND execution_id = e.id OFFSET 0
              )
              AND id <> ALL(ARRAY(
                  SELECT execution_id FROM broadcasts WHERE {_OURS} AND execution_id IS NOT NULL
              ))
            RETURNING id
        ), counts AS (DELETE FROM run_counts WHERE execution_id = ANY(ARRAY(SELECT id FROM gone))),
        unheard AS (DELETE FROM signals WHERE execution_id = ANY(ARRAY(SELECT id FROM gone)))
        DELETE FROM lanes WHERE id = ANY(ARRAY(SELECT id FROM gone))
        """,
        ids,
    )


@_by_id("events", "occurred_at")
async def _events(tx: Tx, ids: list[int], _before: datetime) -> None:
    """Each person's latest of each name stays: it is `subscriber.events.NAME`."""
    await tx.execute(
        f"""
        DELETE FROM events e WHERE {_OURS} AND id = ANY($1) AND EXISTS (
            SELECT FROM events
            WHERE subscriber_id = e.subscriber_id AND name = e.name AND occurred_at >= e.occurred_at
              AND (occurred_at > e.occurred_at OR id > e.id)
            OFFSET 0
        )
        """,
        ids,
    )


@_by_id("chats", "'-infinity'", also=("chat_messages",), key="last_message_id")
async def _chat_messages(tx: Tx, latest: list[int], before: datetime) -> None:
    """A chat keeps its latest message, all while some are unread, and each STOP and START."""
    await tx.execute(
        f"""
        DELETE FROM chat_messages WHERE id = ANY(ARRAY(
            SELECT old.id FROM chats c, LATERAL (
                SELECT id FROM chat_messages
                WHERE subscriber_id = c.subscriber_id AND connector_id = c.connector_id
                  AND received_at < $2 AND id <> c.last_message_id
                  AND kind NOT IN ('stop', 'start', 'marketing_stop', 'marketing_resume')
                OFFSET 0
            ) old
            WHERE c.{_OURS} AND c.last_message_id = ANY($1) AND c.unread = 0
        ))
        """,
        *(latest, before),
    )


@_by_id("notices", "created_at")
async def _notices(tx: Tx, ids: list[int], _before: datetime) -> None:
    await tx.execute(
        f"DELETE FROM notices WHERE {_OURS} AND id = ANY($1) AND (is_read OR created_at < $2)",
        *(ids, _a_year_at_least(tx)),
    )


@_by_id("tasks", "created_at", _a_year_at_least, also=("task_log",))
async def _tasks(tx: Tx, ids: list[int], before: datetime) -> None:
    await tx.execute(
        f"""
        WITH gone AS (
            DELETE FROM tasks t WHERE {_OURS} AND id = ANY($1) AND closed_at < $2
              AND timer_at IS NULL AND NOT {_its_run("t", "ended_at IS NULL")}
            RETURNING id
        )
        DELETE FROM task_log WHERE task_id = ANY(ARRAY(SELECT id FROM gone))
        """,
        *(ids, before),
    )


_all_that_is_old("audit_entries", "at", _a_year_at_least)
_all_that_is_old("assignments", "created_at", _a_year_at_least)

_OLD_IMPORTS = f"""
    {_OURS} AND created_at < $1 AND status <> 'draft'
    AND NOT EXISTS (SELECT FROM chores WHERE id = chore_id AND status = 'running' OFFSET 0)
"""
for _part in ("import_errors", "import_batches"):
    _where(_part, f"import_id = ANY(ARRAY(SELECT id FROM imports WHERE {_OLD_IMPORTS}))")
_where("imports", _OLD_IMPORTS)

_OLD_REHEARSALS = f"""
    {_OUR_WORKFLOWS} AND created_at < $1
    AND NOT EXISTS (SELECT FROM chores c WHERE c.id = ANY(chores) AND status = 'running' OFFSET 0)
"""
_where(
    "rehearsal_examples",
    f"rehearsal_id = ANY(ARRAY(SELECT id FROM rehearsals WHERE {_OLD_REHEARSALS}))",
)
_where("rehearsals", _OLD_REHEARSALS)
_where("chores", f"{_OURS} AND status <> 'running' AND created_at < $1")

for _table in ("conversions", "branches_taken"):
    _where(
        _table, f"{_OUR_WORKFLOWS} AND created_at < $1 AND NOT {_its_run('old')}", _a_year_at_least
    )
_where("past_measures", f"{_OUR_WORKFLOWS} AND quarter < $1", _a_year_at_least)
_where("delivery_totals", f"{_OURS} AND compacted AND quarter < $1", _a_year_at_least)
