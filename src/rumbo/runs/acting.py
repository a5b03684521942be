"""A start by hand acts as its caller, so it can do only what they may."""

from collections.abc import Collection

from rumbo.db.runtime import Tx
from rumbo.errors import Forbidden
from rumbo.workflows.versions import Version, load_version


async def check_may_start(tx: Tx, version: Version, held: Collection[str]) -> None:
    """Looks into the workflows that this one starts, too."""
    pending, seen = [version], set[str]()
    while pending:
        program = pending.pop().program
        for action in (node.action for node in program.nodes):
            if action.permission and action.permission not in held:
                raise Forbidden(
                    f"'{program.document.name}' has the action {action.action_type}, "
                    f"so starting it needs the scope {action.permission}."
                )
        if keys := program.references.get("workflow", set()) - seen:
            seen |= keys
            rows = await tx.fetch(
                "SELECT version_id FROM workflows WHERE project_id = current_project()"
                " AND key = ANY($1) AND version_id IS NOT NULL",
                list(keys),
            )
            pending += [await load_version(tx, version_id) for (version_id,) in rows]
