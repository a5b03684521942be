"""No input gets a 5xx. `FUZZ_EXAMPLES=100 FUZZ_SEED=7 FUZZ_ONLY=/api/tasks` looks harder."""

import asyncio
import json
import os
import re
import zlib
from itertools import islice

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.support.awkward import TEXTS, variations
from tests.support.furnished import calls, description

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 0))
SEED = int(os.environ.get("FUZZ_SEED", 1))
DESCRIBED = [call for call in calls() if call.operation]
CHOSEN = [call for call in DESCRIBED if re.search(os.environ.get("FUZZ_ONLY", ""), str(call))]
JSON = {"Content-Type": "application/json"}

pytestmark = pytest.mark.timeout(0 if EXAMPLES else 300)


class Trial:
    def __init__(self, furnished):
        self.furnished, self.failures, self.taken = furnished, {}, set()

    async def send(self, call, **options):
        # The server hangs up after a failure, which must not be blamed on the next call.
        options["headers"] = {"Connection": "close", **options.get("headers", {})}
        answer = await self.furnished.send(call, **options)
        if answer.is_success:
            self.taken.add(call)
        elif answer.is_server_error or not _is_explained(answer):
            self.failures.setdefault(str(call), f"{answer.status_code} for {options}"[:600])

    async def finish(self):
        """What was taken must do no harm later either, when it is worked on or read."""
        await self.furnished.api.settle()
        for call in DESCRIBED:
            if call.method == "GET":
                await self.send(call)
        assert not self.failures, "\n".join(map(": ".join, self.failures.items()))
        assert self.taken.intersection(CHOSEN)


def _is_explained(answer):
    is_problem = answer.headers.get("content-type") == "application/problem+json"
    return answer.is_redirect or (is_problem and answer.json()["errors"][0]["message"])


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


async def test_what_schemathesis_makes_of_the_description(furnished):
    trial, schema = Trial(furnished), schemathesis.openapi.from_dict(description())
    for call in CHOSEN:
        operation, real = schema[call.path][call.method], furnished.parameters(call)
        for mode in GenerationMode:
            for case in await asyncio.to_thread(generate, operation, mode, real):
                options = {"params": case["params"] or {}}
                if "json" in case:
                    options |= {"content": json.dumps(case["json"]), "headers": JSON}
                elif case.get("files"):
                    options["files"] = case["files"]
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


async def test_awkward_values_in_every_field(furnished):
    trial, stride = Trial(furnished), 1 if EXAMPLES else 23
    for call in CHOSEN:
        first = (zlib.crc32(str(call).encode()) + SEED) % stride
        for options in islice(awkward_requests(furnished, call), first, None, stride):
            await trial.send(call, **options)
    await trial.finish()
