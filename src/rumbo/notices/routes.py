import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Annotated

from fastapi import WebSocket, WebSocketDisconnect, status
from pydantic import Field

from rumbo.db.runtime import UNAVAILABLE, Runtime, Tx
from rumbo.engine.model import Model, example
from rumbo.errors import Forbidden, Invalid, Unauthorized
from rumbo.members.members import acting_member, find_member
from rumbo.members.sessions import identify_socket
from rumbo.notices.bells import Bell, Bells
from rumbo.notices.notices import ring
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Notices")

Own = Annotated[
    Tx, requires(permission("notices:read", "See one's own notices", "member", routine=True))
]
permission("notices:send", "Start workflows that notify members", "editor")

_UNREAD = "SELECT count(*) FROM notices WHERE member_id = $1 AND NOT is_read"
# A burst of notices costs the browser one reload, and a sign-out ends a quiet socket.
_PAUSE_SECONDS = 0.2
_QUIET_SECONDS = 60


class MemberNotice(Answer):
    id: Id
    event_type: str
    title: str
    message: str
    link: str | None
    """A path in the console."""
    is_read: bool
    created_at: datetime


class Notices(Page[MemberNotice]):
    unread: int


class ReadNotices(Model):
    model_config = example({"ids": ["1042"]})

    ids: list[Id] | None = Field(None, max_length=1_000)
    """By default, all."""


async def _whose(tx: Tx, email: str | None) -> int:
    if own := await acting_member(tx):
        if email and email.strip().lower() != own.email:
            raise Forbidden("A member sees only their own notices.")
        return own.id
    if not email:
        raise Invalid.at("member", "A key has no notices of its own. Give a member's email.")
    return (await find_member(tx, email)).id


@router.get("/notices")
async def list_notices(
    tx: Own, paging: Paging, member: str | None = None, unread: bool | None = None
) -> Notices:
    """The signed-in member's, newest first. A key names a `member` by email."""
    member_id = await _whose(tx, member)
    filters = {"n.member_id = {0}": member_id, "n.is_read <> {0}": unread}
    rows, cursor = await paging.fetch(tx, "SELECT * FROM notices n", filters, "n")
    items = [MemberNotice(**row) for row in rows]
    return Notices(items=items, next=cursor, unread=await tx.fetchval(_UNREAD, member_id))


@router.post("/notices/read", status_code=204)
async def mark_notices_read(tx: Own, body: ReadNotices, member: str | None = None) -> None:
    member_id = await _whose(tx, member)
    await tx.execute(
        "UPDATE notices SET is_read = true"
        " WHERE member_id = $1 AND NOT is_read AND ($2::bigint[] IS NULL OR id = ANY($2))",
        *(member_id, body.ids),
    )
    await ring(tx, [member_id])


@router.websocket("/notices/live")
async def follow_notices(socket: WebSocket) -> None:
    """Sends `{"unread": N}` at once, and again whenever the member's notices change."""
    runtime: Runtime = socket.app.state.runtime
    try:
        _, caller = await identify_socket(socket)
    except Unauthorized:
        return await socket.close(status.WS_1008_POLICY_VIOLATION)
    member_id = int(caller.actor.id or 0)
    async with runtime.shared(Bells).of(member_id, runtime.access) as bell:
        await socket.accept()
        telling = asyncio.create_task(_tell(socket, runtime, member_id, bell))
        try:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
        finally:
            telling.cancel()


async def _tell(socket: WebSocket, runtime: Runtime, member_id: int, bell: Bell) -> None:
    with suppress(Unauthorized, WebSocketDisconnect, *UNAVAILABLE):
        while not bell.cut_off:
            bell.rung.clear()
            project_id, _ = await identify_socket(socket)
            async with runtime.transaction(project_id) as tx:
                unread = await tx.fetchval(_UNREAD, member_id)
            await socket.send_json({"unread": unread})
            await asyncio.sleep(_PAUSE_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(bell.rung.wait(), _QUIET_SECONDS)
    with suppress(RuntimeError, WebSocketDisconnect):
        await socket.close()
