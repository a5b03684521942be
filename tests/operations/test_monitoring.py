import json
import logging

import pytest
import structlog
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr

from rumbo.delivery.totals import compact_totals
from rumbo.errors import TooMany
from rumbo.logs import configure_logging, log
from rumbo.operations.metrics import beat
from rumbo.operations.rate_limits import Allowances
from rumbo.providers.webhook import Webhook
from rumbo.runs.counts import compact_counts
from tests.support.documents import act, delay, email, workflow
from tests.support.installations import running

TOKEN = {"Authorization": "Bearer for prometheus"}


async def scrape(api):
    answer = await api.http.get("/metrics", headers=TOKEN)
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
    }


async def test_metrics_are_closed_by_default(api):
    assert (await api.http.get("/metrics")).status_code == 404


async def test_every_server_gives_the_whole_installations_metrics(outside_database, receiver):
    settings = await outside_database()
    settings.metrics_token = SecretStr("for prometheus")
    receiver.answer(400)
    async with running(settings) as api, running(settings, api.project) as other:
        assert (await api.http.get("/metrics")).status_code == 401
        await api.add_people(3)
        await api.put("/connectors/crm", receiver.connector(max_attempts=1))
        await api.publish(workflow(email(), act("webhook.send", connector="crm"), delay()))
        execution = await api.start()
        await api.sql("UPDATE projects SET clock_offset = '1 hour'")
        before = await scrape(other)
        assert before["rumbo_backlog_age_seconds", "bulk"] >= 3_600
        assert before["rumbo_lane_age_seconds", "runs", execution, "bulk", str(api.project.id)] > 0
        assert before["rumbo_backlog_age_seconds", "urgent"] == 0
        assert before["rumbo_runs", "running"] == 3
        assert (await api.http.get("/readyz")).status_code == 200
        assert (await api.http.get("/readyz?workers=true")).status_code == 503

        await api.advance(days=2)
        for upkeep in (compact_totals, compact_counts, beat) * 2:
            await upkeep(api.runtime)
        after = await scrape(other)
        assert after["rumbo_backlog_age_seconds", "bulk"] == 0
        assert after["rumbo_run_outcomes_total", "completed"] == 3
        assert after["rumbo_deliveries_total", "email", "sent"] == 3
        assert after["rumbo_deliveries_total", "webhook", "failed"] == 3
        assert after["rumbo_delivery_delay_seconds_bucket", "email", "300.0"] == 3
        assert after["rumbo_request_seconds_count", "PUT", "/api/connectors/{key}", "200"] >= 1
        assert (await api.http.get("/readyz?workers=true")).status_code == 200

        other.runtime.stopping.set()
        assert "stopping" in (await other.http.get("/readyz")).text
        api.runtime.pool.terminate()
        assert "does not answer" in (await api.http.get("/readyz")).text


def test_an_allowance_gives_a_burst_and_then_its_rate():
    allowances = Allowances()
    for _ in range(20):
        allowances.spend("a", 2, now=100)
    with pytest.raises(TooMany) as refusal:
        allowances.spend("a", 2, now=100)
    allowances.spend("b", 2, now=100)
    for _ in range(2):
        allowances.spend("a", 2, now=100 + refusal.value.retry_after)
    with pytest.raises(TooMany):
        allowances.spend("a", 2, now=100 + refusal.value.retry_after)


async def test_a_project_over_its_rate_is_told_when_to_return(api, new_project, monkeypatch):
    monkeypatch.setattr(api.runtime.settings, "rate_limit", 0.001)
    event = {"name": "opened", "subscriber": "visitor"}
    await api.post("/events", event, key=api.project.public_key)
    await api.post("/events", event, key=api.project.public_key, expect=429)
    await api.get("/project")
    refused = await api.http.put("/api/subscribers/ana", json={})
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
    assert not await api.sql("SELECT FROM subscribers WHERE external_id = 'ana'")
    await (await new_project()).get("/project")


@pytest.fixture
def logged(capsys):
    handlers = logging.root.handlers[:]
    yield lambda: capsys.readouterr().err
    logging.root.handlers = handlers
    logging.getLogger("rumbo").setLevel(logging.NOTSET)
    structlog.reset_defaults()


async def test_logs_hold_no_secrets_and_no_messages(api, receiver, logged, monkeypatch):
    async def fail(self, _network, message):
        raise ValueError(f"{self.secret.get_secret_value()} {self.url} {message}")

    configure_logging("debug")
    monkeypatch.setattr(Webhook, "send", fail)
    await api.put("/connectors/crm", receiver.connector(secret="PRIVATE secret"))
    await api.put("/subscribers/PRIVATE-id", {"email": "PRIVATE@example.com", "name": "PRIVATE"})
    await api.publish(workflow(email("PRIVATE subject"), act("webhook.send", connector="crm")))
    await api.start()
    await api.settle()
    await api.http.get("/u/PRIVATE-token?lang=PRIVATE")
    await api.http.get("/PRIVATE")
    try:
        await api.sql("SELECT name::int FROM subscribers")
    except Exception as error:
        assert "PRIVATE" in str(error)
        log.exception("a row was refused")
        logging.getLogger("asyncio").error("Task failed\nfuture: %s", error, exc_info=error)

    lines = [json.loads(line) for line in logged().splitlines()]
    told = str(lines)
    assert "PRIVATE" not in told and api.project.secret_key not in told
    assert "ValueError" in told and "sqlstate=22P02" in told
    assert {"/u/{token}", "/api/subscribers/{external_id}"} < {line.get("route") for line in lines}
