"""Putting messages in the outbox, in the transaction that decided to send them."""

from collections.abc import Sequence
from contextlib import suppress

from rumbo.db.runtime import Tx, dumps
from rumbo.delivery.connectors import find_lanes, load_routes
from rumbo.engine.messages import Send, SendingAction
from rumbo.engine.program import Program
from rumbo.engine.project import World
from rumbo.engine.run import ActionFailed, Run, Turn
from rumbo.runs.effects import writes
from rumbo.runs.lane import is_backlogged
from rumbo.web.links import public_url

# Bulk runs wait while their connector has this many messages due.
BACKLOG = 5_000

_INSERT = """
INSERT INTO deliveries (connector_id, lane_id, channel, execution_id, run_id, subscriber_id, node,
                        awaited, address, payload, content, content_values, zone, locale, topic,
                        transactional, reason, expires_at, status, due_at, finished_at, created_at,
                        link_base, tracked)
SELECT connector_id, lane_id, channel, execution_id, run_id, subscriber_id, node,
       awaited, address, payload::json, content, content_values::json, zone,
       coalesce(locale, $22), topic,
       transactional, skipped, $19::timestamptz + lifetime,
       CASE WHEN skipped IS NULL THEN 'pending' ELSE 'skipped' END,
       CASE WHEN skipped IS NULL THEN $19 END, CASE WHEN skipped IS NOT NULL THEN $19 END, $19,
       CASE WHEN channel = 'email' AND NOT transactional THEN $20 END, $21
FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::bigint[], $5::bigint[], $6::bigint[],
            $7::int[], $8::int[], $9::text[], $10::text[], $11::uuid[], $12::text[], $13::text[],
            $14::text[], $15::text[], $16::bool[], $17::text[], $18::interval[])
  AS new (connector_id, lane_id, channel, execution_id, run_id, subscriber_id, node, awaited,
          address, payload, content, content_values, zone, locale, topic, transactional, skipped,
          lifetime)
RETURNING id
"""


async def queue_messages(
    tx: Tx, messages: Sequence[tuple[Run | None, Send]], urgent: bool = True
) -> list[int]:
    """Returns the ids of the deliveries. A transactional message is urgent in any case."""
    connectors = {message.connector_id for _, message in messages}
    # Keeps them from being deleted until this commits.
    await tx.execute("SELECT FROM connectors WHERE id = ANY($1) FOR KEY SHARE", list(connectors))
    lanes = await find_lanes(tx, connectors)
    contents = {message.content for _, message in messages if message.content}
    await tx.write(
        "INSERT INTO contents (digest, source) SELECT * FROM unnest($1::uuid[], $2::text[])"
        " ON CONFLICT DO NOTHING",
        sorted((content.digest, content.source) for content in contents),
    )
    rows = []
    for run, m in messages:
        lane = lanes[m.connector_id, urgent or m.transactional]
        tx.to_wake.add(lane)
        origin: tuple[int | None, ...] = (None, None, m.subscriber_id)
        if run:
            origin = (run.execution_id, run.id, run.subscriber_id)
        rows.append(
            (
                *(m.connector_id, lane, m.channel, *origin, m.node, m.awaited, m.address),
                *(dumps(m.payload), m.content and m.content.digest, dumps(m.values), m.zone),
                *(m.locale, m.topic, m.transactional, m.skipped, m.lifetime),
            )
        )
    settings = tx.project.settings
    shared = (tx.now, public_url(tx, ""), settings.email_tracking, settings.language)
    return [id for (id,) in await tx.write(_INSERT, rows, *shared)]


@writes(Send)
async def _queue_for_runs(tx: Tx, effects: list[tuple[Turn, Send]]) -> None:
    lane = effects[0][0].run.execution_id
    urgent = await tx.fetchval("SELECT pool = 'urgent' FROM lanes WHERE id = $1", lane)
    await queue_messages(tx, [(turn.run, message) for turn, message in effects], urgent)


@is_backlogged.listen
async def _has_backlog(tx: Tx, program: Program) -> bool:
    senders = [node.action for node in program.nodes if isinstance(node.action, SendingAction)]
    if not senders:
        return False
    world = World(tx.project, tx.now, {"connector": await load_routes(tx, set())})
    connectors = set()
    for action in senders:
        with suppress(ActionFailed):
            connectors.add(action.route(world).id)
    return bool(
        await tx.fetchval(
            """
            SELECT true FROM unnest($1::bigint[]) lane, LATERAL (
                SELECT FROM deliveries WHERE lane_id = lane AND due_at <= $2 OFFSET $3 LIMIT 1
            ) beyond LIMIT 1
            """,
            *(list((await find_lanes(tx, connectors)).values()), tx.now, BACKLOG),
        )
    )
