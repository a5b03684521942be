"""Made from the table of routes, so a new route is tested, or fails here until it is listed."""

import re

from rumbo.projects.keys import scopes_under
from tests.support.furnished import MARK, calls
from tests.support.members import browser_of, sign_in

GUARDED = [call for call in calls() if call.permission]
NEED_NO_PERMISSION = {
    "the public site and the console's files": """
        / /docs/ /blog/ /docs/images/{name} /legal/{_slug} /blog/{_slug} /docs/{_slug} /status
        /status.json /llms.txt /sitemap.xml /robots.txt
        /console /console/assets/{name} /console/frame /console/{_screen}""",
    "a token in the address or the body": """
        /u/{token} /o/{token} /c/{token} /decide/{token} /demo/{token} /api/sign-up/verify
        /start/{project}/{key}/{token} /api/links/inspect /api/links/accept""",
    "a provider's signature": "/inbound/{project}/{key} /stripe/webhook",
    "the operator's monitoring": "/readyz /metrics",
    "signing up and in": "/api/sign-up /api/session /api/session/reset",
    "a session": "/api/session/profile /api/session/password /api/session/projects"
    " /api/notices/live",
}
# Names belong to a project, so these make or read something of the caller's own.
NAME_THEIR_OWN = re.compile(
    r"""PUT\ /api/[\w-]+/\{(key|name|email|object|external_id)\}
      | PUT\ .*/records/\{record_id\} | POST\ .*/records/batch | GET\ .*/records
      | (POST|DELETE)\ /api/subscribers/\{external_id\}/devices.*
      | .*/(action-schemas|workflow-templates)/.*""",
    re.VERBOSE,
)
# The furnished chat has no file.
NOT_FURNISHED = {"GET /api/chats/{id}/messages/{message_id}/media"}


def test_only_the_listed_routes_need_no_permission():
    listed = {path for paths in NEED_NO_PERMISSION.values() for path in paths.split()}
    assert {call.path for call in calls() if not call.permission} == listed


async def not_answered(status, furnished, chosen, caller=None, **options):
    answers = {str(call): await furnished.send(call, caller, **options) for call in chosen}
    assert answers
    return {call: one.text for call, one in answers.items() if one.status_code != status}


def bearing(key):
    return {"Authorization": f"Bearer {key}"}


async def test_no_key_and_a_revoked_key_are_401(furnished, api):
    nobody, old = browser_of(api), await api.post("/keys", {"name": "Old", "kind": "secret"})
    await api.delete(f"/keys/{old['id']}")
    of_a_session = [call for call in calls() if re.match("/api/session/p", call.path)]
    for headers in ({}, bearing(old["key"])):
        chosen = GUARDED + of_a_session
        assert await not_answered(401, furnished, chosen, nobody, headers=headers) == {}


async def test_every_scope_but_the_right_one_is_403(furnished, api):
    for scope in {call.permission.name for call in GUARDED}:
        chosen = [call for call in GUARDED if call.permission.name == scope]
        others = {"name": "K", "kind": "restricted", "scopes": [*scopes_under("secret") - {scope}]}
        key = (await furnished.caller(chosen[0]).post("/keys", others))["key"]
        assert await not_answered(403, furnished, chosen, api, headers=bearing(key)) == {}


async def test_a_public_key_and_a_member_with_no_role_are_403(furnished, api):
    closed = [call for call in GUARDED if not call.operation.get("x-public-key")]
    public = bearing(api.project.public_key)
    assert await not_answered(403, furnished, closed, api, headers=public) == {}
    closed = [call for call in GUARDED if call.permission.role != "member"]
    assert await not_answered(403, furnished, closed, await sign_in(api)) == {}


async def test_a_tenant_is_not_the_operator(furnished, api):
    chosen = [call for call in GUARDED if call.path.startswith("/api/system/")]
    assert await not_answered(403, furnished, chosen, api) == {}


async def contents(api):
    tables = await api.sql(
        "SELECT table_name FROM information_schema.columns"
        " WHERE column_name = 'project_id' AND table_schema = 'public'"
    )
    rows = "SELECT t::text FROM {} t WHERE project_id = current_project() ORDER BY 1"
    return {table: await api.sql(rows.format(table)) for (table,) in tables}


async def test_another_projects_ids_are_404_and_its_rows_stay_as_they_are(
    furnished, api, new_project
):
    chosen = [call for call in GUARDED if furnished.caller(call) is api]
    named = [call for call in chosen if "{" in call.path]
    before, stranger = await contents(api), await new_project()
    await stranger.put("/members/ana@example.com", {"name": "Whom the examples name"})

    foreign = [call for call in named if not NAME_THEIR_OWN.fullmatch(str(call))]
    assert await not_answered(404, furnished, foreign, stranger) == {}
    for call in chosen:
        assert MARK not in (await furnished.send(call, stranger)).text, str(call)
    for path, name in [("runs", "execution"), ("deliveries", "execution"), ("deliveries", "run")]:
        theirs = {name: furnished.ids[f"{name}s"]}
        assert await api.items(f"/{path}", **theirs)
        assert await stranger.items(f"/{path}", **theirs) == []
    assert await contents(api) == before

    # The ids are real: the same calls get further for the project that has them.
    unreal = {str(one) for one in foreign if (await furnished.send(one)).status_code == 404}
    assert unreal == NOT_FURNISHED
