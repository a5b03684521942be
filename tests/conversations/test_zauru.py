import asyncio
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from aiohttp import web

from rumbo.providers import zauru as provider
from tests.support.documents import act, delay, workflow
from tests.support.zauru import invoice

DAY = "2027-01-10"


async def read(api, audience=None, **config):
    await api.publish(workflow(act("zauru.read_invoices", **{"date_mode": "any"} | config)))
    started = await api.post("/workflows/flow/executions", {"audience": audience})
    await api.advance(seconds=10)
    return await api.items("/runs", execution=started["id"])


async def numbers(api, **config):
    [run] = await read(api, **config)
    return [item["number"] for item in run["context"]["zauru"]["invoices"]["items"]]


async def test_statuses_dates_and_the_limit(api, zauru):
    rows = [
        invoice(1, DAY, paid=True),
        invoice(2, DAY, voided=True),
        invoice(3, DAY, issued=False),
        invoice(4, "2027-01-11", total=12.5),
    ]
    await zauru.connect(api, rows)
    assert await numbers(api) == ["F-4", "F-1"]
    assert await numbers(api, status="unpaid") == ["F-4"]
    assert await numbers(api, status="voided") == ["F-2"]
    assert await numbers(api, date_mode="range", date_from=DAY, date_to=DAY) == ["F-1"]
    [run] = await read(api, limit=1)
    found = run["context"]["zauru"]["invoices"]
    assert (found["count"], found["total"], found["has_more"]) == (1, 12.5, True)
    assert len(zauru.tokens) == 1


async def test_each_subscriber_sees_only_their_own_invoices(api, zauru):
    lookalikes = [invoice(n, DAY, email="mariana@example.com") for n in range(10, 15)]
    own = [
        invoice(1, DAY, email="x@example.com; ANA@example.com"),
        invoice(2, DAY, phone="5555-0102"),
    ]
    await zauru.connect(api, [*own, *lookalikes, invoice(3, DAY, phone="+1 415 555 0102")])
    await api.put("/subscribers/ana", {"email": "ana@example.com"})
    await api.put("/subscribers/beto", {"phone": "+50255550102"})
    runs = await read(api, {"all": True}, customer="subscriber", limit=2)
    seen = {
        r["subscriber"]: [i["id"] for i in r["context"]["zauru"]["invoices"]["items"]] for r in runs
    }
    assert seen == {"ana": [1], "beto": [2]}


async def test_the_token_renews_itself(api, zauru):
    await zauru.connect(api, [invoice(1, DAY)])
    await numbers(api)
    zauru.tokens.clear()
    zauru.lifetime = timedelta(hours=23)
    assert await numbers(api) == await numbers(api) == ["F-1"]
    assert len(zauru.tokens) == 2
    assert {one["attempts"] for one in await api.items("/deliveries")} == {1}


async def test_trouble_is_retried_once_and_then_explained(api, zauru, monkeypatch):
    async def fail(_email):
        return web.Response(status=503)

    await zauru.connect(api, [])
    zauru.before_searching = fail
    [run] = await read(api)
    assert (run["status"], len(zauru.requests)) == ("paused_error", 3)
    assert (
        run["error"] == "The invoices could not be read. Zauru is having trouble (it answered 503)."
    )

    monkeypatch.setattr(provider, "SECONDS", 0.2)
    zauru.before_searching = lambda _email: asyncio.sleep(5)
    assert "did not answer" in (await read(api))[0]["error"]
    monkeypatch.undo()
    await zauru.connect(api, [], api_key="wrong")
    assert "email and API key" in (await read(api))[0]["error"]


async def test_one_projects_trouble_delays_no_other(api, new_project, zauru):
    other, hanging, release = await new_project(), asyncio.Event(), asyncio.Event()
    slow = await zauru.connect(api, [invoice(1, DAY)])
    await zauru.connect(other, [invoice(2, DAY)])

    async def hang(email):
        if email == slow:
            hanging.set()
            await release.wait()

    zauru.before_searching = hang
    stuck = asyncio.create_task(numbers(api))
    await hanging.wait()
    assert await numbers(other) == ["F-2"]
    assert not stuck.done()
    release.set()
    assert await stuck == ["F-1"]


async def test_a_test_project_with_no_connector_reads_records(api, zauru):
    async def save(number, **fields):
        await api.put(f"/objects/zauru_invoice/records/{number}", {"fields": fields})

    await save("F-1", total=0.1, date="2020-01-10", paid=True)
    await save("F-2", total="0.2", customer_phone="5555-0101")
    await save("F-3", voided=True)
    [run] = await read(api)
    assert run["context"]["zauru"]["invoices"]["total"] == 0.3
    assert await numbers(api, status="paid") == ["F-1"]
    assert await numbers(api, date_mode="last_days") == ["F-2"]
    await api.put("/subscribers/ana", {"phone": "+50255550101"})
    assert await numbers(api, audience={"all": True}, customer="subscriber") == ["F-2"]
    await save("F-3", total="a lot")
    assert "'F-3', total" in (await read(api))[0]["error"]
    await zauru.connect(api, [invoice(9, DAY)])
    assert await numbers(api) == ["F-9"]


async def test_a_retry_and_a_further_page_on_later_days_read_the_first_day(api, zauru):
    await zauru.connect(api, [], api_key="wrong")
    page = act("zauru.read_invoices", days_ago=0, limit=1, next_page=True)
    await api.publish(workflow(page, delay(1), page))
    await api.post("/workflows/flow/executions")
    await api.settle()
    [run] = await api.items("/runs")
    assert run["status"] == "paused_error"
    zone = ZoneInfo((await api.get("/project"))["timezone"] or "UTC")
    day = str(datetime.fromisoformat(run["created_at"]).astimezone(zone).date())
    await zauru.connect(api, [invoice(1, day), invoice(2, day)])
    await api.advance(days=2)
    await api.post(f"/runs/{run['id']}/retry")
    for days, number in ((0, "F-2"), (1, "F-1")):
        await api.advance(days=days, seconds=10)
        found = (await api.get(f"/runs/{run['id']}"))["context"]["zauru"]["invoices"]
        assert ([item["number"] for item in found["items"]], found["as_of"]) == ([number], day)
