import asyncio
import ssl
import time

import pytest
import trustme

from rumbo.delivery import leases, sending
from rumbo.providers.mime import text_of
from rumbo.work.lanes import Lane, work_lane
from tests.support.documents import email, tag, workflow
from tests.support.mail import MailServer


async def send_to(api, mail, people=1, action=None, **config):
    await api.put("/connectors/mail", mail.connector(**config))
    await api.add_people(people)
    await api.publish(workflow(action or email(), tag("after")))
    execution = await api.start()
    await api.settle()
    return execution


async def went_on(api):
    return len(await api.items("/subscribers", tag="after"))


def refusing(reply):
    async def refuse(_):
        return reply

    return refuse


async def test_a_message_has_both_parts_and_peoples_text_stays_text(api, mail):
    await api.put("/connectors/mail", mail.connector(from_name='Tienda "Sól", S.A.'))
    name = "Iñigo <b>\r\nBcc: spy@example.com\r\n\r\n.\r\n"
    await api.put("/subscribers/a", {"email": "iñigo@ñandú.example.com", "name": name})
    html = '<style>p {}</style><p>Hola {{ subscriber.name }}</p><a href="https://example.com/?a=1">Ver</a>'
    await api.publish(workflow(email("Hola {{ subscriber.name }}" + " é" * 80, html + "x" * 2000)))
    await api.start()
    await api.settle()

    [message] = mail.messages
    assert mail.recipients == ["iñigo@xn--and-6ma2c.example.com"]
    assert message["Bcc"] is None
    assert message["Subject"].startswith("Hola Iñigo <b> Bcc: spy@example.com")
    assert message["From"].addresses[0].display_name == 'Tienda "Sól", S.A.'
    assert "Hola Iñigo &lt;b&gt;" in message.get_body(["html"]).get_content()
    assert "Ver (https://example.com/?a=1)" in message.get_body(["plain"]).get_content()
    assert max(map(len, mail.raw[0].split(b"\r\n"))) <= 998


def test_the_text_part_keeps_the_shape_of_the_html():
    html = "<title>T</title><h1>Hi</h1><p>a<br>b &amp; <b>c</b></p><ul><li>x<li>y</ul><!-- no -->"
    assert text_of(html) == "Hi\n\na\nb & c\n\n- x\n- y"


async def test_three_tries_thirty_seconds_apart_and_then_the_journey_goes_on(api, mail):
    seen = []

    async def defer(envelope):
        seen.append(envelope.original_content)
        return "451 4.3.0 Later"

    mail.on_data = defer
    await send_to(api, mail)
    for seconds, status, attempts in ((25, "failed", 1), (5, "failed", 2), (30, "dead", 3)):
        assert await went_on(api) == 0
        await api.advance(seconds=seconds)
        [delivery] = await api.items("/deliveries")
        assert (delivery["status"], delivery["attempts"]) == (status, attempts)
    assert await went_on(api) == 1
    # The same bytes each time, so the Message-ID is stable.
    assert (len(seen), len(set(seen))) == (3, 1)


async def test_a_permanent_error_is_final_at_once(api, mail):
    mail.on_rcpt = refusing("550 5.1.1 No such user")
    await send_to(api, mail)
    [delivery] = await api.items("/deliveries")
    assert (delivery["attempts"], "No such user" in delivery["reason"]) == (1, True)
    assert await went_on(api) == 1


@pytest.mark.parametrize("pipelining", [True, False])
async def test_a_refused_recipient_costs_neither_the_connection_nor_the_others(
    api, mail, pipelining
):
    async def refuse_one(address):
        return "550 5.1.1 No such user" if address == "p1@example.com" else None

    mail.pipelining, mail.on_rcpt = pipelining, refuse_one
    await send_to(api, mail, 4, email("Dots", "<pre>\n.\n..two\n</pre>"), connections=1)

    assert sorted(mail.recipients) == ["p0@example.com", "p2@example.com", "p3@example.com"]
    assert mail.connections == 1
    assert "\r\n.\r\n..two\r\n" in mail.messages[-1].get_body().get_content()
    [dead] = await api.items("/deliveries", status="dead")
    assert "No such user" in dead["reason"]


