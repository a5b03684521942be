from datetime import datetime, timedelta

import pytest

from tests.support.documents import where
from tests.support.sending import statuses

SALE = {
    "name": "Sale",
    "audience": {"all": True},
    "message": {"subject": "{{ trigger.data.off }} off", "html": "<p>Today</p>"},
    "data": {"off": "20%"},
}


async def day_after(api, days):
    now = datetime.fromisoformat((await api.get("/clock"))["now"])
    return (now + timedelta(days=days)).date()


async def reached(api):
    return sorted(one["subscriber"] for one in await api.items("/deliveries", status="sent"))


@pytest.mark.parametrize("audience", [{"tag": "vip"}, {"segment": "vips"}, {"subscribers": ["p1"]}])
async def test_it_goes_now_to_a_tag_a_segment_or_a_list(api, outsider, audience):
    await api.add_people(3)
    await api.post("/subscribers/p1/tags", {"add": ["vip"]})
    conditions = [where("subscriber.tags", "contains", "vip")]
    await api.put("/segments/vips", {"name": "Vips", "conditions": conditions})
    await api.settle()
    id = (await api.post("/broadcasts", SALE | {"audience": audience}))["id"]
    await api.settle()
    [message] = await api.messages(subscriber="p1")
    assert (message["subject"], await reached(api)) == ("20% off", ["p1"])

    await outsider.post(message["headers"]["List-Unsubscribe"].strip("<>"))
    sent = await api.get(f"/broadcasts/{id}")
    assert (sent["status"], sent["people"]) == ("completed", 1)
    assert (sent["deliveries"], sent["unsubscribed"]) == ({"sent": 1}, 1)
    await api.put(f"/broadcasts/{id}", SALE, expect=409)
    await api.delete(f"/broadcasts/{id}", expect=409)


async def test_a_scheduled_one_starts_once_with_the_audience_of_that_moment(api):
    day = await day_after(api, 3)
    planned = await api.post("/broadcasts", SALE | {"send_at": f"{day}T08:00"})
    moved = await api.put(f"/broadcasts/{planned['id']}", SALE | {"send_at": f"{day}T09:00"})
    assert (moved["status"], moved["starts_at"]) == ("scheduled", f"{day}T15:00:00Z")
    await api.add_people(2)
    await api.post("/clock", {"to": f"{day}T14:58:00Z"})
    assert await reached(api) == []
    await api.advance(days=3)
    assert await reached(api) == ["p0", "p1"]


async def test_in_each_zone_everyone_gets_it_at_their_own_nine_oclock(api):
    zones = {"kiritimati": "Pacific/Kiritimati", "tokyo": "Asia/Tokyo", "unknown": None}
    for name, zone in zones.items():
        await api.put(f"/subscribers/{name}", {"email": f"{name}@example.com", "timezone": zone})
    day = await day_after(api, 3)
    await api.post("/broadcasts", SALE | {"send_at": f"{day}T09:00", "in_each_zone": True})
    await api.advance(days=5)
    left = {one["subscriber"]: one["created_at"][:13] for one in await api.items("/deliveries")}
    eve = day - timedelta(days=1)
    assert left == {"kiritimati": f"{eve}T19", "tokyo": f"{day}T00", "unknown": f"{day}T15"}


async def test_cancelling_stops_it_before_or_during(api):
    await api.put("/subscribers/tokyo", {"email": "t@example.com", "timezone": "Asia/Tokyo"})
    await api.add_people(1)
    day = await day_after(api, 3)
    plan = SALE | {"send_at": f"{day}T09:00", "in_each_zone": True}
    early, late = [(await api.post("/broadcasts", plan))["id"] for _ in range(2)]
    await api.post(f"/broadcasts/{early}/cancel")
    await api.post("/clock", {"to": f"{day}T05:00:00Z"})
    await api.post(f"/broadcasts/{late}/cancel")
    await api.advance(days=2)
    assert await reached(api) == ["tokyo"]
    assert [one["status"] for one in await api.items("/broadcasts")] == ["cancelled"] * 2


async def test_a_draft_saves_unfinished_and_is_checked_when_sent(api, new_project):
    await api.add_people(1)
    id = (await api.post("/broadcasts", SALE | {"message": {}, "draft": True}))["id"]
    for change, path in (
        ({"message": {"subject": "{{ name }}", "text": "a"}}, "message.subject"),
        ({"send_at": "2020-01-01T09:00"}, "send_at"),
        ({"audience": {"subscribers": ["nobody"]}}, "audience.subscribers"),
        ({"audience": {"segment": "none"}}, "audience.segment"),
        ({"in_each_zone": True}, "body"),
    ):
        refusal = await api.put(f"/broadcasts/{id}", SALE | change, expect=422)
        assert refusal["errors"][0]["path"] == path
        assert await api.post("/broadcasts/check", SALE | change, expect=422) == refusal
    await api.advance(days=1)
    assert ((await api.get(f"/broadcasts/{id}"))["status"], await statuses(api)) == ("draft", {})
    await (await new_project()).post(f"/broadcasts/{id}/cancel", expect=404)

    sent = await api.put(f"/broadcasts/{id}", SALE)
    assert sent["warnings"][0]["path"] == "message.subject"
    await api.settle()
    assert await reached(api) == ["p0"]


async def test_one_whose_segment_is_gone_fails_and_says_so(api):
    conditions = [where("subscriber.tags", "contains", "vip")]
    await api.put("/segments/vips", {"name": "Vips", "conditions": conditions})
    plan = {"audience": {"segment": "vips"}, "send_at": f"{await day_after(api, 2)}T09:00"}
    await api.post("/broadcasts", SALE | plan)
    await api.delete("/segments/vips")
    await api.advance(days=4)
    [failed] = await api.items("/broadcasts")
    assert failed["status"] == "failed" and "vips" in failed["error"]


async def test_a_misspelt_tag_is_warned_of(api):
    await api.add_people(1, tags=["vip"])
    plan = {"name": "Sale", "message": {"subject": "Sale", "text": "Now."}}
    for tag, paths in (("vip", []), ("vipp", ["audience"])):
        checked = await api.post("/broadcasts/check", plan | {"audience": {"tag": tag}})
        assert [one["path"] for one in checked["warnings"]] == paths
