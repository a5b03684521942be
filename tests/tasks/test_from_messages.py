import re

import httpx
import pytest

from tests.support.circuit import ANA, hire, log_of, open_task, reread
from tests.support.whatsapp import WhatsApp, message, template

PHONE = "50255550101"


@pytest.fixture
async def browser():
    async with httpx.AsyncClient(trust_env=False, verify=False) as client:
        yield client


async def emailed(api, mail, **fields):
    await hire(api)
    await api.put("/connectors/mail", mail.connector())
    task = await open_task(api, **{"assigned_member": ANA, "assigned_role": "manager", **fields})
    await api.settle()
    return task, re.findall(r"http\S+", mail.messages[0].get_body(("plain",)).get_content())


async def test_a_mail_scanner_decides_nothing(api, mail, browser):
    task, (approve, reject) = await emailed(api, mail, title="<script>alert(1)</script>")
    for link in (approve, reject):
        assert (await browser.head(link)).status_code == 200
        page = (await browser.get(link)).text
        assert "&lt;script&gt;" in page and "<script>" not in page
    await api.advance(minutes=2)
    assert await log_of(api, task) == ["created"]
    assert (await reread(api, task))["status"] == "pending"

    assert (await browser.post(reject)).status_code == 200
    assert (await browser.post(approve)).status_code == 409
    await api.advance(minutes=1)
    task = await reread(api, task)
    assert (task["status"], task["outcome"], task["decided_by"]) == ("resolved", "reject", ANA)


async def test_a_link_has_the_same_checks_and_the_same_undo(api, mail, browser):
    task, (link, _) = await emailed(api, mail, require_comment=True)
    assert (await browser.post(link)).status_code == 422
    assert "Undo" in (await browser.post(link, data={"comment": "Sí"})).text
    assert (await reread(api, task))["comment"] == "Sí"
    await browser.post(link, data={"undo": "yes"})
    assert (await browser.get(link.replace("/decide/", "/decide/A"))).status_code == 404
    await api.put(f"/members/{ANA}", {"roles": ["finance"]})
    refused = await browser.post(link, data={"comment": "Still me"})
    assert (refused.status_code, "Approve it" in refused.text) == (403, False)
    assert (await reread(api, task))["status"] == "pending"
    await api.advance(days=31)
    assert (await browser.get(link)).status_code == 410


async def test_the_delivery_history_does_not_give_the_link_away(api, mail):
    await emailed(api, mail)
    assert "/decide/" not in str(await api.messages())
    await open_task(api, assigned_member=ANA, notify=[])
    await api.settle()
    assert mail.recipients == [ANA]


@pytest.fixture
async def whatsapp(api):
    await hire(api)
    await api.put(f"/members/{ANA}", {"phone": f"+{PHONE}"})
    async with WhatsApp() as meta:
        yield await meta.connect(api)


def button(sent, title):
    buttons = (one["reply"] for one in sent["interactive"]["action"]["buttons"])
    return next(one["id"] for one in buttons if one["title"] == title)


async def test_buttons_decide_and_undo(api, whatsapp):
    whatsapp.windows.add(f"+{PHONE}")
    task = await open_task(api, assigned_role="manager")
    await api.settle()
    [question] = whatsapp.sent
    await whatsapp.tap(button(question, "Approve"), sender="50255550199")
    assert (await reread(api, task))["status"] == "pending"
    await whatsapp.tap(button(question, "Approve"))
    await whatsapp.tap(button(whatsapp.sent[-1], "Undo"))
    await whatsapp.tap(button(whatsapp.sent[-1], "Reject"))
    confirmation = whatsapp.sent[-1]
    await api.advance(minutes=1)
    await whatsapp.tap(button(confirmation, "Undo"))
    task = await reread(api, task)
    assert (task["status"], task["outcome"], task["decided_by"]) == ("resolved", "reject", ANA)
    assert ("too late" in whatsapp.texts[-1], await api.items("/subscribers")) == (True, [])


async def test_a_template_opens_the_conversation_and_a_comment_needs_the_link(api, whatsapp):
    whatsapp.templates.append(template("decision", "Pendiente: {{1}}"))
    settings = {"whatsapp_task_template": {"name": "decision", "language": "es"}}
    await api.put("/project", {"settings": settings})
    task = await open_task(api, assigned_member=ANA, require_comment=True)
    await api.settle()
    payload = whatsapp.sent[0]["template"]["components"][1]["parameters"][0]["payload"]
    await whatsapp.deliver(message(button={"payload": payload, "text": "Ver"}))
    await api.settle()
    await whatsapp.tap(button(whatsapp.sent[-1], "Approve"))
    assert ("/decide/" in whatsapp.texts[-1], (await reread(api, task))["status"]) == (
        True,
        "pending",
    )
