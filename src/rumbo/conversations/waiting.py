"""The runs that are in a conversation with someone, and the one that a message answers."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from rumbo.db.runtime import Row, Tx, by_key
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.statuses import statuses_advanced
from rumbo.engine.model import Json
from rumbo.engine.replies import answers
from rumbo.engine.run import Signal
from rumbo.providers.callbacks import StatusUpdate
from rumbo.runs.batch import RUN_COLUMNS, advance_carefully
from rumbo.runs.controls import control_run
from rumbo.runs.signals import send_signals, take_signals

# A run that has put a question, or that an inbound message has just started.
_IN_CONVERSATION = """
r.subscriber_id = ANY($1) AND r.ended_at IS NULL AND r.status <> 'paused_error'
AND (r.memo ->> 'asked_at' IS NOT NULL OR r.context -> 'trigger' ->> 'type' = 'message.inbound')
"""
_LOCK = f"""
SELECT {RUN_COLUMNS} FROM runs r WHERE {_IN_CONVERSATION} ORDER BY r.id FOR NO KEY UPDATE
"""
# One statement, so that a message's outcome is seen either in its delivery or as news.
_STATES = f"""
SELECT r.id, r.paused OR (SELECT state <> 'running' FROM executions WHERE id = r.execution_id),
       r.status = 'running'
       OR EXISTS (SELECT FROM signals WHERE execution_id = r.execution_id AND run_id = r.id),
       CASE WHEN r.memo ->> 'asked_at' IS NOT NULL AND r.memo ->> 'delivery' IS NULL THEN (
           SELECT bool_or(lease_id IS NOT NULL OR (may_have_repeated AND r.status <> 'waiting'))
           FROM deliveries
           WHERE subscriber_id = r.subscriber_id AND run_id = r.id AND awaited = r.sequence
             AND status IN ('pending', 'failed')
       ) END
FROM unnest($1::bigint[]) AS wanted (id) JOIN runs r ON {by_key("r", "wanted.id")}
"""
# Between a message and the wait after it there may be a few quick actions, such as assigning.
_CATCH_UP_TURNS = 5


class Talk(NamedTuple):
    run: Row
    is_held: bool
    """It is paused, or its execution is."""
    is_behind: bool
    """It has not begun, or has news that it has not heard."""
    in_flight: bool | None
    """False while its message is queued, True while that is being sent, and None afterwards."""


async def lock_talks(tx: Tx, subscriber_ids: Collection[int]) -> dict[int, list[Talk]]:
    """Each subscriber's runs that are in a conversation, brought up to date."""
    for turns_left in reversed(range(_CATCH_UP_TURNS)):
        runs = {run["id"]: run for run in await tx.fetch(_LOCK, list(subscriber_ids))}
        states = await tx.write(_STATES, [(id,) for id in runs])
        talks = [Talk(runs[id], *state) for id, *state in states]
        behind = [talk for talk in talks if talk.is_behind and not talk.is_held]
        if not behind or not turns_left:
            break
        await advance_now(tx, behind, {})
    by_subscriber = defaultdict(list)
    for talk in talks:
        by_subscriber[talk.run["subscriber_id"]].append(talk)
    return by_subscriber


def is_about_to_listen(talks: Sequence[Talk]) -> bool:
    """Whether a message may have overtaken the provider's word that the run's own was sent."""
    return any(talk.in_flight and talk.run["status"] == "waiting" for talk in talks)


async def id_known_to_runs(tx: Tx, talks: Sequence[Talk], quoted: str | None) -> str | None:
    """A message that was sent again has a new id, which a run that had gone on never heard."""
    questions = [talk.run["memo"] or {} for talk in talks]
    known = {int(one["delivery"]): one["message"] for one in questions if "delivery" in one}
    if not quoted or not known or quoted in known.values():
        return quoted
    delivery_id = await tx.fetchval(
        "SELECT id FROM deliveries"
        " WHERE project_id = current_project() AND id = ANY($1) AND provider_id = $2",
        *(list(known), quoted),
    )
    return str(known.get(delivery_id, quoted))


def answered_by(talks: Sequence[Talk], reply: Json) -> Talk | None:
    """The run whose message the reply taps or quotes, or else the one that asked last."""

    def claim(talk: Talk) -> tuple[bool, str, int]:
        question = talk.run["memo"]
        is_quoted = question.get("message", "") == reply["replying_to"]
        return is_quoted, question["asked_at"], talk.run["id"]

    listening = [
        talk
        for talk in talks
        if talk.run["status"] == "waiting_for_reply" and talk.in_flight is not False
    ]
    return max((t for t in listening if answers(t.run["memo"], reply)), key=claim, default=None)


async def advance_now(tx: Tx, talks: Sequence[Talk], replies: Mapping[int, Signal]) -> None:
    """Saves the runs a trip through their own lane. A paused one finds its reply there later."""
    held = [talk.run for talk in talks if talk.is_held]
    await send_signals(tx, [(run["execution_id"], run["id"], replies[run["id"]]) for run in held])
    by_execution = defaultdict(list)
    for talk in talks:
        if not talk.is_held:
            by_execution[talk.run["execution_id"]].append(talk.run)
    for execution_id, runs in sorted(by_execution.items()):
        signals = await take_signals(tx, execution_id, runs)
        for run in runs:
            if reply := replies.get(run["id"]):
                signals.setdefault(run["id"], []).append(reply)
        query = "SELECT shared_context FROM executions WHERE id = $1"
        await advance_carefully(tx, runs, signals, await tx.fetchval(query, execution_id))


async def end_conversation(tx: Tx, subscriber_id: int, connector_id: int) -> None:
    """Cancels the runs that this chat started, or that wait in it."""
    for (run_id,) in await tx.fetch(
        f"""
        SELECT r.id FROM runs r WHERE {_IN_CONVERSATION}
          AND coalesce(r.memo ->> 'connector',
                       r.context -> 'trigger' ->> 'entity_channel_account_id', $2) = $2
        ORDER BY r.id FOR NO KEY UPDATE
        """,
        *([subscriber_id], str(connector_id)),
    ):
        await control_run(tx, run_id, "cancel")


@statuses_advanced.listen
async def _tell_of_late_failures(tx: Tx, moves: Sequence[tuple[Delivery, StatusUpdate]]) -> None:
    """A run must not wait for the answer to a question that never arrived."""
    await send_signals(
        tx,
        [
            (d.execution_id, d.run_id, Signal("undelivered", data=data))
            for d, update in moves
            if d.channel in ("whatsapp", "sms") and update.status in ("dead", "bounced")
            if d.execution_id and d.run_id
            for data in [{"id": str(d.id), "reason": update.reason or "It was not delivered."}]
        ],
    )
