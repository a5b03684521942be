"""An installation that takes any input, and can reach nothing but this module's receiver."""

import pytest

from rumbo.hosting.workflows import create_system_project
from rumbo.providers.network import Network, Unreachable
from tests.support.api import Api
from tests.support.furnished import Furnished
from tests.support.receiver import Receiver
from tests.support.servers import listening, own_database, serving


class Fenced(Network):
    """Generated names are not looked up, nor addresses dialled, not even other local ports."""

    only_port = None

    async def dial(self, host, port):
        raise OSError("Tests do not leave the fence.")

    async def request(self, method, url, *args, **options):
        if (url.raw_host, url.port) != ("127.0.0.1", self.only_port):
            raise Unreachable("Tests do not leave the fence.", False)
        return await super().request(method, url, *args, **options)


@pytest.fixture(scope="module")
async def receiver():
    async with Receiver() as running:
        yield running


@pytest.fixture(scope="module")
def own_listener():
    with listening() as socket:
        yield socket


@pytest.fixture(scope="module")
async def runtime(settings, own_listener, receiver):
    async with own_database(settings, own_listener, stripe_secret_key=None) as opened:
        await opened.network.close()
        opened.network = Fenced(opened.network.guard)
        opened.network.only_port = receiver.port
        yield opened
        await opened.network.close()


@pytest.fixture(scope="module")
async def server(runtime, own_listener):
    async with serving(runtime, own_listener) as url:
        yield url


@pytest.fixture(scope="module")
async def operator(runtime, server):
    api = Api(server, await create_system_project(runtime), runtime)
    yield api
    await api.close()


@pytest.fixture
async def api(new_project, operator):
    """An earlier test may have made a narrow plan the default."""
    await operator.put("/system/plans/unlimited", {"name": "Unlimited", "is_default": True})
    return await new_project()


@pytest.fixture
async def furnished(api, operator, receiver):
    return await Furnished.make(api, operator, receiver)
