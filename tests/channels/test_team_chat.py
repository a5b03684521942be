import json

import pytest
from aiohttp import web

from tests.support.documents import act
from tests.support.sending import run_for_all, statuses, went_on

POST = act("chat.post", text="New lead: {{ subscriber.name }}")

pytestmark = pytest.mark.parametrize("kind", ["discord", "slack"])


async def test_peoples_text_pings_nobody(api, team_chat, kind):
    await api.put("/connectors/team", team_chat.connector(kind))
    await api.put("/subscribers/a", {"name": "@everyone <!channel> <@123> A&B"})
    await run_for_all(api, POST)
    [post] = team_chat.posts
    assert "A&" in post and team_chat.pings == []


async def test_a_long_text_is_cut_and_throttling_costs_no_try(api, team_chat, kind):
    await api.put("/connectors/team", team_chat.connector(kind))
    slow_down = {"message": "Slow down", "retry_after": 0.2}
    team_chat.refusals.append(
        web.json_response(slow_down, status=429, headers={"Retry-After": "1"})
    )
    await api.add_people(1)
    await run_for_all(api, act("chat.post", text="🎉" * 3000))
    [post], [delivery] = team_chat.posts, await api.items("/deliveries")
    assert post.endswith("🎉…") and delivery["attempts"] == 1


async def test_the_address_is_a_secret_and_a_dead_one_holds_no_journey(api, team_chat, kind):
    await api.put("/connectors/team", team_chat.connector(kind, token="deleted-s3cret"))
    await api.add_people(2)
    await run_for_all(api, POST)
    await api.advance(hours=2)
    connector = await api.get("/connectors/team")
    assert (connector["status"], len(team_chat.requests), await went_on(api)) == ("broken", 1, 2)
    refusal = await api.put(
        "/connectors/x", {"type": kind, "config": {"url": "s3cret"}}, expect=422
    )
    assert "s3cret" not in json.dumps([connector, refusal, await api.items("/deliveries")])

    await api.put("/connectors/team", team_chat.connector(kind))
    await api.put("/connectors/team", {"type": kind, "config": connector["config"]})
    await api.settle()
    assert await statuses(api) == {"sent": 2}
    assert (await api.post("/connectors/team/test"))["result"] == "sent"
