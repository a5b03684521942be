import re

import pytest

from rumbo.errors import SetupError
from rumbo.operations.rotation import rotate, start_afresh
from tests.support.documents import act, email, workflow
from tests.support.installations import running, with_key

OLD, NEW = "the first master key", "the second master key"


async def test_secrets_and_sent_links_through_a_rotation_a_leak_and_a_loss(
    outside_database, receiver
):
    old = await outside_database(OLD)
    both, new = with_key(old, f"{NEW},{OLD}"), with_key(old, NEW)
    async with running(old) as api:
        project = api.project
        await api.put("/project", {"settings": {"email_tracking": True}})
        await api.put("/connectors/crm", receiver.connector(headers={"X-Token": "s3cret"}))
        await api.add_people(1)
        await api.publish(workflow(email(html='<a href="https://example.com/">Go</a>')))
        await api.publish(workflow(act("webhook.send", connector="crm")), "tell")
        await api.start()
        await api.settle()
        [message] = await api.messages()
        links = {path[1]: path for path in re.findall(r"/[uco]/[\w-]{30,}", str(message))}
        [[sealed]] = await api.sql("SELECT sealed_config FROM connectors WHERE key = 'crm'")
        with pytest.raises(SetupError, match="a comma and the old key"):
            await rotate(old, None, leaked=False)
        with pytest.raises(SetupError, match="Stop Rumbo first"):
            await rotate(both, None, leaked=True)
        await rotate(both, None, leaked=False)

    async def what_works(settings):
        async with running(settings, project) as api:
            receiver.requests.clear()
            await api.start(key="tell")
            await api.settle()
            works = {
                kind for kind, path in links.items() if not (await api.http.get(path)).is_error
            }
            return works | {request.headers["X-Token"] for request in receiver.requests}

    with pytest.raises(SetupError, match="another master key"):
        await what_works(old)
    assert await what_works(new) == {"u", "c", "o", "s3cret"}

    await rotate(with_key(old, f"{OLD},{NEW}"), None, leaked=True)
    assert await what_works(old) == {"u", "s3cret"}
    async with running(old, project) as api:
        assert not await api.sql("SELECT FROM connectors WHERE sealed_config = $1", sealed)

    with pytest.raises(SetupError, match="not lost"):
        await start_afresh(old)
    await start_afresh(new)
    assert await what_works(new) == set()
    async with running(new, project) as api:
        assert (await api.get("/connectors/crm"))["status"] == "broken"
