"""The system project: the operator's own, where the platform's workflows and content live."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from uuid import UUID

from rumbo.db.runtime import Runtime, Tx
from rumbo.errors import NotFound

SYSTEM_PROJECT = UUID("00000000-0000-4000-8000-000000000001")


@asynccontextmanager
async def system_beside(tx: Tx) -> AsyncIterator[Tx | None]:
    """Within a project's own transaction. None unless the operator has set it up."""
    async with tx.visiting(SYSTEM_PROJECT) as system:
        yield system


@asynccontextmanager
async def system_alone(runtime: Runtime) -> AsyncIterator[Tx | None]:
    async with AsyncExitStack() as stack:
        system = None
        with suppress(NotFound):
            system = await stack.enter_async_context(runtime.transaction(SYSTEM_PROJECT))
        yield system
