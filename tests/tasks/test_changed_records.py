"""A record may change while someone decides about it."""

import pytest

from tests.support.circuit import ANA, hire, log_of, open_task, reread, resolve, save
from tests.support.documents import where

QUESTION = {"title": "Approve {{ record.id }} for {{ record.total }}", "assigned_member": ANA}
RULE = {
    "name": "Large orders",
    "object": "order",
    "conditions": [where("record.total", "gt", 1000)],
    "task": QUESTION,
}
RAISED = {"total": {"before": 1800, "after": 50_000}}


@pytest.fixture(params=["rule", "api"])
async def task(api, request):
    await hire(api)
    if request.param == "rule":
        await api.put("/decision-rules/large", RULE)
    await save(api, total=1800)
    if request.param == "api":
        await open_task(api, **QUESTION, object="order", record_id="A-1")
    await api.settle()
    [task] = await api.items("/tasks")
    return task


async def test_the_task_shows_what_is_no_longer_so(api, task):
    await save(api, note="Not in the question")
    assert (await reread(api, task))["record_changes"] is None
    await save(api, total=50_000)
    await api.settle()
    assert [one["record_changes"] for one in await api.items("/tasks")] == [RAISED]
    await resolve(api, task)
    await api.advance(minutes=1)
    await save(api, total=3)
    task = await reread(api, task)
    assert (task["status"], task["record_changes"]) == ("resolved", RAISED)


@pytest.mark.parametrize("total", [50_000, None])
async def test_a_decision_does_not_cover_a_change_that_came_after_it(api, task, mail, total):
    await api.put("/connectors/mail", mail.connector())
    await resolve(api, task)
    await (save(api, total=total) if total else api.delete("/objects/order/records/A-1"))
    await api.advance(minutes=1)
    task = await reread(api, task)
    assert (task["status"], task["outcome"]) == ("pending", None)
    assert await log_of(api, task) == ["created", "reopened"]
    assert f"total: 1800 → {total or '—'}" in mail.messages[0].get_body(("plain",)).get_content()


async def test_a_change_before_the_task_opens_is_not_missed(api):
    await hire(api)
    await api.put("/decision-rules/large", RULE)
    await save(api, total=1800)
    await save(api, total=50_000)
    await api.settle()
    assert [one["record_changes"] for one in await api.items("/tasks")] == [RAISED]


@pytest.mark.parametrize(("form", "tasks"), [({}, [1, 2]), ({"updates": "all"}, [2, 2])])
async def test_writing_the_outcome_back_does_not_ask_again(api, form, tasks):
    await hire(api)
    await api.put("/decision-rules/large", RULE | form)
    await save(api, total=1800)
    await api.settle()
    await resolve(api, (await api.items("/tasks"))[0])
    await api.advance(minutes=1)
    for fields, count in zip(({"status": "approved"}, {"total": 2500}), tasks, strict=True):
        await save(api, **fields)
        await api.settle()
        assert len(await api.items("/tasks")) == count
