import asyncio

import asyncpg
import pytest

from rumbo.delivery import sending
from rumbo.delivery.outcomes import deliveries_finished
from tests.support.api import eventually
from tests.support.documents import email, workflow
from tests.support.mail import MailServer


async def campaign(api, mail, people, **config):
    await api.put("/connectors/mail", mail.connector(**config))
    await api.add_people(people)
    await api.publish(workflow(email()))
    return await api.start()


@pytest.mark.parametrize("error", [asyncpg.ConnectionDoesNotExistError("gone"), KeyError("a bug")])
async def test_failing_to_record_neither_loses_nor_repeats_a_message(api, mail, monkeypatch, error):
    failures = [error, error]

    async def fail(_tx, _results):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(deliveries_finished, "_listeners", [fail])
    monkeypatch.setattr(sending, "_SESSION_SECONDS", 0.2)
    execution = await campaign(api, mail, 150, connections=2)
    await api.settle()
    assert len(set(mail.recipients)) == len(mail.recipients) == 150
    assert (await api.get(f"/executions/{execution}"))["status"] == "completed"


async def test_a_mail_server_that_hangs_holds_fifty_messages_at_most_and_delays_no_other(
    api, new_project, mail
):
    hanging, release = [], asyncio.Event()

    async def hang(envelope):
        hanging.append(envelope)
        await release.wait()

    async with MailServer() as stuck:
        stuck.on_data = hang
        await campaign(api, stuck, 100, connections=200)
        blocked = asyncio.create_task(api.settle())
        await eventually(lambda: len(hanging) > 30)

        other = await new_project()
        await campaign(other, mail, 20)
        await other.settle()
        assert (len(mail.recipients), len(hanging) <= 50) == (20, True)
        release.set()
        await blocked
        assert len(stuck.recipients) == 100
