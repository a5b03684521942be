import asyncio

import pytest

from rumbo.providers.guard import read_entry
from tests.support.api import eventually
from tests.support.circuit import open_task
from tests.support.documents import act, workflow
from tests.support.receiver import Receiver


async def ask(api, receiver, data=None, on_error=None, url=None, **config):
    await api.put("/connectors/erp", receiver.connector(url=url or f"{receiver.url}/v1/?key=a%2Fb"))
    await api.publish(workflow(act("http.request", on_error, **config)))
    await api.post("/workflows/flow/executions", {"data": data or {}})
    await api.advance(hours=1)
    return await api.get(f"/runs/{(await api.items('/runs'))[0]['id']}")


async def test_the_run_gets_the_answer(api, receiver):
    receiver.answer(200, '\ufeff{"left": 3}')
    body = '{"sku": "{{ trigger.data.sku }}"}'
    run = await ask(
        api,
        receiver,
        {"sku": 'a/"b'},
        path="/stock/{{ trigger.data.sku }}?x=1",
        body=body,
        output_key="stock",
    )
    [request] = receiver.requests
    assert (request.method, request.path, request.json) == (
        "POST",
        "/v1/stock/a%2F%22b?key=a%2Fb&x=1",
        {"sku": 'a/"b'},
    )
    assert run["context"]["http"] == {"stock": {"ok": True, "status": 200, "body": {"left": 3}}}


@pytest.mark.parametrize(
    ("on_error", "status"), [(None, "paused_error"), ("continue", "completed")]
)
async def test_a_failure_is_tried_once_more(api, receiver, on_error, status):
    receiver.answer(503)
    run = await ask(api, receiver, on_error=on_error)
    assert (run["status"], len(receiver.requests)) == (status, 2)
    assert run["context"]["http"]["response"] == {"ok": False, "status": 503}


async def test_an_answer_that_is_too_long_is_refused(api, receiver):
    receiver.answer(200, "x" * 300_000)
    assert "longer than 256,000 bytes" in (await ask(api, receiver))["error"]


@pytest.mark.parametrize(
    "path",
    [
        *("{{ trigger.data.v }}", "/{{ trigger.data.v }}", "@127.0.0.1:PORT/", ":PORT/x"),
        *("{{ trigger.data.v | json }}", "{% if true %}//127.0.0.1:PORT/{% endif %}"),
        *("{% if true %}http://127.0.0.1:PORT/{% endif %}", "/a b\r\nHost: x#y"),
    ],
)
async def test_no_path_or_value_moves_the_request(api, receiver, path):
    async with Receiver() as other:
        path = path.replace("PORT", str(other.port))
        await ask(api, receiver, {"v": f"//127.0.0.1:{other.port}/"}, url=receiver.url, path=path)
        assert (len(receiver.requests), other.requests) == (1, [])
        assert receiver.requests[0].headers["Host"] == f"127.0.0.1:{receiver.port}"


async def test_nor_does_a_redirect(api, receiver):
    async with Receiver() as other:
        receiver.answer(307, Location=other.url)
        assert ("307" in (await ask(api, receiver))["error"], other.requests) == (True, [])


async def test_a_whole_address_is_refused_as_a_path(api, receiver):
    saved = await api.put("/workflows/flow", workflow(act("http.request", path=receiver.url)))
    assert "connector names the host" in saved["problems"][0]["message"]


async def test_a_callback_that_hangs_delays_no_other(api, receiver):
    released = asyncio.Event()

    async def hang(request):
        await released.wait()
        return await Receiver().respond(request)

    async with Receiver() as hanging:
        hanging.respond = hang
        for url in [hanging.url] * 60 + [receiver.url]:
            await api.post(f"/tasks/{(await open_task(api, callback_url=url))['id']}/cancel")
        work = asyncio.create_task(api.settle())
        await eventually(lambda: receiver.requests)
        assert await api.items("/deliveries", status="failed") == []
        released.set()
        await work


def test_allowed_hosts_are_spelt_as_the_guard_compares_them():
    typed = (" N8N.Intranet ", "10.0.0.5:5678", "fd00::5", "[fd00::5]:80", "erp.local.")
    assert [read_entry(one) for one in typed] == [
        "n8n.intranet",
        "10.0.0.5:5678",
        "[fd00::5]",
        "[fd00::5]:80",
        "erp.local",
    ]
    for text in ("http://n8n.intranet", "a,b", "", "*.local", "a:port"):
        with pytest.raises(ValueError):
            read_entry(text)
