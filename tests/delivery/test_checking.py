import socket
import ssl

import pytest
import trustme

from rumbo.providers import smtp
from tests.support.mail import MailServer


async def verdict(api, connector, **trial):
    await api.put("/connectors/tried", connector)
    return await api.post("/connectors/tried/test", trial)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(smtp, "_CHECK_SECONDS", 1)


async def test_a_good_mail_server_is_checked_without_sending(api, mail):
    assert (await verdict(api, mail.connector()))["result"] == "connected"
    assert mail.raw == []


async def test_a_test_message_goes_to_the_address_given(api, mail):
    assert (await verdict(api, mail.connector(), to="ana@example.com"))["result"] == "sent"
    assert mail.recipients == ["ana@example.com"]
    assert await api.items("/deliveries") == []

    refused = await api.post("/connectors/tried/test", {"to": "ana"}, expect=422)
    assert refused["errors"][0]["path"] == "to"


async def test_a_closed_port_is_explained(api, mail):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        found = await verdict(api, mail.connector(port=unheard.getsockname()[1]))
    assert found["result"] == "failed"
    assert "the port is blocked" in found["reason"]


async def test_a_server_that_expects_tls_from_the_start_is_explained(api, impatient):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    async with MailServer(tls=tls) as mail:
        found = await verdict(api, mail.connector(security="starttls"))
    assert "set security to 'tls'" in found["reason"]


async def test_tls_to_a_plain_server_is_explained(api, mail):
    assert (
        "Try security 'starttls'" in (await verdict(api, mail.connector(security="tls")))["reason"]
    )


async def test_a_wrong_password_is_explained(api):
    async with MailServer(password="right") as mail:
        found = await verdict(api, mail.connector(username="shop", password="wrong"))
    assert "the username or password" in found["reason"]


@pytest.mark.parametrize("stage", ["on_mail", "on_rcpt"])
async def test_a_refused_sender_names_its_domain(api, mail, stage):
    async def refuse(_address):
        return "550 5.1.8 Sender domain not verified"

    setattr(mail, stage, refuse)
    assert "the domain example.com is verified" in (await verdict(api, mail.connector()))["reason"]


async def test_a_webhook_gets_a_signed_test_and_its_refusal_is_shown(api, receiver):
    assert (await verdict(api, receiver.connector(secret="shared")))["result"] == "sent"
    [request] = receiver.requests
    assert request.headers["X-Rumbo-Event"] == "test"
    assert request.headers["X-Rumbo-Signature"].startswith("sha256=")

    receiver.answer(404, "No such hook")
    for _ in range(2):
        found = await api.post("/connectors/tried/test", headers={"Idempotency-Key": "once"})
        assert (found["result"], found["response"]) == ("failed", "No such hook")
    assert len(receiver.requests) == 2