async def test_on_error_pause_stops_the_run_instead(api, mail):
    mail.on_data = refusing("554 5.7.1 Spam")
    await send_to(api, mail, action=email(on_error="pause"))
    [run] = await api.items("/runs")
    assert (run["status"], "Spam" in run["error"]) == ("paused_error", True)


async def test_a_missing_variable_fails_that_one_message(api, mail):
    await api.put("/subscribers/p0", {"attributes": {"plan": "pro"}})
    await send_to(api, mail, 2, email("{{ subscriber.attributes.plan }}"))
    assert mail.recipients == ["p0@example.com"]
    [dead] = await api.items("/deliveries", status="dead")
    assert "subscriber.attributes.plan" in dead["reason"]
    assert await went_on(api) == 2


async def test_a_skipped_send_is_recorded_and_the_run_goes_on(api, mail):
    await api.put("/subscribers/nobody", {"name": "No address"})
    await send_to(api, mail, 0)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], "no email address" in delivery["reason"]) == ("skipped", True)
    assert await went_on(api) == 1


@pytest.fixture
def certificate(runtime, monkeypatch):
    """A server's TLS context, and a way to make Rumbo trust its issuer."""
    issuer = trustme.CA()
    server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert("127.0.0.1").configure_cert(server)
    client = ssl.create_default_context()
    monkeypatch.setattr(runtime.network, "tls", client)
    return server, lambda: issuer.configure_trust(client)


@pytest.mark.parametrize("security", ["tls", "starttls"])
async def test_certificates_are_checked(api, certificate, security):
    context, trust = certificate
    async with MailServer(**{security: context}, password="s3cret") as mail:
        await send_to(api, mail, username="shop", password="s3cret")
        assert "certificate" in (await api.get("/connectors/mail"))["error"]
        assert mail.recipients == []
        trust()
        await api.advance(minutes=1)
        assert mail.recipients == ["p0@example.com"]


async def test_starttls_is_never_silently_dropped(api, mail):
    await send_to(api, mail, security="starttls")
    assert (mail.recipients, (await api.get("/connectors/mail"))["status"]) == ([], "broken")


async def test_a_bad_password_holds_the_messages_until_it_is_mended(api):
    async with MailServer(password="right") as mail:
        await send_to(api, mail, 30, username="shop", password="wrong")
        await api.advance(hours=1)
        connector = await api.get("/connectors/mail")
        assert (connector["status"], "password" in connector["error"]) == ("broken", True)
        held = await api.items("/deliveries")
        assert {(one["status"], one["attempts"], one["reason"]) for one in held} == {
            ("pending", 0, connector["error"])
        }
        await api.put("/connectors/mail", mail.connector(username="shop", password="right"))
        await api.settle()
        assert (len(mail.recipients), await went_on(api)) == (30, 30)


async def test_a_refused_sender_does_not_burn_through_the_audience(api, mail):
    mail.on_mail = refusing("553 5.7.1 Not your domain")
    await send_to(api, mail, 7000)
    await api.settle()
    assert (await api.get("/connectors/mail"))["status"] == "broken"
    assert await went_on(api) == 0
    # Bulk runs stop short while the connector has a backlog.
    [(queued, tried)] = await api.sql("SELECT count(*), sum(attempts) FROM deliveries")
    assert (queued < 7000, tried) == (True, 0)


async def test_a_message_held_too_long_is_skipped_as_stale(api, mail):
    mail.on_mail = refusing("553 5.7.1 Not your domain")
    await send_to(api, mail, action=email(expires_after_hours=2))
    await api.advance(hours=3)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], "stale" in delivery["reason"]) == ("skipped", True)
    assert await went_on(api) == 1


