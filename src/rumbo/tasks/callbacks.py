"""Telling whoever opened a task how it ended."""

from collections.abc import Sequence

from cryptography.fernet import InvalidToken
from yarl import URL

from rumbo.db.runtime import Tx
from rumbo.delivery.connectors import load_routes, save_connector
from rumbo.delivery.outbox import queue_messages
from rumbo.delivery.outcomes import Result, deliveries_failed, deliveries_finished, storable
from rumbo.engine.calendar import rfc3339
from rumbo.engine.messages import CAPTURE, Route, Send
from rumbo.engine.templates import Content, Template
from rumbo.members.hidden import hidden
from rumbo.providers.task_callback import TaskCallback
from rumbo.tasks.tasks import Note, Task, add_to_log

_TARGET = Content({"url": Template("{{ url }}"), "secret": Template("{{ secret }}")})


async def queue_callbacks(tx: Tx, tasks: Sequence[Task]) -> None:
    tasks = [task for task in tasks if task.callback_connector or task.callback_url]
    if not tasks:
        return
    routes = await load_routes(tx, set())
    messages, failures = [], []
    for task in tasks:
        try:
            messages.append((None, await _callback(tx, task, routes)))
        except LookupError as error:
            failures.append(Note(task.id, "callback_failed", detail=str(error)))
    await queue_messages(tx, messages)
    await add_to_log(tx, failures)


async def _callback(tx: Tx, task: Task, routes: dict[str, Route]) -> Send:
    body = {
        "event": "task",
        "object": "task",
        "recordId": str(task.id),
        "taskId": str(task.id),
        "firedAt": rfc3339(tx.now),
        "firedBy": task.decided_by or "system",
        "data": task.report(),
    }
    payload = {"event": "task", "object": "task", "task_id": str(task.id), "json": body}
    if task.sealed_callback is None:
        route = routes.get(task.callback_connector or "") or routes.get(CAPTURE)
        if route is None or route.channel not in ("webhook", "any"):
            raise LookupError(f"There is no webhook connector '{task.callback_connector}'.")
        return Send("webhook", route.id, payload=payload)
    try:
        target = tx.runtime.vault.unseal(task.sealed_callback)
    except InvalidToken:
        raise LookupError("Its address was encrypted under another master key.") from None
    # A connector for each server, so that one which hangs delays no other.
    key = f"(callbacks to {URL(target['url']).origin()})"
    if key not in routes:
        routes[key] = Route((await save_connector(tx, key, TaskCallback()))["id"], key, "callback")
    values = hidden(tx, url=target["url"], secret=target.get("secret") or "")
    return Send("webhook", routes[key].id, task.callback_url, payload, _TARGET, values)


@deliveries_failed.listen
@deliveries_finished.listen
async def _note_in_the_log(tx: Tx, results: Sequence[Result]) -> None:
    if "tasks" not in tx.project.uses:
        return
    notes = []
    for result in results:
        delivery = result.delivery
        if delivery.channel == "webhook" and (task_id := (delivery.payload or {}).get("task_id")):
            action = "callback_sent" if result.status == "sent" else "callback_failed"
            notes.append(Note(int(task_id), action, detail=storable(result.reason)))
    await add_to_log(tx, notes)
