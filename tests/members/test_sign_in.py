import asyncio
import re

import pytest
from fastapi import FastAPI, WebSocket

from rumbo.errors import Unauthorized
from rumbo.members.owners import setup_link
from rumbo.members.sessions import identify_socket
from tests.support.api import eventually
from tests.support.members import browser_of, sign_in, use_session

PASSWORD = "correct horse battery"


def token_of(link):
    return re.search(r"/console/join#(\w+)", link)[1]


async def copied_link(api, address, *roles):
    await api.put(f"/members/{address}", {"name": "Ana", "roles": roles or ["editor"]})
    return (await api.post(f"/members/{address}/invitation", {"by_mail": False}))["link"]


async def accept(api, link, password=PASSWORD, **fields):
    browser = browser_of(api)
    body = {"token": token_of(link), "password": password, **fields}
    browser.session = use_session(browser, await browser.post("/links/accept", body))
    return browser


async def projects_opened(api, address, password):
    answer = await browser_of(api).http.post(
        "/api/session", json={"email": address, "password": password}
    )
    return {project["id"] for project in answer.json().get("projects", [])}


async def test_with_no_mail_connector_the_link_is_copied_and_works_once(api, address):
    await api.put(f"/members/{address}", {"name": "Ana", "roles": ["editor"]})
    link = (await api.post(f"/members/{address}/invitation"))["link"]
    assert (await api.get(f"/members/{address}"))["status"] == "invited"
    stranger, token = browser_of(api), {"token": token_of(link)}
    assert (await stranger.post("/links/inspect", token))["projects"] == ["Tests"]
    await stranger.post("/links/accept", token | {"password": "short"}, expect=422)

    ana = await accept(api, link, name="Ana Ruiz")
    await ana.put("/workflows/flow", {})
    await stranger.post("/links/accept", token | {"password": PASSWORD}, expect=404)
    [(stored,)] = await api.sql("SELECT password_hash FROM members")
    assert stored.startswith("$argon2id$")

    answer = await stranger.http.post(
        "/api/session", json={"email": f" {address.upper()}", "password": PASSWORD}
    )
    assert answer.json()["member"]["name"] == "Ana Ruiz"
    assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["set-cookie"].split("; "))


async def test_a_link_ends_when_it_expires_is_replaced_or_its_member_leaves(api, address):
    async def is_spent(link):
        await browser_of(api).post("/links/inspect", {"token": token_of(link)}, expect=404)

    first, second = await copied_link(api, address), await copied_link(api, address)
    await is_spent(first)
    await api.sql(
        "UPDATE access_links SET expires_at = now() WHERE for_project = current_project()"
    )
    await is_spent(second)
    third = await copied_link(api, address)
    await api.delete(f"/members/{address}")
    await api.put(f"/members/{address}", {"active": True})
    await is_spent(third)


async def test_emailed_links_work_and_the_history_does_not_show_them(api, mail, address):
    await api.put("/connectors/mail", mail.connector())
    await api.put(f"/members/{address}", {"name": "<b>Ana</b>", "roles": ["viewer"]})
    assert (await api.post(f"/members/{address}/invitation"))["link"] is None
    await api.settle()
    invitation = mail.messages[0].get_body(("html",)).get_content()
    assert mail.messages[0]["Subject"] == "Join Tests on Rumbo"
    assert "&lt;b&gt;Ana" in invitation
    token = token_of(invitation)
    assert token not in str(await api.messages())
    assert token not in str([dict(row) for row in await api.sql("SELECT * FROM deliveries")])
    ana = await accept(api, invitation, locale="es")

    for asked in (address, f"nobody-{address}"):
        await browser_of(api).post("/session/reset", {"email": asked}, expect=204)
    await eventually(lambda: api.items("/deliveries", status="pending"))
    await api.settle()
    [_, reset] = mail.messages
    assert reset["Subject"] == "Elige una contraseña nueva para Tests"
    await accept(api, reset.get_body(("plain",)).get_content(), "a new password")
    await ana.get("/session", expect=401)
    assert await projects_opened(api, address, PASSWORD) == set()
    assert await projects_opened(api, address, "a new password") == {str(api.project.id)}


