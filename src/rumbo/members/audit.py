"""The audit log. Every route that changes something is recorded, in its own transaction."""

from contextlib import suppress
from urllib.parse import unquote

import orjson
from starlette.requests import Request
from starlette.responses import Response

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.web.permissions import Permission
from rumbo.web.routing import request_handled

# Only these are kept of an answer, and nothing of a request: either may hold secrets.
_TELLING = ("id", "version", "kind", "type", "roles", "active", "permissions", "scopes")
# Unless the database gave the transaction an id, it wrote nothing: a preview, say.
# A draft saves itself every few seconds, so a repeat of one's own last entry only counts up.
_RECORD = """
WITH repeated AS (
    UPDATE audit_entries SET times = times + 1, at = now()
    WHERE project_id = current_project() AND $8 AND id = (
            SELECT max(id) FROM audit_entries
            WHERE project_id = current_project() AND actor_type = $1 AND actor_id = $2)
      AND (action, target, details) = ($4, $6, $7) AND at > now() - interval '10 min'
      AND (SELECT pg_current_xact_id_if_assigned()) IS NOT NULL
    RETURNING id
)
INSERT INTO audit_entries (actor_type, actor_id, actor_name, action, area, target, details)
SELECT $1, $2, $3, $4, $5, $6, $7
WHERE pg_current_xact_id_if_assigned() IS NOT NULL AND NOT EXISTS (SELECT FROM repeated)
"""


async def record_change(
    tx: Tx,
    action: str,
    area: str,
    target: str,
    details: Json | None = None,
    may_repeat: bool = False,
) -> None:
    actor = tx.actor
    await tx.execute(
        _RECORD, actor.type, actor.id, actor.name, action, area, target, details or {}, may_repeat
    )


def _details(response: Response) -> Json:
    with suppress(AttributeError, orjson.JSONDecodeError):
        if isinstance(answer := orjson.loads(response.body), dict):
            return {name: answer[name] for name in _TELLING if answer.get(name) is not None}
    return {}


@request_handled.listen
async def _record_request(request: Request, response: Response) -> None:
    used: Permission | None = getattr(request.state, "permission", None)
    if used is None or not used.audited or request.method in ("GET", "HEAD"):
        return
    tx: Tx = request.state.tx
    if used.routine and tx.actor.type == "key":
        return
    target = unquote(request.scope["path"]).removeprefix("/api")[:500]
    action, area = request.scope["route"].name, target.split("/")[1]
    await record_change(tx, action, area, target, _details(response), request.method == "PUT")
