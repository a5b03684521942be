import json
import zipfile

import pytest

from rumbo.errors import SetupError
from rumbo.operations.backups import back_up, restore
from rumbo.operations.doctor import examine
from tests.support.api import Api, eventually
from tests.support.documents import act, delay, email, workflow
from tests.support.installations import running, with_key
from tests.support.processes import Installation

JOURNEY = workflow(
    email("First"),
    delay(1),
    act("task.create", title="Go on?", assigned_role="admin"),
    act("webhook.send", connector="crm"),
)


async def begin_journey(api, receiver):
    await api.add_people(20)
    await api.put("/connectors/crm", receiver.connector(secret="s3cret for signing"))
    await api.publish(JOURNEY)
    execution = await api.start()
    await api.advance(hours=1)
    assert (await api.get(f"/executions/{execution}"))["runs"]["waiting"] == 20
    return execution


async def finish_journey(api, receiver, execution):
    await api.advance(days=1)
    for task in await api.items("/tasks"):
        await api.post(f"/tasks/{task['id']}/resolve", {"outcome": "approve"})
    await api.advance(hours=1)
    assert (await api.get(f"/executions/{execution}"))["runs"]["completed"] == 20
    await eventually(lambda: len(receiver.requests) == 20)
    assert len(await api.items("/deliveries", status="sent")) == 40
    await api.put("/subscribers/new", {})


async def test_the_commands_carry_a_journey_from_the_embedded_database_to_an_outside_one(
    tmp_path, receiver, outside_database
):
    file = tmp_path / "rumbo.zip"
    with Installation(tmp_path) as rumbo:
        server = rumbo.serve(workers=0)
        api = Api(server.url, project := rumbo.create_project("--test"))
        execution = await begin_journey(api, receiver)
        await api.close()
        saved = rumbo.run("backup", str(file))
        assert "needs today's master key" in saved.stdout, saved.stderr
        assert file.stat().st_mode & 0o077 == 0
        findings = json.loads(rumbo.run("doctor", "--json").stdout)
        troubles = {one["check"] for one in findings if one["level"] != "ok"}
        assert troubles - {"disk"} == {"workers", "public address"}
        assert rumbo.interrupt(server) == 0
        key = (tmp_path / "data/master.key").read_text().strip()
        assert "Wrote a new" in rumbo.run("master-key", "rotate").stdout
        assert key not in (tmp_path / "data/master.key").read_text()
        assert "It opens the stored secrets" in rumbo.run("doctor").stdout

        elsewhere = await outside_database(key)
        rumbo.environment["RUMBO_DATABASE_URL"] = elsewhere.database_url.get_secret_value()
        rumbo.environment["RUMBO_SECRET_KEY"] = key
        restored = rumbo.run("restore", str(file))
        assert "(projects: 1)" in restored.stdout, restored.stderr
    async with running(elsewhere, project) as api:
        await finish_journey(api, receiver, execution)


async def test_a_restore_is_whole_or_nothing(tmp_path, receiver, outside_database):
    source, target = await outside_database(), await outside_database("another master key")
    plain, keyed = tmp_path / "plain.zip", tmp_path / "keyed.zip"
    async with running(source) as api:
        execution, project = await begin_journey(api, receiver), api.project
        assert (await back_up(source, plain, with_key=False)).tables["runs"].rows == 20
        await back_up(source, keyed, with_key=True)
        with pytest.raises(SetupError, match="Stop Rumbo first"):
            await restore(source, plain)
    with pytest.raises(SetupError, match="has projects"):
        await restore(source, plain)
    with pytest.raises(SetupError, match="another master key"):
        await restore(target, plain)

    def altered(name, change):
        with zipfile.ZipFile(keyed) as old, zipfile.ZipFile(tmp_path / "bad.zip", "w") as new:
            for part in old.namelist():
                new.writestr(part, change(old.read(part)) if part == name else old.read(part))
        return tmp_path / "bad.zip"

    for name, change, reason in (
        ("runs", lambda data: data[:-100], "damaged"),
        ("runs", lambda data: data[:19] + b"\xff\xff", "20 rows of runs, and the database 0"),
        ("manifest.json", lambda data: data.replace(b'"wake_at"', b'"other"'), "that version"),
    ):
        with pytest.raises(SetupError, match=reason):
            await restore(target, altered(name, change))
    (tmp_path / "cut.zip").write_bytes(keyed.read_bytes()[:5_000])
    with pytest.raises(SetupError, match="damaged"):
        await restore(target, tmp_path / "cut.zip")

    await restore(target, keyed)
    assert "failure" not in {finding.level for finding in await examine(target, embedded=False)}
    async with running(target, project) as api:
        await finish_journey(api, receiver, execution)


async def test_a_backup_that_could_miss_rows_or_never_open_is_refused(tmp_path, outside_database):
    settings, file = await outside_database(), tmp_path / "rumbo.zip"
    with pytest.raises(SetupError, match="never used this database"):
        await back_up(settings, file, with_key=False)
    async with running(settings) as api:
        wrong = with_key(settings, "not the master key")
        with pytest.raises(SetupError, match="another master key"):
            await back_up(wrong, file, with_key=False)
        with pytest.raises(SetupError, match="Cannot write"):
            await back_up(settings, tmp_path / "nowhere/rumbo.zip", with_key=False)
        await api.sql("DROP POLICY all_projects ON runs")
    with pytest.raises(SetupError, match="security of runs"):
        await back_up(settings, file, with_key=False)
    assert list(tmp_path.iterdir()) == []
    failed = {one.check for one in await examine(wrong, embedded=False) if one.level == "failure"}
    assert failed == {"tenancy", "master key"}
