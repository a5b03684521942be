"""A server in this process, on a database other than the tests' shared one."""

from contextlib import asynccontextmanager

from pydantic import SecretStr

from rumbo.db.runtime import Runtime
from tests.support.api import Api, eventually
from tests.support.servers import listening, serving


def with_key(settings, key):
    return settings.model_copy(update={"secret_key": SecretStr(key)})


@asynccontextmanager
async def running(settings, project=None):
    """A client for that project, or for a new one."""
    with listening() as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with (
            Runtime.open(settings.model_copy(update={"public_url": url})) as runtime,
            serving(runtime, listener),
        ):
            api = Api(url, project, runtime) if project else await Api.for_new_project(runtime, url)
            yield api
            await api.close()
    db = await runtime.access.connect()
    ours = (
        "SELECT count(*) = 0 FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name = 'rumbo'"
    )
    await eventually(lambda: db.fetchval(ours))
    await db.close()
