import asyncio
import random
import time
from datetime import datetime
from functools import partial

from benchmarks.baselines import job_per_action, smtp_loop
from benchmarks.baselines.job_per_action import WARM_UP
from benchmarks.rig import percentile, workload
from rumbo.providers.mime import text_of
from tests.support.documents import act, branch, delay, email, on_event, step, tag, where, workflow

NEWSLETTER = (
    "<html><body><h1>Hola {{ subscriber.name }}</h1><table>"
    + "".join(
        f'<tr><td style="padding:12px;font-family:Arial,sans-serif"><p>Novedad {n}: '
        + "esta semana llegan los artículos que más nos han pedido. " * 6
        + f'<a href="https://example.com/{n}?to={{{{ subscriber.external_id }}}}">'
        + "Ver</a></p></td></tr>"
        for n in range(10)
    )
    + "</table><p>Enviado a {{ subscriber.email }}</p></body></html>"
)
_DISK = """
SELECT pg_total_relation_size('deliveries') AS bytes_per_delivery,
       pg_total_relation_size('runs') AS bytes_per_run
"""


def has_tag(name):
    return [where("subscriber.tags", "contains", name)]


async def add_audience(rig, count):
    """Every second person is tagged vip."""
    for first in range(0, count, 1000):
        people = [
            {
                "external_id": f"p{n}",
                "email": f"p{n}@example.com",
                "name": f"Person {n}",
                "tags": ["vip"] if n % 2 else [],
                "attributes": {"score": n % 100},
            }
            for n in range(first, min(first + 1000, count))
        ]
        await rig.api.post("/subscribers/batch", {"subscribers": people})
    await rig.sql("CHECKPOINT")


async def connect_sink(rig, api=None):
    config = {"url": rig.sink_url, "secret": "a secret for the benchmark"}
    await (api or rig.api).put("/connectors/sink", {"type": "webhook", "config": config})


async def connect_mail(rig):
    config = {"host": "127.0.0.1", "port": rig.smtp_port, "security": "none"}
    connector = {"type": "smtp", "config": config | {"from_address": "news@example.com"}}
    await rig.api.put("/connectors/mail", connector)


def compared(ours, theirs):
    return {"baseline_per_second": round(theirs), "times": round(ours / theirs, 1)}


@workload
async def journey(rig):
    """Check a tag, add one, render and post, wait a second, check again, render and post."""
    count = rig.size(50_000)
    body = '{"to": "{{ subscriber.email }}", "text": "Hola {{ subscriber.name }}"}'
    post = act("webhook.send", payload="template", template=body)
    await connect_sink(rig)
    await rig.api.publish(
        workflow(
            step("check", branch(has_tag("vip"), "first", "first")),
            step(
                "first",
                tag("seen"),
                post,
                delay(1, "seconds"),
                branch(has_tag("seen"), "second", "end"),
            ),
            step("second", post),
            step("end"),
        )
    )
    # The same warm-up as the baseline has.
    await rig.api.add_people(WARM_UP)
    await rig.completed(await rig.api.start())
    await add_audience(rig, count)
    posts = 2 * (count + WARM_UP)
    began = time.monotonic()
    execution = await rig.api.start()
    _, ended = await rig.received(posts)
    await rig.completed(execution)
    await asyncio.sleep(1)
    rows = await rig.sql(
        "SELECT (SELECT count(*) FROM deliveries WHERE status = 'sent'),"
        " (SELECT count(*) FROM subscriber_tags WHERE tag = 'seen')"
    )
    assert (*rows, (await rig.received())[0]) == (posts, count, posts)
    rate = count / (ended - began)
    result = {"people": count, "per_second": round(rate), "worker_mb": rig.worker_peak_mb()}
    if rig.with_baseline:
        await rig.stop_rumbo()
        result |= compared(rate, await job_per_action.measure(rig, min(count, 12_000)))
    return result


@workload
async def emails(rig):
    """A personalised 5 KB email each, timed until the last is recorded and its run has ended."""
    count = rig.size(100_000)
    await connect_mail(rig)
    await rig.api.publish(workflow(email("Novedades para {{ subscriber.name }}", NEWSLETTER)))
    await add_audience(rig, count)
    before = await rig.sql(_DISK)
    began = time.monotonic()
    ended, _ = await rig.completed(await rig.api.start())
    [sent] = await rig.sql("SELECT count(*) FROM deliveries WHERE status = 'sent'")
    assert sent == (await rig.received())[0] == count
    rate = count / (ended - began)
    result = {"emails": count, "per_second": round(rate), "worker_mb": rig.worker_peak_mb()}
    disk = await rig.sql(_DISK)
    result |= {name: (size - before[name]) // count for name, size in disk.items()}
    if rig.with_baseline:
        await rig.stop_rumbo()
        loop = partial(smtp_loop.measure, rig, min(count, 10_000), NEWSLETTER)
        result |= compared(rate, await loop(text_of(NEWSLETTER)))
        result["baseline_with_no_text_part"] = round(await loop())
    return result


@workload
async def conditions(rig):
    """Ten conditions and a tag, with counts and trails, and no sends."""
    count = rig.size(100_000)
    tests = [has_tag("vip"), [where("subscriber.attributes.score", "gt", 50)]] * 5
    steps = [step(f"s{n}", branch(test, f"s{n + 1}", f"s{n + 1}")) for n, test in enumerate(tests)]
    await rig.api.publish(workflow(*steps, step("s10", tag("seen"))))
    await add_audience(rig, count)
    began = time.monotonic()
    ended, runs = await rig.completed(await rig.api.start())
    [tagged] = await rig.sql("SELECT count(*) FROM subscriber_tags WHERE tag = 'seen'")
    assert runs["completed"] == tagged == count
    rate = round(count / (ended - began))
    return {"runs": count, "per_second": rate, "worker_mb": rig.worker_peak_mb()}


@workload
async def latency(rig):
    """From before an event is posted until its webhook arrives, on an idle system; then timers."""
    await connect_sink(rig)
    await rig.api.publish(workflow(act("webhook.send"), trigger=on_event("ping")))
    pauses, waits = random.Random(1), []
    for sent in range(1, 221):
        await asyncio.sleep(pauses.uniform(0.03, 0.07))
        began = time.monotonic()
        await rig.api.event("ping", "p0")
        waits.append(((await rig.received(sent))[1] - began) * 1000)

    await rig.api.publish(workflow(delay(1, "seconds"), trigger=on_event("nap")), "nap")
    for n in range(50):
        await rig.api.event("nap", f"p{n}")
        await asyncio.sleep(0.07)
    await asyncio.sleep(3)
    lateness = []
    for run in await rig.api.items("/runs", workflow="nap"):
        waiting, done, _ = (await rig.api.get(f"/runs/{run['id']}"))["trail"]
        late = datetime.fromisoformat(done["at"]) - datetime.fromisoformat(waiting["detail"])
        lateness.append(late.total_seconds())
    return {
        "p50_ms": round(percentile(waits[20:], 0.5), 1),
        "p99_ms": round(percentile(waits[20:], 0.99), 1),
        "latest_timer_s": round(max(lateness), 2),
    }
