"""No input gets a 5xx. `FUZZ_EXAMPLES=100 FUZZ_SEED=7 FUZZ_ONLY=/api/tasks` looks harder."""

import asyncio
import json
import os
import re
import zlib
from itertools import islice, product
from pathlib import Path
from urllib.parse import quote

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from rumbo.engine.action import ACTIONS
from rumbo.engine.document import Document
from rumbo.engine.trigger import TRIGGERS
from rumbo.imports.uploads import UploadOptions
from rumbo.providers.base import PROVIDERS
from tests.support.awkward import TEXTS, variations
from tests.support.documents import delay, step, where, workflow
from tests.support.furnished import call_named, calls, description

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 0))
SEED = int(os.environ.get("FUZZ_SEED", 1))
ONLY = os.environ.get("FUZZ_ONLY", "")
DESCRIBED = [call for call in calls() if call.operation]
CASES = Path(__file__).parents[1] / "cases/actions"
TRIGGER_CONFIGS = {
    "event": {"event": "paid"},
    "record": {"object": "order"},
    "scheduled": {"cron": "0 8 * * *"},
    "segment.entered": {"segment": "vips"},
}
CONNECTOR_FIELDS = {
    "url": "https://receiver.invalid/hook",
    "from_address": "hi@example.com",
    "email": "hi@example.com",
    "account_sid": "AC" + "0" * 32,
    "from_number": "+50255550101",
    "repository": "shop/help",
}
JSON = {"Content-Type": "application/json"}

pytestmark = pytest.mark.timeout(0 if EXAMPLES else 300)


class Trial:
    def __init__(self, furnished):
        self.furnished, self.failures = furnished, []

    async def send(self, call, about=None, **options):
        answer = await self.furnished.send(call, **options)
        if answer.is_server_error or (answer.is_client_error and not _is_explained(answer)):
            given = re.sub(r"(\w{20})\w{100,}", r"\1…", str(about or options))
            self.failures.append(f"{call}: {answer.status_code} for {given:.500}")
        return answer.is_success

    async def finish(self):
        """What was taken must do no harm later either, when it is worked on or read."""
        await self.furnished.api.settle()
        for call in DESCRIBED:
            if call.method == "GET":
                await self.send(call)
        assert not self.failures, "\n".join(self.failures)


def _is_explained(answer):
    is_problem = answer.headers.get("content-type") == "application/problem+json"
    return is_problem and answer.json()["errors"][0]["message"]


def generate(operation, mode, path_parameters):
    cases = []

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES or 3, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(operation.as_strategy(generation_mode=mode, path_parameters=path_parameters))
    def keep(case):
        cases.append(case.as_transport_kwargs("http://127.0.0.1"))

    try:
        keep()
    except (Unsatisfiable, schemathesis.core.control.SkipTest):
        # A call that takes nothing but its path has no invalid form.
        assert mode is GenerationMode.NEGATIVE
    return cases


def as_form(files):
    """Schemathesis gives them as requests takes them, which is more freely than httpx."""
    form = requests.Request("POST", "http://127.0.0.1", files=files).prepare()
    return {"content": form.body, "headers": {"Content-Type": form.headers["Content-Type"]}}


async def test_what_schemathesis_makes_of_the_description(furnished):
    trial, schema = Trial(furnished), schemathesis.openapi.from_dict(description())
    for call in filter(lambda call: re.search(ONLY, str(call)), DESCRIBED):
        operation, real = schema[call.path][call.method], furnished.parameters(call)
        for mode in GenerationMode:
            for case in await asyncio.to_thread(generate, operation, mode, real):
                options = {"params": case["params"] or {}}
                if "json" in case:
                    options |= {"content": json.dumps(case["json"]), "headers": JSON}
                elif case.get("files"):
                    options |= as_form(case["files"])
                await trial.send(call, **options)
    await trial.finish()


