"""`rumbo demo`: a sample test project, filled through the public API like any other."""

import asyncio

import aiohttp

from rumbo.db.runtime import Runtime
from rumbo.demo.client import Client
from rumbo.demo.onboarding import start_onboarding
from rumbo.projects.projects import NewProject, create_project


async def show_demo(runtime: Runtime, address: str) -> None:
    new = NewProject(name="Demo", timezone="America/Guatemala", is_test=True)
    project = await create_project(runtime, new)
    headers = {"Authorization": f"Bearer {project.secret_key}"}
    async with aiohttp.ClientSession(address, headers=headers) as http:
        api = Client(http)
        await start_onboarding(api)
        await api.post("/clock", {"advance_seconds": 36 * 3600})
        sent = (await api.get("/deliveries?status=sent&limit=1000"))["items"]
        latest = await asyncio.gather(*(api.get(f"/deliveries/{one['id']}") for one in sent[:3]))

    print(f"\nThe demo project is a day and a half into its journeys, with {len(sent)} messages:\n")
    for delivery in latest:
        print(f"  {delivery['address']:<26} {delivery['message'].get('subject', '')}")
    print(f"\nTo use its API:\n\n  export RUMBO_URL={address} RUMBO_API_KEY={project.secret_key}")
    print("\nPress Ctrl-C to stop.", flush=True)
