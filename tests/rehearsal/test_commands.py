"""`rumbo workflow`, as a process."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from rumbo.errors import Invalid
from rumbo.scenarios.files import File, find_files
from rumbo.scenarios.playing import play_file
from rumbo.scenarios.schemas import schema_of
from tests.support.documents import act, branch, delay, email, step, where, workflow
from tests.support.members import sign_in

EXAMPLES = Path(__file__).parents[2] / "examples"
WORKFLOWS = [file for file in find_files([EXAMPLES]) if file.kind == "workflow"]


async def rumbo(*words, api=None, cwd=None, expect=0):
    keys = {"RUMBO_URL": api.url, "RUMBO_API_KEY": api.project.secret_key} if api else {}
    done = await asyncio.to_thread(
        subprocess.run,
        [sys.executable, "-m", "rumbo", "workflow", *map(str, words)],
        env=os.environ | keys,
        cwd=cwd,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (expect, False), done
    return done.stdout + done.stderr


@pytest.mark.parametrize("file", WORKFLOWS, ids=lambda file: file.key)
def test_each_example_fits_the_schema_and_passes_its_scenarios(file):
    scenarios = file.neighbour("workflow", f"{file.key}.test")
    assert {verdict.failure for verdict in play_file(scenarios)} == {None}
    jsonschema.validate(file.document, schema_of("workflow"))
    jsonschema.validate(scenarios.document, schema_of("scenario"))


def test_the_schema_knows_each_actions_config():
    with pytest.raises(jsonschema.ValidationError, match="fortnights"):
        jsonschema.validate(workflow(delay(1, "fortnights")), schema_of("workflow"))


async def test_a_failing_scenario_shows_the_difference(tmp_path):
    shutil.copy(EXAMPLES / "welcome.test.yaml", tmp_path)
    edited = (EXAMPLES / "welcome.yaml").read_text().replace("time: 09:00", "time: 18:45")
    (tmp_path / "welcome.yaml").write_text(edited)
    output = await rumbo("test", cwd=tmp_path, expect=1)
    assert '-  - at: "2027-03-02 09:00"\n     +  - at: "2027-03-01 18:45"' in output
    assert output.endswith("1 passed, 1 failed.\n")


async def test_validating_names_each_problem_and_loads_no_server(tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps(workflow(act("flow.dealy"))))
    (tmp_path / "worse.yaml").write_text("name: a\nname: b")
    output = await rumbo("validate", tmp_path, EXAMPLES, expect=1)
    assert "bad.json: error: steps.main.actions.0.action_type: There is no action" in output
    assert "worse.yaml: error: line 2: 'name' is given twice." in output
    assert output.endswith(" valid, 2 with errors.\n")

    code = "import sys, rumbo.scenarios.playing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"asyncpg", "fastapi", "aiohttp", "sqlalchemy"}.isdisjoint(loaded)


async def test_a_test_project_is_promoted_to_a_live_one(api, new_project, tmp_path):
    vip = [where("subscriber.tags", "contains", "vip")]
    await api.put("/segments/vips", {"name": "VIPs", "conditions": vip})
    await api.put("/templates/z-frame", {"is_layout": True, "html": "<div>{{ content }}</div>"})
    await api.put("/templates/hello", {"layout": "z-frame", "subject": "no", "html": "Sí\n09:00"})
    document = workflow(
        step("ask", branch([where("subscriber.segments", "contains", "vips")], "send", "end")),
        step("send", act("comms.send_email", template="hello")),
        step("end"),
    )
    await api.publish(document)
    await api.put("/workflows/flow", workflow(email("Not published")))
    live = await new_project(is_test=False)

    await rumbo("pull", "--to", tmp_path, api=api)
    (tmp_path / "workflows" / "flow.test.yaml").write_text(
        "scenarios:\n- name: a\n  subscriber: {email: a@example.com, tags: [vip]}\n  story:\n"
        "  - expect: {messages: [{subject: no, contains: <div>Sí}]}"
    )
    assert "1 passed" in await rumbo("test", tmp_path)
    assert "+name: VIPs" in await rumbo("diff", tmp_path, api=live, expect=1)
    assert "published workflow flow as version 1" in await rumbo("push", tmp_path, api=live)

    assert (await live.get("/workflows/flow"))["draft"] == document
    assert (await live.get("/templates/hello"))["document"]["html"] == "Sí\n09:00"
    assert "up to date" in await rumbo("diff", tmp_path, api=live)
    assert (await rumbo("push", tmp_path, api=live)).count("unchanged") == 4


async def test_a_push_spares_a_members_draft_even_if_it_was_never_published(api, tmp_path):
    shutil.copy(EXAMPLES / "welcome.yaml", tmp_path)
    await (await sign_in(api, "editor")).put("/workflows/welcome", workflow(email("Hours of work")))
    assert "unpublished edits by Ana Ruiz" in await rumbo("push", tmp_path, api=api, expect=1)
    await api.put("/workflows/welcome", workflow(email("From an earlier push")))
    assert "published workflow welcome" in await rumbo("push", tmp_path, api=api)


async def test_rehearsing_prints_the_counts(api):
    await api.add_people(3)
    await api.put("/subscribers/p0", {"email": None})
    await api.put("/workflows/flow", workflow(email()))
    command = asyncio.create_task(rumbo("rehearse", "flow", api=api))
    while not command.done():
        await api.settle()
        await asyncio.sleep(0.1)
    assert "3  main" in command.result()
    assert "1  main: There is no email address to write to. (p0)" in command.result()


def test_an_expectation_that_was_left_empty_does_not_pass(tmp_path):
    shutil.copy(EXAMPLES / "welcome.yaml", tmp_path)
    file = tmp_path / "welcome.test.yaml"
    file.write_text("scenarios:\n- name: a\n  story:\n  - expect:\n      messages:\n")
    with pytest.raises(Invalid, match=r"messages: This is empty.* write \[\]"):
        list(play_file(File(file)))
