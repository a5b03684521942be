"""A system project changes a whole installation, so these tests have a database of their own."""

import pytest
from pydantic import SecretStr

from rumbo.hosting.workflows import create_system_project
from tests.support.api import Api
from tests.support.servers import listening, own_database, serving
from tests.support.stripe import KEY, WEBHOOK_SECRET, Stripe


@pytest.fixture(scope="module")
async def stripe():
    async with Stripe() as running:
        yield running


@pytest.fixture(scope="module")
def listener_of_module():
    with listening() as socket:
        yield socket


@pytest.fixture(scope="module")
async def runtime(settings, stripe, listener_of_module):
    own = {
        "stripe_secret_key": SecretStr(KEY),
        "stripe_webhook_secret": SecretStr(WEBHOOK_SECRET),
        "stripe_api_url": stripe.url,
    }
    async with own_database(settings, listener_of_module, **own) as opened:
        yield opened


@pytest.fixture(scope="module")
async def server(runtime, listener_of_module):
    async with serving(runtime, listener_of_module) as url:
        yield url


@pytest.fixture(scope="module")
async def system(runtime, server):
    return await create_system_project(runtime)


@pytest.fixture
async def operator(runtime, server, system):
    api = Api(server, system, runtime)
    yield api
    await api.close()


@pytest.fixture
async def inbox(operator, mail):
    """The platform's own mail server. `await inbox()` gives what it has had since the last call."""
    for execution in await operator.items("/executions"):
        if execution["status"] == "running":
            await operator.post(f"/executions/{execution['id']}/cancel")
    await operator.put("/connectors/mail", mail.connector())

    async def take():
        await operator.settle()
        messages, mail.raw = mail.messages, []
        return messages

    return take
