import asyncio
import json
from collections import Counter

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from rumbo.db.runtime import Runtime
from rumbo.notices.notices import Notice, lapse_notices, post_notices
from tests.support.chats import add_members
from tests.support.documents import act, on_event, workflow
from tests.support.members import sign_in


def assign(*ids, **config):
    return act("crm.assign_seller", mode="round_robin", employee_ids=list(ids), **config)


async def sellers(api):
    people = await api.items("/subscribers")
    standings = [await api.get(f"/subscribers/{one['external_id']}/crm") for one in people]
    return {one["subscriber"]: one["seller"] and one["seller"]["name"] for one in standings}


async def run_for_all(api, *actions):
    await api.publish(workflow(*actions))
    await api.start()
    await api.settle()


async def test_round_robin_is_even_under_concurrent_workers_and_skips_the_deactivated(api):
    team = await add_members(api, "Carlos", "Diana", "Elsa", "Fabio")
    await api.add_people(24)
    await api.publish(workflow(assign(*team)))
    await api.put("/members/diana@example.com", {"active": False})
    for first in range(0, 24, 2):
        await api.start({"subscribers": [f"p{first}", f"p{first + 1}"]})
    await api.settle()
    assert Counter((await sellers(api)).values()) == {"Carlos": 8, "Elsa": 8, "Fabio": 8}


async def test_a_seller_is_kept_unless_told_otherwise_or_deactivated(api):
    carlos, diana = await add_members(api, "Carlos", "Diana")
    await api.add_people(1)
    await run_for_all(api, assign(carlos, level="contact"), assign(diana))
    assert await sellers(api) == {"p0": "Carlos"}
    assert await api.items("/leads") == []
    await run_for_all(api, assign(diana, reassign=True))
    await api.put("/members/diana@example.com", {"active": False})
    await run_for_all(api, assign(carlos))
    history = await api.items("/assignments", subscriber="p0")
    changes = [
        ((one["previous_seller"] or {}).get("name"), one["seller"]["name"]) for one in history
    ]
    assert changes == [("Diana", "Carlos"), ("Carlos", "Diana"), (None, "Carlos")]


async def test_a_group_gets_one_seller_and_someone_with_no_group_a_plain_error(api):
    team = await add_members(api, "Carlos", "Diana")
    await api.add_people(4)
    for who, group in (("p0", "acme"), ("p1", "acme"), ("p2", "sol")):
        await api.put(f"/subscribers/{who}/crm", {"group": group})
    await run_for_all(api, assign(*team, level="group"))
    assert await sellers(api) == {"p0": "Carlos", "p1": "Carlos", "p2": "Diana", "p3": None}
    [stuck] = await api.items("/runs", status="paused_error")
    assert "belongs to no group" in stuck["error"]
    await api.put("/groups/acme", {"seller": "diana@example.com"})
    assert (await sellers(api))["p1"] == "Diana"
    await api.put("/groups/acme", {"seller": "nobody@example.com"}, expect=422)


async def test_a_start_by_hand_acts_as_its_caller_and_a_trigger_as_the_system(api):
    diana = await sign_in(api, "editor", name="Diana")
    await api.add_people(2)
    await api.publish(workflow(assign(diana.member.id), trigger=on_event("asked")))
    await diana.start({"subscribers": ["p0"]})
    await api.event("asked", "p1")
    await api.settle()
    actors = {one["subscriber"]: one["actor"] for one in await api.items("/assignments")}
    assert (actors["p0"]["name"], actors["p1"]["type"]) == ("Diana", "system")

    each = act(
        "flow.for_each", items="trigger.data.rows", workflow="flow", match={"email": "e"}, key="e"
    )
    await api.publish(workflow(each), "parent")
    key = (
        await api.post(
            "/keys",
            {"name": "Starter", "kind": "restricted", "scopes": ["runs:start", "runs:read"]},
        )
    )["key"]
    for name in ("flow", "parent"):
        refusal = await api.post(f"/workflows/{name}/executions", {}, key=key, expect=403)
        assert "crm:write" in refusal["detail"]


async def test_the_bell_rings_for_what_another_process_posts(api, settings):
    diana, elsa = await sign_in(api, "viewer"), await sign_in(api, "viewer")
    url = f"{api.url.replace('http', 'ws')}/api/notices/live?project={api.project.id}"
    with pytest.raises(InvalidStatus):
        await connect(url, proxy=None)

    async def unread(socket):
        return json.loads(await asyncio.wait_for(socket.recv(), 20))["unread"]

    async with (
        connect(url, additional_headers=diana.socket_headers, proxy=None) as socket,
        Runtime.open(settings) as elsewhere,
    ):
        assert await unread(socket) == 0
        async with elsewhere.transaction(api.project.id) as tx:
            notices = [Notice(diana.member.id, "test", name, subject=name) for name in "abc"]
            await post_notices(tx, notices)
        assert await unread(socket) == 3
        async with elsewhere.transaction(api.project.id) as tx:
            await lapse_notices(tx, ["a"])
        assert await unread(socket) == 2
        ids = [one["id"] for one in await diana.items("/notices")]
        await elsa.post("/notices/read", {"ids": ids})
        await elsa.get("/notices", member=diana.member.email, expect=403)
        await diana.post("/notices/read", {"ids": ids[:1]})
        assert await unread(socket) == 1
