import statistics
import time
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

from benchmarks.rig import workload
from benchmarks.workloads.engine import NEWSLETTER, add_audience, connect_sink
from scripts.chromium import find_chromium
from scripts.console import build
from tests.support.api import eventually
from tests.support.console import Console
from tests.support.documents import delay, email, workflow

# Sending a million would take minutes, so one real delivery is copied over 90 days: 2% dead, 1%
# skipped, and one in 50,000 a webhook, as rare values are the slow ones to find. The copies
# belong to no card, so the real one's is rare too.
_HISTORY = """
INSERT INTO deliveries (project_id, connector_id, lane_id, channel, execution_id, run_id,
                        subscriber_id, address, payload, content, content_values, zone,
                        transactional, status, attempts, created_at, finished_at)
SELECT d.project_id, CASE WHEN n % 50000 = 7 THEN hook.id ELSE d.connector_id END, d.lane_id,
       CASE WHEN n % 50000 = 7 THEN 'webhook' ELSE d.channel END, d.execution_id, d.run_id + n,
       d.subscriber_id + n % {people}, d.address, d.payload, d.content, d.content_values, d.zone,
       false, CASE WHEN n % 101 < 2 THEN 'dead' WHEN n % 101 = 2 THEN 'skipped' ELSE 'sent' END,
       1, at, at
FROM (SELECT * FROM deliveries LIMIT 1) d, (SELECT id FROM connectors WHERE key = 'sink') hook,
     generate_series(1, {count}) n,
     LATERAL (SELECT now() - interval '90 days' * (1 - n::float8 / {count})) AS moment (at)
"""
_TOTALS = """
INSERT INTO delivery_totals (project_id, quarter, channel, measure, amount, compacted)
SELECT project_id, date_bin('15 minutes', created_at, 'epoch'), channel,
       CASE WHEN status = 'dead' THEN 'failed' ELSE 'sent' END, count(*), true
FROM deliveries WHERE status <> 'skipped' GROUP BY 1, 2, 3, 4 ON CONFLICT DO NOTHING
"""


async def _fill(rig, people, deliveries):
    api = rig.api
    await add_audience(rig, people)
    await rig.sql("UPDATE subscribers SET name = 'José Núñez ' || id WHERE id % 3 = 0")
    await connect_sink(rig)
    mail = {"host": "127.0.0.1", "port": rig.smtp_port, "security": "none"}
    config = mail | {"from_address": "hi@example.com"}
    await api.put("/connectors/mail", {"type": "smtp", "config": config})
    await api.publish(workflow(email("News for {{ subscriber.name }}", NEWSLETTER)), "news")
    news = await api.start({"subscribers": ["p0"]}, "news")
    await rig.completed(news)
    await api.publish(workflow(delay(7)))
    execution = await api.start()

    async def all_wait():
        return (await api.get(f"/executions/{execution}"))["runs"]["waiting"] == people

    for statement in (_HISTORY.format(people=people, count=deliveries), _TOTALS):
        await rig.sql(statement)
    await eventually(all_wait, 600)
    await rig.sql("ANALYZE")
    await rig.sql("CHECKPOINT")
    return news, execution


@workload
async def console_pages(rig):
    """The data of the console's pages, with 100,000 subscribers and a million deliveries."""
    people, deliveries = rig.size(100_000), rig.size(1_000_000)
    news, execution = await _fill(rig, people, deliveries)
    rare = min(len(range(7, deliveries + 1, 50_000)), 25)
    someone, listed = f"p{people - 1}", "/deliveries?previews=true&limit=25"
    # Each page's call, and how many items it must find.
    pages = {
        "home": ("/totals/deliveries?days=90", None),
        "home, runs": ("/totals/runs", 1),
        "subscribers": ("/subscribers?newest_first=true&limit=25", 25),
        "subscribers by tag": ("/subscribers?newest_first=true&tag=vip&limit=25", None),
        "search, many found": ("/subscribers?search=jose&limit=25", 25),
        "search, one found": (f"/subscribers?search={someone}@example.com&limit=25", 1),
        "search, none found": ("/subscribers?search=jose+gomez&limit=25", 0),
        "names for pickers": ("/vocabulary", None),
        "profile": (f"/subscribers/{someone}", None),
        "history": (f"/subscribers/{someone}/history?limit=5", 5),
        "deliveries": (listed, 25),
        "deliveries, dead": (f"{listed}&status=dead", 25),
        "deliveries, none pending": (f"{listed}&status=pending", 0),
        "deliveries, rare channel": (f"{listed}&channel=webhook", rare),
        "deliveries, rare connector": (f"{listed}&connector=sink", rare),
        "deliveries, usual connector": (f"{listed}&connector=mail", 25),
        "deliveries, rare and dead": (f"{listed}&channel=webhook&status=dead", None),
        "deliveries, none captured": (f"{listed}&captured=true", 0),
        "deliveries of one person": (f"{listed}&subscriber={someone}", deliveries // people),
        "connectors": ("/connectors", 2),
        "workflows": ("/workflows", 2),
        "activity": ("/executions?workflow=flow&limit=25", 1),
        "execution": (f"/executions/{execution}", None),
        "people on a card": (f"/runs?execution={execution}&step=main&action=0&limit=25", 25),
        "people in error": (f"/runs?execution={execution}&status=paused_error&limit=25", 0),
        "messages of a rare card": (f"{listed}&execution={news}&step=main&action=0", 1),
    }
    milliseconds = {}
    for name, (path, expected) in pages.items():
        samples = []
        for _ in range(7):
            began = time.perf_counter()
            answer = await rig.api.get(path)
            samples.append(time.perf_counter() - began)
        assert expected is None or len(answer["items"]) == expected, name
        milliseconds[name] = round(statistics.median(samples) * 1000)
    return {
        "subscribers": people,
        "deliveries": deliveries,
        "slowest_ms": max(milliseconds.values()),
        "median_ms": milliseconds,
    }


@asynccontextmanager
async def owners_console(rig):
    """Chromium with an empty cache, signed in by the link that the server printed."""
    build()
    token = rig.rumbo.wait_for(rig.server, r"/console/join#(\w+)\n")[1]
    owner = {"email": "ana@example.com", "name": "Ana", "password": "only for the benchmark"}
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium())
        console = await Console.open(browser, rig.server.url)
        await console.page.request.post("/api/links/accept", data={"token": token, **owner})
        yield console
        assert console.errors == []


@workload
async def console_first_load(rig):
    """What a browser with an empty cache fetches until the home page is whole."""
    async with owners_console(rig) as console:
        size = await console.first_load_bytes()
        assert await console.page.title() == "Home · Rumbo"
    return {"compressed_kb": round(size / 1000)}
