"""Sends share a version where they can, and single ones an execution too.

A version is compiled, locks its workflow and is kept. Runs advance together only in one execution.
"""

from hashlib import blake2b
from uuid import UUID

import orjson

from rumbo.broadcasts.documents import make_version
from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.runs.executions import create_execution, seal
from rumbo.workflows.versions import Version, load_version

_PARTS = ("to", "subject", "html", "text", "title", "body", "image", "link")


def without_finished_text(config: Json) -> tuple[Json, Json]:
    """The config, reading its parts that hold no Liquid from `trigger.written`, and those parts.

    Text that the caller has written out for one person is that person's data. In their run it
    is erased with them and expires with the history, which a version never does.
    """
    written: Json = {}

    def moved(value: object, filters: str = "") -> object:
        text = value if isinstance(value, str) else orjson.dumps(value).decode()
        if value is None or not text.strip() or "{{" in text or "{%" in text:
            return value
        written[name := f"part{len(written)}"] = text
        return f"{{{{ trigger.written.{name}{filters} }}}}"

    parts = {
        name: moved(config[name], " | safe" * (name == "html")) for name in _PARTS if name in config
    }
    if "data" in config:
        parts["data"] = {name: moved(value) for name, value in config["data"].items()}
    return config | parts, written


async def shared_version(tx: Tx, document: Json) -> Version:
    source = orjson.dumps(document, option=orjson.OPT_SORT_KEYS)
    digest = UUID(bytes=blake2b(source, digest_size=16).digest())
    if known := await tx.fetchval(
        "SELECT version_id FROM message_versions"
        " WHERE project_id = current_project() AND digest = $1",
        digest,
    ):
        return await load_version(tx, known)
    version = await make_version(tx, "(messages)", document)
    await tx.execute(
        "INSERT INTO message_versions (digest, version_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        *(digest, version.id),
    )
    return version


async def shared_execution(tx: Tx, version: Version) -> int:
    """One of the last minute, or a new one. Its kind stays open to late entries for longer."""
    recent: int | None = await tx.fetchval(
        """
        SELECT id FROM (
            SELECT * FROM executions WHERE workflow_id = $1 ORDER BY id DESC LIMIT 50
        ) latest
        WHERE version_id = $2 AND kind = 'triggered' AND state = 'running'
          AND sealed_at > now() - interval '1 min'
        LIMIT 1
        """,
        *(version.workflow_id, version.id),
    )
    if recent:
        return recent
    execution_id = await create_execution(tx, version, "triggered")
    await seal(tx, execution_id)
    return execution_id
