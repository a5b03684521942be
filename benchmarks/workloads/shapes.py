"""Work of other shapes than the engine's main workloads, each at a small and a large size."""

import time

from benchmarks.rig import workload
from benchmarks.workloads.engine import NEWSLETTER, connect_mail, connect_sink, has_tag
from tests.support.documents import act, branch, email, step, tag, where, workflow

RECEIPT = """
{% for line in subscriber.attributes.cart %}
<tr><td>{{ line.name | capitalize }}</td>
<td>{{ line.price | times: line.count | round: 2 }}</td></tr>
{% endfor %}"""


async def per_second(rig, document, count):
    await rig.api.publish(document)
    began = time.monotonic()
    ended, runs = await rig.completed(await rig.api.start())
    assert runs["completed"] == count
    return round(count / (ended - began))


async def timed_people(rig, count, **fields):
    began = time.monotonic()
    await rig.api.add_people(count, **fields)
    return round(count / (time.monotonic() - began))


@workload
async def long_workflows(rig):
    """Every run passes through all of 20, and then of 400, conditions and tags."""
    count, result = rig.size(10_000), {}
    await rig.api.add_people(count)
    for actions in (20, 400):
        steps = [
            step(f"s{n}", tag(f"t{n % 5}"), branch(has_tag("vip"), f"s{n + 1}", f"s{n + 1}"))
            for n in range(actions // 2)
        ]
        document = workflow(*steps, step(f"s{actions // 2}"))
        result[f"runs_per_second_{actions}_actions"] = await per_second(rig, document, count)
    return {"runs": count, **result, "worker_mb": rig.worker_peak_mb()}


@workload
async def large_templates(rig):
    """Emails of 40 KB: plain, and then with a loop over ten lines and filters."""
    count = rig.size(10_000)
    await connect_mail(rig)
    cart = [{"name": f"artículo {n}", "price": 9.95 + n, "count": n + 1} for n in range(10)]
    await rig.api.add_people(count, attributes={"cart": cart})
    head, _, rest = NEWSLETTER.partition("<table>")
    rows, _, foot = rest.partition("</table>")
    result = {"emails": count}
    for name, more in (("plain", ""), ("with_a_loop", RECEIPT)):
        html = f"{head}<table>{rows * 8}{more}</table>{foot}"
        result[f"per_second_{name}"] = await per_second(rig, workflow(email("Hola", html)), count)
    assert (await rig.received())[0] == 2 * count
    return result | {"worker_mb": rig.worker_peak_mb()}


@workload
async def wide_people(rig):
    """People with 5, and then 200, attributes: saved, then tested on one and given another."""
    count, result = rig.size(10_000), {}
    test = [where("subscriber.attributes.field_1", "exists")]
    document = workflow(
        step("test", branch(test, "change", "change")),
        step(
            "change", act("subscriber.update", attributes={"seen": "{{ workflow.execution_id }}"})
        ),
    )
    for width in (5, 200):
        attributes = {f"field_{n}": f"value number {n}" for n in range(width)}
        result[f"saved_per_second_{width}"] = await timed_people(rig, count, attributes=attributes)
        result[f"runs_per_second_{width}"] = await per_second(rig, document, count)
    return {"people": count, **result, "worker_mb": rig.worker_peak_mb()}


@workload
async def small_executions(rig):
    """Each is started by a request of its own, twenty at a time, and sends one person a webhook."""
    count = rig.size(2_000)
    await connect_sink(rig)
    await rig.api.add_people(count)
    await rig.api.publish(workflow(act("webhook.send")))
    bodies = ({"audience": {"subscribers": [f"p{n}"]}} for n in range(count))
    began = await rig.post_all("/api/workflows/flow/executions", bodies, connections=20)
    _, ended = await rig.received(count)
    return {"executions": count, "per_second": round(count / (ended - began))}


@workload
async def single_messages(rig):
    """Each is a request of its own, twenty at a time, with a 5 KB email written out in it."""
    count = rig.size(3_000)
    await connect_mail(rig)
    html = f"<p>{'Gracias por tu compra. ' * 220}</p>"
    bodies = (
        {"to": f"p{n}@example.com", "message": {"subject": f"Recibo {n}", "html": f"{html}{n}"}}
        for n in range(count)
    )
    began = await rig.post_all("/api/messages", bodies, connections=20)
    _, ended = await rig.received(count)
    return {"emails": count, "per_second": round(count / (ended - began))}


@workload
async def long_lists(rig):
    """Milliseconds for a page of 100, ten pages in, straight after the rows were written."""
    count = rig.size(50_000)
    await connect_sink(rig)
    await rig.api.add_people(count, tags=["vip"])
    await rig.api.publish(workflow(act("webhook.send")))
    execution = await rig.api.start()
    await rig.received(count)
    lists = {
        "subscribers": ("/subscribers", {}),
        "tagged": ("/subscribers", {"tag": "vip"}),
        "runs": ("/runs", {"execution": execution}),
        "runs_of_a_workflow": ("/runs", {"workflow": "flow"}),
        "deliveries": ("/deliveries", {"execution": execution}),
        "sent": ("/deliveries", {"status": "sent"}),
    }
    result = {"rows": count}
    for name, (path, query) in lists.items():
        cursor = (await rig.api.get(path, limit=1000, **query))["next"]
        began = time.monotonic()
        for _ in range(5):
            cursor = (await rig.api.get(path, cursor=cursor, **query))["next"]
        result[name] = round((time.monotonic() - began) * 1000 / 5)
    return result
