import asyncio
import ssl
import time
from datetime import timedelta

import httpx

from rumbo.projects.projects import NewProject, create_project
from rumbo.work.clock import move_clock

# Loading the system's certificates for every client would take longer than most tests.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Api:
    """Calls under /api. Each returns the JSON answer, and fails on a status it did not expect."""

    def __init__(self, url, project, runtime=None):
        self.url, self.project, self.runtime = url, project, runtime
        self.http = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {project.secret_key}"},
            timeout=150,
            verify=_NO_CERTIFICATES,
            trust_env=False,
        )

    @classmethod
    async def for_new_project(cls, runtime, url, timezone="America/Guatemala", is_test=True):
        new = NewProject(name="Tests", timezone=timezone, is_test=is_test)
        return cls(url, await create_project(runtime, new), runtime)

    async def close(self):
        await self.http.aclose()

    async def call(self, method, path, body=None, expect=None, key=None, headers=None, **query):
        headers = {**({"Authorization": f"Bearer {key}"} if key else {}), **(headers or {})}
        answer = await self.http.request(
            method, f"/api{path}", json=body, params=query or None, headers=headers
        )
        expected = answer.status_code == expect if expect else answer.is_success
        assert expected, f"{method} {path}: {answer.status_code} {answer.text}"
        return answer.json() if answer.content else None

    async def get(self, path, **options):
        return await self.call("GET", path, **options)

    async def put(self, path, body=None, **options):
        return await self.call("PUT", path, body, **options)

    async def post(self, path, body=None, **options):
        return await self.call("POST", path, body, **options)

    async def delete(self, path, **options):
        return await self.call("DELETE", path, **options)

    async def items(self, path, **query):
        page = await self.get(path, limit=1000, **query)
        return page["items"] + (
            await self.items(path, **{**query, "cursor": page["next"]}) if page["next"] else []
        )

    async def publish(self, document, key="flow"):
        await self.put(f"/workflows/{key}", document)
        return await self.post(f"/workflows/{key}/publish")

    async def start(self, audience=None, key="flow", **body):
        """Starts a workflow for everyone, unless told otherwise, and returns the execution's id."""
        body = {"audience": audience or {"all": True}, **body}
        return (await self.post(f"/workflows/{key}/executions", body))["id"]

    async def add_people(self, count, **fields):
        people = [
            {"external_id": f"p{n}", "email": f"p{n}@example.com", "name": f"Person {n}", **fields}
            for n in range(count)
        ]
        for first in range(0, count, 1000):
            await self.post("/subscribers/batch", {"subscribers": people[first : first + 1000]})

    async def event(self, name, subscriber, **data):
        await self.post("/events", {"name": name, "subscriber": subscriber, "data": data})

    async def advance(self, **duration):
        return await self.post("/clock", {"advance_seconds": timedelta(**duration).total_seconds()})

    async def settle(self):
        """Does all the work that is due, in a live project too."""
        await move_clock(self.runtime, self.project.id, timedelta())

    async def sql(self, query, *args):
        async with self.runtime.transaction(self.project.id) as tx:
            return await tx.fetch(query, *args)

    async def messages(self, **query):
        """The rendered messages, oldest first."""
        deliveries = reversed(await self.items("/deliveries", **query))
        return [(await self.get(f"/deliveries/{one['id']}"))["message"] for one in deliveries]


async def eventually(condition, seconds=30):
    """For what another process does in its own time. `condition` may be a coroutine function."""
    deadline = time.monotonic() + seconds
    while True:
        result = condition()
        if result := (await result if asyncio.iscoroutine(result) else result):
            return result
        assert time.monotonic() < deadline, "It did not happen in time."
        await asyncio.sleep(0.02)
