import aiohttp

from rumbo.demo.approvals import continue_approvals, start_approvals
from rumbo.demo.client import Client


async def test_the_demo_has_a_task_in_each_state(api):
    async with aiohttp.ClientSession(api.url, headers=dict(api.http.headers)) as http:
        await start_approvals(Client(http))
        await api.advance(hours=36)
        await continue_approvals(Client(http))
    await api.settle()
    assert [
        (task["outcome"], task["assigned_role"], bool(task["record_changes"]))
        for task in sorted(await api.items("/tasks"), key=lambda task: task["record_id"])
    ] == [
        ("approve", "manager", False),
        (None, "director", False),
        ("reject", "manager", False),
        (None, "manager", True),
        (None, "manager", False),
    ]
    told = [message["json"]["event"] for message in await api.messages(channel="webhook")]
    assert (told.count("insert"), told.count("task")) == (7, 2)
