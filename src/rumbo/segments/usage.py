"""The segments that workflows name."""

from collections.abc import Iterator

from rumbo.db.runtime import Tx
from rumbo.engine.checks import workflow_check
from rumbo.engine.document import Problem
from rumbo.engine.program import Program, trigger_problem
from rumbo.engine.project import World
from rumbo.engine.segments import segments_compared
from rumbo.errors import did_you_mean
from rumbo.workflows.versions import load_version


@workflow_check
def _segments_exist(program: Program, world: World) -> Iterator[Problem]:
    """Nobody is in a misspelt segment, so `not_contains` would let everyone through."""
    known = world.catalog.get("segment", {})

    def unknown(config: object) -> list[str]:
        keys = [key for key in segments_compared(config) if key not in known]
        return [f"There is no segment '{key}'.{did_you_mean(key, known)}" for key in keys]

    for message in unknown(program.trigger):
        yield trigger_problem("conditions", message)
    for message in unknown(program.document):
        yield Problem(path="exit", message=message)
    for node in program.nodes:
        for message in unknown(node.action):
            yield node.problem("conditions", message)


async def workflows_using(tx: Tx, key: str) -> list[str]:
    published = await tx.fetch(
        "SELECT key, version_id FROM workflows"
        " WHERE project_id = current_project() AND version_id IS NOT NULL ORDER BY key"
    )
    return [
        workflow
        for workflow, version_id in published
        if key in (await load_version(tx, version_id)).program.references.get("segment", ())
    ]
