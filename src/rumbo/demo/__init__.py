"""`rumbo demo`: a sample test project, filled through the public API like any other."""

import aiohttp

from rumbo.db.runtime import Runtime
from rumbo.demo.approvals import continue_approvals, start_approvals
from rumbo.demo.client import Client
from rumbo.demo.conversations import start_conversations
from rumbo.demo.onboarding import start_onboarding
from rumbo.members.accounts import find_demo_project
from rumbo.members.owners import demo_link
from rumbo.projects.keys import issue_key
from rumbo.projects.projects import NewProject, create_project

_TOUR = """
The demo project is a week into three teams' work. It sends nothing. In the console:

  An app's onboarding      Workflows > Onboarding: Rehearsal, Report, Move runs,
                           and Why? for {unreached}, who got nothing
  A shop's WhatsApp leads  Inbox, Leads and Chat simulator
  A back office's orders   Tasks and Objects"""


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
        # This adds the owner, to whom the stories send notices.
        async with runtime.transaction(project_id) as tx:
            await demo_link(tx)
        await _fill(address, key)
    async with runtime.transaction(project_id) as tx:
        link = await demo_link(tx)
    print(f"\nTo sign in to the console, open:\n\n  {link}")
    print(f"\nTo use its API:\n\n  export RUMBO_URL={address} RUMBO_API_KEY={key}")
    print("\nPress Ctrl-C to stop.", flush=True)


async def _fill(address: str, key: str) -> None:
    async with aiohttp.ClientSession(address, headers={"Authorization": f"Bearer {key}"}) as http:
        api = Client(http)
        unreached = await start_onboarding(api)
        await start_approvals(api)
        await api.post("/clock", {"advance_seconds": 25 * 3600})
        await start_conversations(api)
        await continue_approvals(api)
    print(_TOUR.format(unreached=unreached))