async def test_being_throttled_slows_the_sender_and_costs_no_try(api, mail):
    allowance, refused = [5], [0]

    async def five_at_a_time(_address):
        allowance[0] -= 1
        if allowance[0] < 0:
            refused[0] += 1
            return "454 4.7.0 Slow down"
        return None

    mail.on_mail = five_at_a_time
    await api.put("/connectors/mail", mail.connector())
    await api.add_people(50)
    await api.publish(workflow(email()))
    await api.start()
    while len(mail.recipients) < 50 and refused[0] < 200:
        await work_once(api)
        allowance[0] = 5
        await api.sql("UPDATE projects SET clock_offset = clock_offset + interval '1 s'")
    await api.settle()
    assert len(set(mail.recipients)) == len(mail.recipients) == 50
    assert {one["attempts"] for one in await api.items("/deliveries")} == {1}
    assert (await api.get("/connectors/mail"))["status"] == "ok"


async def work_once(api):
    """One job on each lane, where settling would also wait out short holds."""
    for lane in await api.sql("SELECT id, project_id, kind, pool, key FROM lanes ORDER BY kind"):
        await work_lane(api.runtime, Lane(*lane))


async def test_a_pooled_connection_that_was_closed_costs_no_try(api, mail):
    async def close_soon(_envelope):
        asyncio.get_running_loop().call_later(0.02, mail.hang_up)

    mail.on_data = close_soon
    await send_to(api, mail, 2, connections=1, rate_per_second=6)
    assert (len(mail.recipients), mail.connections) == (2, 2)
    assert [one["attempts"] for one in await api.items("/deliveries")] == [1, 1]


async def test_a_drop_after_the_final_dot_is_marked(api, mail):
    accept = mail.on_data

    async def drop(_envelope):
        mail.on_data = accept
        mail.hang_up()
        return "451 never heard"

    mail.on_data = drop
    await send_to(api, mail)
    await api.advance(seconds=30)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], delivery["may_have_repeated"]) == ("sent", True)


async def test_a_send_slower_than_its_lease_keeps_its_claim(api, mail, runtime, monkeypatch):
    for module in (leases, sending):
        monkeypatch.setattr(module, "LEASE_SECONDS", 1.0)

    async def slowly(_envelope):
        for _ in range(3):
            await asyncio.sleep(0.5)
            await leases.reclaim_leases(runtime)

    mail.on_data = slowly
    await api.put("/connectors/mail", mail.connector(connections=40))
    await api.add_people(20)
    await api.publish(workflow(email()))
    await api.start()
    await asyncio.gather(api.settle(), api.settle())
    assert len(set(mail.recipients)) == len(mail.recipients) == 20
    assert not any(one["may_have_repeated"] for one in await api.items("/deliveries"))


async def test_rate_and_connection_limits_hold_across_workers(api, mail):
    await api.put("/connectors/mail", mail.connector(connections=4, rate_per_second=50))
    await api.add_people(60)
    await api.publish(workflow(email()))
    await api.start()
    began = time.monotonic()
    await asyncio.gather(*(api.settle() for _ in range(4)))
    assert len(mail.recipients) == 60
    assert mail.most_open <= 4
    assert all(at - began >= n / 50 for n, at in enumerate(mail.times))


async def test_a_transactional_message_goes_ahead_of_a_campaign(api, mail):
    accept, mail.on_mail = mail.on_mail, refusing("553 5.7.1 Not yet")
    await api.put("/connectors/mail", mail.connector(connections=1))
    await api.add_people(200)
    await api.publish(workflow(email("Offer")))
    await api.start()
    await api.settle()
    await api.publish(workflow(email("Reset", transactional=True)), "reset")
    await api.start({"subscribers": ["p199"]}, "reset")
    await api.settle()
    mail.on_mail = accept
    await api.put("/connectors/mail", mail.connector(connections=1))
    await api.settle()
    assert [message["Subject"] for message in mail.messages[:2]] == ["Reset", "Offer"]
