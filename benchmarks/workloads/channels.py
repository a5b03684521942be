import time

from benchmarks.rig import workload
from benchmarks.workloads.engine import add_audience
from tests.support.documents import act, workflow
from tests.support.fcm import service_account
from tests.support.receiver import Receiver


@workload
async def pushes(rig):
    """A personalised push to one device each, until the last is recorded and its run has ended."""
    count = rig.size(60_000)
    await add_audience(rig, count)
    await rig.sql(
        "INSERT INTO devices"
        " (project_id, subscriber_id, token, platform, kind, vouched, registered_at)"
        " SELECT project_id, id, repeat(md5(id::text), 5), 'android', 'token', true, now()"
        " FROM subscribers"
    )
    push = act(
        "comms.send_push",
        title="Hola {{ subscriber.name }}",
        body="Tu pedido ya va en camino.",
        link="https://example.com/orders/{{ subscriber.external_id }}",
    )
    async with Receiver() as google:
        google.answer(200, '{"access_token": "ya29.x", "expires_in": 3600}')
        config = {"service_account": service_account(google.url), "base_url": rig.sink_url}
        await rig.api.put("/connectors/push", {"type": "fcm", "config": config})
        await rig.api.publish(workflow(push))
        began = time.monotonic()
        ended, runs = await rig.completed(await rig.api.start())
    [sent] = await rig.sql("SELECT count(*) FROM deliveries WHERE status = 'sent'")
    assert sent == runs["completed"] == (await rig.received())[0] == count
    rate = round(count / (ended - began))
    return {"pushes": count, "per_second": rate, "worker_mb": rig.worker_peak_mb()}
