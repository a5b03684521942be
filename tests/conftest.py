"""One real PostgreSQL and one real server per test process; each test gets a project of its own."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from rumbo.db.embedded import with_database
from rumbo.features import load_features
from rumbo.settings import Settings
from tests.support.api import Api
from tests.support.mail import MailServer
from tests.support.receiver import Receiver
from tests.support.servers import listening, migrated, serving

pytest_plugins = ["tests.support.browser"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
load_features(routes=True)


@pytest.fixture(scope="session")
def listener():
    with listening() as socket:
        yield socket


@pytest.fixture(scope="session")
def settings(listener):
    with tempfile.TemporaryDirectory() as folder:
        own = Settings(
            data_dir=Path(folder),
            database_url=None,
            secret_key=None,
            allowed_hosts="127.0.0.1",
            public_url=f"http://127.0.0.1:{listener.getsockname()[1]}",
        )
        with with_database(own) as ready:
            yield ready


@pytest.fixture(scope="session")
async def runtime(settings):
    async with migrated(settings) as opened:
        yield opened


@pytest.fixture(scope="session")
async def server(runtime, listener):
    """The API's address. No worker runs: `api.settle()` and `api.advance()` do the work."""
    async with serving(runtime, listener) as url:
        yield url


@pytest.fixture
async def new_project(runtime, server):
    opened = []

    async def create(**options):
        opened.append(await Api.for_new_project(runtime, server, **options))
        return opened[-1]

    yield create
    for api in opened:
        await api.close()


@pytest.fixture
async def api(new_project):
    """A client with the secret key of a new test project in Guatemala's zone."""
    return await new_project()


@pytest.fixture
async def receiver():
    async with Receiver() as running:
        yield running


@pytest.fixture
async def mail():
    async with MailServer() as running:
        yield running
