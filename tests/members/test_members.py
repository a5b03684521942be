import asyncio

from rumbo.engine.members import MemberEmail, MemberId
from rumbo.engine.model import Model
from tests.support.documents import tag, workflow
from tests.support.members import sign_in


async def test_a_member_has_an_integer_id_and_any_role(api):
    ana = await api.put("/members/Ana@Example.com", {"name": "Ana", "roles": ["manager", "Editor"]})
    assert type(ana["id"]) is int
    assert (ana["email"], ana["roles"]) == ("ana@example.com", ["manager", "editor"])
    assert ana["warnings"] == ["The role 'manager' is new, and has no permissions yet."]
    again = await api.put("/members/ana@example.com", {"phone": "+502 5555 0142"})
    assert again == ana | {"phone": "+50255550142", "warnings": []}
    assert [one["id"] for one in await api.items("/members", role="manager")] == [ana["id"]]
    assert await api.items("/deliveries") == []
    await api.put("/members/nobody", {"name": "No address"}, expect=422)


def test_configs_name_members_by_id_or_email():
    class Config(Model):
        ids: list[MemberId]
        email: MemberEmail

    config = Config(ids=[5], email=" Ana@Example.com")
    assert (config.ids, config.email) == (["5"], "ana@example.com")
    assert config.model_dump(mode="json")["ids"] == [5]


async def test_a_viewer_reads_and_cannot_edit(api):
    viewer = await sign_in(api, "viewer")
    assert await viewer.items("/workflows") == []
    await viewer.put("/workflows/flow", workflow(tag("a")), expect=403)
    await viewer.put(f"/members/{viewer.member.email}", {"roles": ["admin"]}, expect=403)


async def test_a_projects_own_role_takes_effect_at_once(api):
    writer = await sign_in(api, "writer")
    await writer.get("/workflows", expect=403)
    await api.put("/roles/writer", {"permissions": ["workflows:read", "workflows:write"]})
    await writer.put("/workflows/flow", workflow(tag("a")))
    await writer.post("/workflows/flow/publish", expect=403)
    await api.delete("/roles/writer", expect=409)
    await api.delete(f"/members/{writer.member.email}")
    await writer.get("/workflows", expect=401)
    await api.delete("/roles/writer")
    await api.put("/roles/Admin", {}, expect=409)
    refusal = await api.put("/roles/x", {"permissions": ["workflow:read"]}, expect=422)
    assert "workflows:read" in refusal["detail"]


async def test_nobody_grants_more_than_they_hold(api):
    owner, admin = await sign_in(api, "owner"), await sign_in(api, "admin")
    await api.put("/roles/hr", {"permissions": ["members:manage", "workflows:read"]})
    hr = await sign_in(api, "hr")
    await hr.put("/members/new@example.com", {"roles": ["hr"]})
    await hr.put("/members/new@example.com", {"roles": ["editor"]}, expect=403)
    await hr.put("/roles/hr", {"permissions": ["members:manage", "keys:manage"]}, expect=403)
    await hr.delete(f"/members/{admin.member.email}", expect=403)
    for caller in (admin, api):
        await caller.put(f"/members/{admin.member.email}", {"roles": ["owner"]}, expect=403)
        await caller.delete(f"/members/{owner.member.email}", expect=403)
    await admin.post("/keys", {"name": "Server", "kind": "secret"})
    new = {"name": "Directory", "kind": "restricted", "scopes": ["members:manage"]}
    key = (await admin.post("/keys", new))["key"]
    await api.put("/members/new2@example.com", {"roles": ["viewer"]}, key=key, expect=403)


async def test_the_last_owner_stays(api):
    owners = [await sign_in(api, "owner"), await sign_in(api, "owner")]
    await owners[0].put("/members/not-joined@example.com", {"roles": ["owner"]})
    answers = await asyncio.gather(
        *(o.http.put(f"/api/members/{o.member.email}", json={"roles": ["admin"]}) for o in owners)
    )
    assert sorted(answer.status_code for answer in answers) == [200, 409]


async def test_a_session_needs_its_token_and_opens_only_its_projects(api, new_project):
    editor, other = await sign_in(api, "editor"), await new_project()
    session = await editor.get("/session")
    assert session["member"]["id"] == editor.member.id
    assert "workflows:write" in session["permissions"]
    await editor.put("/workflows/flow", {}, headers={"X-CSRF-Token": ""}, expect=403)
    await editor.delete("/session", headers={"X-CSRF-Token": "wrong"}, expect=403)
    await other.put(f"/members/{editor.member.email}", {"roles": ["admin"]})
    await editor.get("/workflows", headers={"X-Rumbo-Project": str(other.project.id)}, expect=401)
    await editor.delete("/session")
    await editor.get("/workflows", headers=editor.socket_headers, expect=401)