async def test_one_password_opens_several_projects(api, new_project, address):
    second, third = await new_project(), await new_project()
    await accept(api, await copied_link(api, address))
    ana = await accept(second, await copied_link(second, address, "admin"))
    body = {"token": token_of(await copied_link(third, address))}
    use_session(ana, await ana.post("/links/accept", body))
    await ana.post("/session/projects", {"name": "Not an admin here"}, expect=403)

    ana.http.headers["X-Rumbo-Project"] = str(second.project.id)
    session = use_session(ana, await ana.post("/session/projects", {"name": "Mine"}))
    assert (session["project"]["name"], session["member"]["roles"]) == ("Mine", ["owner"])
    await ana.put("/session/password", {"current": "wrong", "password": "x" * 10}, expect=422)
    await ana.put("/session/password", {"current": PASSWORD, "password": "contraseña nueva"})
    assert len(await projects_opened(api, address, "contrasen\u0303a nueva")) == 4


@pytest.mark.parametrize("tenant_is_first", [True, False])
async def test_a_tenants_link_opens_no_other_project(api, new_project, address, tenant_is_first):
    tenant = await new_project()
    if tenant_is_first:
        intruder = await accept(tenant, await copied_link(tenant, address), "the tenant's own")
    ana = await accept(api, await copied_link(api, address))
    if not tenant_is_first:
        await accept(tenant, await copied_link(tenant, address))
        intruder = await accept(tenant, await copied_link(tenant, address), "the tenant's own")

    await intruder.get("/workflows", headers={"X-Rumbo-Project": str(api.project.id)}, expect=401)
    await intruder.put("/session/profile", {"name": "Intruder"})
    assert await projects_opened(api, address, "the tenant's own") == {str(tenant.project.id)}
    assert await projects_opened(api, address, PASSWORD) == {str(api.project.id)}
    assert (await ana.get("/session"))["member"]["name"] == "Ana"


async def test_nobody_gets_a_link_for_someone_who_holds_more(api):
    owner, admin = await sign_in(api, "owner"), await sign_in(api, "admin")
    for caller in (admin, api):
        await caller.post(f"/members/{owner.member.email}/invitation", expect=403)
    assert (await owner.post(f"/members/{admin.member.email}/invitation"))["kind"] == "reset"


async def test_guessing_is_throttled_and_signing_in_is_not(api, address):
    await accept(api, await copied_link(api, address))
    browser = browser_of(api)
    for _ in range(11):
        await browser.post("/session", {"email": address, "password": PASSWORD})
    guess = {"email": address, "password": "a guess"}
    answers = await asyncio.gather(
        *(browser.http.post("/api/session", json=guess) for _ in range(14))
    )
    assert sorted(answer.status_code for answer in answers) == [401] * 9 + [429] * 5
    await browser.post("/session", {"email": address, "password": PASSWORD}, expect=429)
    await api.sql("UPDATE attempts SET expires_at = now()")
    await browser.post("/session", {"email": address, "password": PASSWORD})


async def test_another_sites_form_cannot_sign_anyone_in(api, address):
    await accept(api, await copied_link(api, address))
    body = f'{{"email": "{address}", "password": "{PASSWORD}"}}'
    for headers in ({"Content-Type": "text/plain"}, {}):
        answer = await browser_of(api).http.post("/api/session", content=body, headers=headers)
        assert answer.status_code == 422


async def test_a_project_gets_its_first_owner_once(api, runtime, address):
    first, second = [await setup_link(runtime, api.project.id) for _ in range(2)]
    owner = await accept(api, first, email=address, name="Ana")
    assert owner.session["member"]["roles"] == ["owner"]
    assert [project["id"] for project in owner.session["projects"]] == [str(api.project.id)]
    body = {"token": token_of(second), "email": "b@example.com", "name": "B", "password": PASSWORD}
    await browser_of(api).post("/links/accept", body, expect=404)


async def test_a_socket_needs_our_origin(api, runtime):
    ana, app = await sign_in(api, "viewer"), FastAPI()
    app.state.runtime = runtime

    def socket(**changed):
        headers = [
            (k.lower().encode(), v.encode()) for k, v in (ana.socket_headers | changed).items()
        ]
        query = f"project={api.project.id}".encode()
        scope = {"type": "websocket", "app": app, "headers": headers, "query_string": query}
        return WebSocket(scope, None, None)

    project_id, caller = await identify_socket(socket())
    assert (project_id, caller.actor.id) == (api.project.id, str(ana.member.id))
    with pytest.raises(Unauthorized):
        await identify_socket(socket(Origin="https://elsewhere.example"))
