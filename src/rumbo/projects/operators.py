"""Routes that are for the operator: the administrators and keys of the system project."""

from typing import Annotated

from fastapi import Depends

from rumbo.db.runtime import Tx
from rumbo.errors import Forbidden
from rumbo.projects.system import SYSTEM_PROJECT
from rumbo.web.access import requires
from rumbo.web.permissions import permission

_OPERATING = permission("system:manage", "In the system project, run the platform", "admin")


async def _in_the_system_project(tx: Annotated[Tx, requires(_OPERATING)]) -> Tx:
    if tx.project.id != SYSTEM_PROJECT:
        raise Forbidden("This is for the operator, in the system project.")
    return tx


Operating = Annotated[Tx, Depends(_in_the_system_project)]