def awkward_requests(furnished, call):
    """The example with one value changed, which gets further than what is made from nothing."""
    for name in furnished.parameters(call):
        yield from ({"url": furnished.address(call, **{name: text})} for text in TEXTS if text)
    for one in call.operation.get("parameters", ()):
        if one["in"] == "query":
            yield from ({"params": furnished.query(call) | {one["name"]: text}} for text in TEXTS)
    if call.example is not None:
        schema = call.operation["requestBody"]["content"]["application/json"]["schema"]
        for body in variations(call.example, schema, description()):
            yield {"content": json.dumps(body), "headers": JSON}


def sample(name, many):
    """All of them when asked to look harder."""
    stride = 1 if EXAMPLES else 37
    chosen = re.search(ONLY, name)
    return islice(many, (zlib.crc32(name.encode()) + SEED) % stride, None, stride) if chosen else ()


async def test_awkward_values_in_every_field(furnished):
    trial = Trial(furnished)
    for call in DESCRIBED:
        for options in sample(str(call), awkward_requests(furnished, call)):
            await trial.send(call, **options)
    await trial.finish()


async def test_awkward_addresses_of_pages_and_links(furnished):
    """These are not in the description, and some answer with a page."""
    for call in calls():
        if not call.operation and call.method != "SOCKET":
            for text in sample(str(call), [*TEXTS, "../..", "é"] if "{" in call.path else [""]):
                url = re.sub("{.*?}", quote(text, ""), call.path)
                answer = await furnished.member.http.request(call.method, url, content=text)
                assert not answer.is_server_error, url


async def test_awkward_values_beside_an_upload(furnished):
    trial, call = Trial(furnished), call_named("POST /api/imports")
    for name, text in sample(str(call), product(UploadOptions.model_fields, TEXTS)):
        await trial.send(call, data={name: text}, files={"file": (text, "email\na@example.com")})
    await trial.finish()


def configs(name, model, config):
    schema = model.model_json_schema()
    return sample(name, variations(config, schema, schema))


def awkward_documents():
    for kind, action in ACTIONS.items():
        config = json.loads((CASES / f"{kind}.json").read_text())[0]["config"]
        for changed in configs(f"action {kind}", action, config):
            first = step("first", {"action_type": kind, "config": changed})
            linked = [step(id, delay()) for id in "abc" if f'"{id}"' in json.dumps(changed)]
            yield workflow(first, *linked)
    for kind, trigger in TRIGGERS.items():
        for changed in configs(f"trigger {kind}", trigger, TRIGGER_CONFIGS.get(kind, {})):
            if isinstance(changed, dict):
                yield workflow(delay(), trigger=changed | {"type": kind})
    outline = workflow(
        delay(),
        reentry={"rule": "once"},
        exit={"conditions": [where("subscriber.attributes.n", "gt", 1)]},
        goal={"event": "paid", "within": {"duration": 1, "unit": "days"}},
    )
    yield from configs("document", Document, outline)


async def test_awkward_values_in_workflows(furnished):
    trial = Trial(furnished)
    for document in awkward_documents():
        body = {"content": json.dumps(document), "headers": JSON}
        for call, options in [
            ("PUT /api/workflows/{key}", body),
            ("POST /api/workflows/{key}/publish", {}),
            ("POST /api/workflows/{key}/executions", {}),
        ]:
            if not await trial.send(call_named(call), about=document, **options):
                break
    await trial.finish()


async def test_awkward_values_in_connectors(furnished):
    trial = Trial(furnished)
    for kind, provider in PROVIDERS.items():
        required = provider.model_json_schema().get("required", ())
        config = {name: CONNECTOR_FIELDS.get(name, "1234567890") for name in required}
        for changed in configs(f"connector {kind}", provider, config):
            body = json.dumps({"type": kind, "config": changed})
            url, save = f"/api/connectors/{kind}", call_named("PUT /api/connectors/{key}")
            if await trial.send(save, url=url, content=body, headers=JSON):
                check = call_named("POST /api/connectors/{key}/test")
                await trial.send(check, about=body, url=f"{url}/test", json={})
    await trial.finish()
