import re

from aiohttp import web

from rumbo.hosting.alerts import raise_alerts
from tests.support.documents import email, workflow
from tests.support.members import browser_of, sign_in, use_session

DETAILS = {"name": "Ana", "project_name": "Tienda", "password": "correct horse battery"}


def token_in(message):
    return re.search(r"#([\w=-]+)\)", message.get_body(["plain"]).get_content())[1]


async def test_sign_up_is_closed_until_the_operator_opens_it(operator, inbox):
    visitor = browser_of(operator)
    await visitor.post("/sign-up", {"email": "ana@example.com"}, expect=403)
    await operator.put("/system/settings", {"name": "Acme", "open_sign_up": True})
    await visitor.post("/sign-up", {"email": "Ana@Example.com"})
    [message] = await inbox()
    assert (message["To"], "Acme" in message["Subject"]) == ("ana@example.com", True)
    token = token_in(message)
    history = [await operator.items(path) for path in ("/events", "/runs")]
    assert token not in str([history, await operator.messages()])

    await visitor.post("/sign-up/verify", DETAILS | {"token": token[:-2]}, expect=404)
    session = use_session(
        visitor, await visitor.post("/sign-up/verify", DETAILS | {"token": token})
    )
    assert (session["project"]["name"], session["member"]["roles"]) == ("Tienda", ["owner"])
    await visitor.post("/sign-up/verify", DETAILS | {"token": token}, expect=404)
    assert [message["Subject"] for message in await inbox()] == ["Welcome to Acme"]


async def test_invitations_go_through_a_workflow_that_the_operator_can_edit(api, operator, inbox):
    draft = (await operator.get("/workflows/member_invited"))["draft"]
    draft["steps"][0]["actions"][0]["config"]["subject"] = "Come to {{ trigger.data.project }}"
    await operator.publish(draft, "member_invited")
    await api.put("/members/bo@example.com", {"name": "Bo", "roles": ["viewer"]})
    assert (await api.post("/members/bo@example.com/invitation"))["link"] is None
    [message] = await inbox()
    assert (message["Subject"], await api.items("/deliveries")) == ("Come to Tests", [])
    accepted = {"token": token_in(message), "password": DETAILS["password"]}
    assert (await browser_of(api).post("/links/accept", accepted))["member"]["name"] == "Bo"


async def test_the_operator_is_told_once_of_each_trouble(api, operator, mail, receiver, runtime):
    async def refuse(_address):
        return "553 5.7.1 Not your domain"

    await operator.put("/connectors/alerts", {"type": "discord", "config": {"url": receiver.url}})
    mail.on_mail = refuse
    await api.put("/connectors/mail", mail.connector(connections=1))
    await api.add_people(3)
    await api.publish(workflow(email()))
    await api.start()
    await api.settle()
    for minutes in (0, 0, 20, 0):
        await api.advance(minutes=minutes)
        await raise_alerts(runtime)
        await operator.settle()
    broken, backlog = (request.json["content"] for request in receiver.requests)
    assert ("Not your domain" in broken, "waiting for 20 minutes" in backlog) == (True, True)


async def test_a_support_request_opens_an_issue_that_mentions_nobody(api, operator, receiver):
    async def github(request):
        if (
            request.headers["Authorization"] != "Bearer ghp_1"
            or "User-Agent" not in request.headers
        ):
            return web.json_response({}, status=401)
        if len(receiver.requests) == 1:
            return web.json_response({}, status=403, headers={"retry-after": "1"})
        if len(request.json["title"]) > 256 or len(request.json["body"]) > 65_536:
            return web.json_response({}, status=422)
        return web.json_response({"number": 1, "html_url": "https://example.com/1"}, status=201)

    member = await sign_in(api, "viewer")
    asked = {"subject": "Help @octocat", "message": "```\n@everyone look"}
    await member.post("/support", asked, expect=409)
    receiver.respond = github
    config = {"repository": "acme/support", "token": "ghp_1", "base_url": receiver.url}
    await operator.put("/connectors/github", {"type": "github", "config": config})
    await member.post("/support", asked)
    await operator.settle()

    _, request = receiver.requests
    assert (request.path, "@octocat" in request.json["title"]) == (
        "/repos/acme/support/issues",
        False,
    )
    body = request.json["body"]
    assert re.fullmatch(r"````text\n.*\n````", body, re.S) and body.count("````") == 2
    assert member.member.email in body and str(api.project.id) in body
    [delivery] = await operator.items("/deliveries", channel="github")
    assert (delivery["status"], delivery["attempts"]) == ("sent", 1)


async def test_a_github_limit_without_headers_is_not_taken_for_a_bad_token(api, operator, receiver):
    receiver.answer(403, '{"message": "You have exceeded a secondary rate limit."}')
    config = {"repository": "acme/support", "token": "ghp_1", "base_url": receiver.url}
    await operator.put("/connectors/github", {"type": "github", "config": config})
    await (await sign_in(api, "viewer")).post("/support", {"subject": "Help", "message": "Please"})
    await operator.settle()
    assert (await operator.get("/connectors/github"))["status"] == "throttled"
