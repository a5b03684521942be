"""The example in CONTRIBUTING.md, added to a copy of the project just as the page says."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.async_api import expect

from rumbo.db.embedded import with_database
from rumbo.settings import Settings
from tests.support.api import Api
from tests.support.documents import step, workflow
from tests.support.editor import Editor
from tests.support.members import sign_in
from tests.support.processes import Installation
from tests.support.servers import migrated

ROOT = Path(__file__).parents[2]


def add_the_example(copy):
    for folder in ("src", "tests", "scripts", "docs"):
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True)
    shutil.copy(ROOT / "pyproject.toml", copy)
    page = (ROOT / "CONTRIBUTING.md").read_text()
    files = re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S)
    files += re.findall(r"`(tests/cases/\S+)`.*?```json\n(.*?)```", page, re.S)
    assert len(files) == 3
    for name, text in files:
        with (copy / name).open("x") as new:
            new.write(text)


async def test_three_files_reach_the_api_the_console_and_the_docs(tmp_path, open_console, receiver):
    add_the_example(tmp_path)
    with Installation(tmp_path, PYTHONPATH=str(tmp_path / "src")) as rumbo:
        cases = "-m pytest tests/engine/test_actions.py::test_action[pager.page]"
        for command in (cases, "scripts/reference.py"):
            arguments = [sys.executable, *command.split()]
            subprocess.run(arguments, cwd=tmp_path, env=rumbo.environment, check=True)
        assert "What they read first." in (tmp_path / "docs/reference/actions.md").read_text()
        assert "Wakes whoever" in (tmp_path / "docs/reference/connectors.md").read_text()

        url = rumbo.serve(workers=0).url
        with with_database(Settings(data_dir=tmp_path / "data")) as settings:
            async with migrated(settings) as runtime:
                api = await Api.for_new_project(runtime, url)
                member = await sign_in(api, "owner")
        await api.put("/subscribers/ana", {"name": "Ana"})
        await api.put("/workflows/flow", workflow(step("start")))

        console = await open_console(member=member)
        await console.goto("/connectors")
        await console.button("Add connector").click()
        await console.dialog.get_by_role("link", name="Pager").click()
        await console.page.get_by_label("Base URL").fill(receiver.url)
        await console.page.get_by_label("Token").first.fill("s3cret")
        await console.button("Save").click()
        await expect(console.page.get_by_label("Token").first).to_have_value("********")
        editor = await Editor.open(console)
        await editor.add("Add after Trigger", "Page someone")
        await editor.field("Summary").fill("{{ subscriber.name }} needs help")
        await expect(editor.card("needs help")).to_be_visible()
        await editor.saved()

        receiver.answer(201)
        await api.post("/workflows/flow/publish")
        await api.start()
        await api.advance()
        [page] = receiver.requests
        assert page.json == {"summary": "Ana needs help"}
        assert page.headers["Authorization"] == "Bearer s3cret"
        [delivery] = await api.items("/deliveries")
        assert (delivery["channel"], delivery["status"]) == ("pager", "sent")
        await api.close()
