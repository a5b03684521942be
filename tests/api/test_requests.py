import asyncio
import gzip

import pytest
from jsonschema import Draft202012Validator

from rumbo.work.sweep import forget_expired_rows
from tests.support.documents import tag, workflow
from tests.support.furnished import calls, description


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"{not json", 400, "not valid JSON"),
        (b'{"name": "\\ud800"}', 400, "not valid JSON"),
        (b'{"attributes": {"a": NaN}}', 422, "finite"),
        (b'{"attributes": {"a": ' + b"[" * 60 + b"]" * 60 + b"}}", 422, "nested"),
        (b"[" * 100_000, 400, "not valid JSON"),
        (b" " * 10_000_001, 413, "10,000,000 bytes"),
    ],
    ids=["syntax", "surrogate", "nan", "deep", "deeper", "large"],
)
async def test_unreadable_bodies_are_refused_as_problems(api, content, status, cause):
    answer = await api.http.put("/api/subscribers/ana", content=content)
    assert (answer.status_code, answer.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert cause in answer.json()["errors"][0]["message"]


async def test_json_is_read_as_curl_and_windows_send_it(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    answer = await api.http.put(
        "/api/subscribers/ana", content='\ufeff{"name": "Ñu"}', headers=form
    )
    assert answer.json()["name"] == "Ñu"


async def test_an_id_of_any_other_form_is_not_found(api):
    for id in ("nonsense", "9" * 30):
        await api.get(f"/runs/{id}", expect=404)
    await api.get("/subscribers/a%00b", expect=422)


async def test_a_post_with_an_idempotency_key_takes_effect_once(api):
    await api.publish(workflow(tag("a")))
    once = {"headers": {"Idempotency-Key": "k1"}}
    answers = await asyncio.gather(
        *(api.post("/workflows/flow/executions", {}, **once) for _ in range(5))
    )
    assert len({answer["id"] for answer in answers}) == len(await api.items("/executions")) == 1
    await api.post("/workflows/flow/executions", {"data": {"a": 1}}, expect=409, **once)


async def test_a_key_is_remembered_for_a_day_and_no_longer(api):
    await api.publish(workflow(tag("a")))

    async def start_after(hours):
        async with api.runtime.transaction(api.project.id) as tx:
            await tx.execute(
                f"UPDATE idempotency_keys SET created_at = now() - '{hours}h'::interval"
            )
        await forget_expired_rows(api.runtime)
        started = await api.post("/workflows/flow/executions", headers={"Idempotency-Key": "k1"})
        return started["id"]

    assert await start_after(0) == await start_after(23) != await start_after(25)


async def test_a_refused_post_does_not_use_up_its_key(api):
    once = {"headers": {"Idempotency-Key": "k1"}}
    await api.post("/workflows/flow/executions", {}, expect=404, **once)
    await api.publish(workflow(tag("a")))
    await api.post("/workflows/flow/executions", {}, expect=201, **once)


async def test_a_draft_always_saves_and_publishing_refuses_its_problems(api):
    saved = await api.put(
        "/workflows/flow", {"name": "Half done", "steps": [{"id": "a", "actions": 3}]}
    )
    assert [problem["step"] for problem in saved["problems"]] == ["a"]
    refusal = await api.post("/workflows/flow/publish", expect=422)
    assert refusal["errors"] == saved["problems"]
    await api.post("/workflows/flow/executions", expect=409)


async def test_two_editors_cannot_silently_overwrite_each_other(api):
    revision = (await api.put("/workflows/flow", workflow(tag("a")), revision=0))["revision"]
    await api.put("/workflows/flow", workflow(tag("b")), revision=revision)
    await api.put("/workflows/flow", workflow(tag("c")), revision=revision, expect=409)
    await api.post("/workflows/flow/publish", revision=revision, expect=409)


async def test_the_registry_describes_every_action(api):
    presets = (await api.get("/workflows/action-presets"))["items"]
    assert {"flow.delay", "comms.send_email"} < {preset["action_type"] for preset in presets}
    for preset in presets:
        definition = await api.get(f"/workflows/action-schemas/{preset['action_type']}")
        assert preset["config"].keys() <= definition["config_schema"]["properties"].keys()
        assert preset["description"] and definition["description"]
    assert (await api.get("/workflows/action-schemas/flow.condition"))["is_terminal"]
    assert (
        "flow.delay"
        in (await api.get("/workflows/action-schemas/flow.dealy", expect=404))["detail"]
    )


async def test_the_clock_does_not_go_back(api):
    assert (await api.post("/clock", {"to": "2090-01-01T00:00:00Z"}))[
        "now"
    ] == "2090-01-01T00:00:00Z"
    await api.post("/clock", {"to": "2089-01-01T00:00:00Z"}, expect=422)


def test_every_call_is_described_with_examples_that_fit():
    def fits(example, schema):
        Draft202012Validator(schema | {"components": description()["components"]}).validate(example)

    for call in calls():
        assert call.operation or not call.permission or call.method == "SOCKET", str(call)
        assert call.operation.get("x-scope") == (call.permission and call.permission.name)
        if body := call.operation.get("requestBody", {}).get("content", {}).get("application/json"):
            fits(call.example, body["schema"])
        for answer in call.operation.get("responses", {}).values():
            if content := answer.get("content", {}).get("application/json"):
                fits(content["example"], content["schema"])


async def test_a_body_may_be_compressed(api):
    zipped, headers = gzip.compress(b'{"name": "Ana"}'), {"Content-Encoding": "gzip"}
    whole = await api.http.put("/api/subscribers/ana", content=zipped, headers=headers)
    assert whole.json()["name"] == "Ana"
    cut = await api.http.put("/api/subscribers/ana", content=zipped[:-9], headers=headers)
    assert (cut.status_code, "not valid gzip" in cut.text) == (400, True)
