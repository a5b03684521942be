"""`rumbo demo`: a sample test project, filled through the public API like any other."""

import asyncio

import aiohttp

from rumbo.db.runtime import Runtime
from rumbo.demo.client import Client
from rumbo.demo.conversations import start_conversations
from rumbo.demo.onboarding import start_onboarding
from rumbo.members.accounts import find_demo_project
from rumbo.members.owners import demo_link
from rumbo.projects.keys import issue_key
from rumbo.projects.projects import NewProject, create_project


async def show_demo(runtime: Runtime, address: str) -> None:
    if project_id := await find_demo_project(runtime):
        print("\nThe demo project is as you left it.")
        async with runtime.transaction(project_id) as tx:
            # Only a key's hash is kept, so the one printed last time cannot be shown again.
            await tx.execute("DELETE FROM api_keys WHERE name = 'Demo key'")
            _, key = await issue_key(tx, "Demo key", "secret")
    else:
        new = NewProject(name="Demo", timezone="America/Guatemala", is_test=True)
        project = await create_project(runtime, new)
        project_id, key = project.id, project.secret_key
        await _fill(address, key)
    async with runtime.transaction(project_id) as tx:
        link = await demo_link(tx)
    print(f"\nTo sign in to the console, open:\n\n  {link}")
    print(f"\nTo use its API:\n\n  export RUMBO_URL={address} RUMBO_API_KEY={key}")
    print("\nPress Ctrl-C to stop.", flush=True)


async def _fill(address: str, key: str) -> None:
    async with aiohttp.ClientSession(address, headers={"Authorization": f"Bearer {key}"}) as http:
        api = Client(http)
        await start_onboarding(api)
        await api.post("/clock", {"advance_seconds": 36 * 3600})
        sent = (await api.get("/deliveries?status=sent&limit=1000"))["items"]
        latest = await asyncio.gather(*(api.get(f"/deliveries/{one['id']}") for one in sent[:3]))
        await start_conversations(api)

    print(f"\nThe demo project is a day and a half into its journeys, with {len(sent)} messages:\n")
    for delivery in latest:
        print(f"  {delivery['address']:<26} {delivery['message'].get('subject', '')}")
