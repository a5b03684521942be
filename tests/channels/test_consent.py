import re
from datetime import timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from rumbo.web.links import make_token
from tests.support.documents import act, email
from tests.support.sending import run_for_all, statuses, went_on

ONE_CLICK = {"List-Unsubscribe": "One-Click"}
OUT_OF_EMAIL = [{"channel": "email", "topic": None}]


async def link_of(api, **query):
    return (await api.messages(**query))[-1]["headers"]["List-Unsubscribe"].strip("<>")


async def opt_outs(api, who="p0"):
    return (await api.get(f"/subscribers/{who}/consent"))["opt_outs"]


async def test_marketing_mail_carries_literal_headers_and_a_visible_link(api, mail):
    await api.put("/connectors/mail", mail.connector())
    await api.put("/subscribers/p0", {"email": f"{'a' * 60}@example.com", "locale": "es-GT"})
    await run_for_all(api, email(html="<html><body><p>Hola</p></body></html>"))
    [raw], [message] = mail.raw, mail.messages
    url = re.search(rb"\r\nList-Unsubscribe: <(http://[^>\s]+/u/[\w-]{120,})>\r\n", raw)[1].decode()
    assert b"\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n" in raw
    html = message.get_body(["html"]).get_content().strip()
    [link] = LexborHTMLParser(html).css("body a")
    assert (link.attributes["href"], link.text()[:13]) == (url, "Darse de baja")
    assert url in message.get_body(["plain"]).get_content()

    await api.put("/project", {"settings": {"email_tracking": True, "language": "es"}})
    assert [shown["html"] for shown in await api.messages()] == [html]


async def test_a_message_may_place_the_link_itself_and_transactional_mail_has_none(api):
    await api.add_people(1, name='href="rumbo:unsubscribe"')
    own = '<a href="rumbo:unsubscribe">Leave</a>'
    await run_for_all(api, email(html=own, text="Leave: rumbo:unsubscribe"))
    await run_for_all(
        api, email(html=f"{{% if false %}}{own}{{% endif %}}{{{{ subscriber.name }}}}")
    )
    await run_for_all(api, act("comms.send_email", subject="Hi", text="Plain"))
    await run_for_all(api, email(html="<p>Receipt</p>", transactional=True))
    placed, hidden, plain, receipt = await api.messages()
    url = placed["headers"]["List-Unsubscribe"].strip("<>")
    assert (placed["html"], placed["text"]) == (f'<a href="{url}">Leave</a>', f"Leave: {url}")
    assert "Unsubscribe or manage" in hidden["html"] and "/u/" in plain["text"]
    assert receipt == {"subject": "Hello", "html": "<p>Receipt</p>"}


@pytest.mark.parametrize("multipart", [False, True])
async def test_gets_change_nothing_and_the_one_click_post_can_be_repeated(api, outsider, multipart):
    await api.add_people(2)
    await run_for_all(api, email())
    url = await link_of(api, subscriber="p0")
    for method in ("GET", "GET", "HEAD"):
        assert (await outsider.request(method, url)).status_code == 200
    assert await opt_outs(api) == []

    body = (
        {"files": {"List-Unsubscribe": (None, "One-Click")}} if multipart else {"data": ONE_CLICK}
    )
    for _ in range(2):
        assert (await outsider.post(url, **body)).status_code == 200
    consent = await api.get("/subscribers/p0/consent")
    assert (consent["opt_outs"], await opt_outs(api, "p1")) == (OUT_OF_EMAIL, [])
    assert [change["source"] for change in consent["changes"]] == ["one_click"]


async def test_a_link_lasts_but_a_changed_one_does_nothing(api, outsider):
    await api.add_people(1)
    await run_for_all(api, email())
    url = await link_of(api)
    base = url.rpartition("/")[0]
    async with api.runtime.transaction(api.project.id) as tx:
        for_a_click = make_token(tx, "click", "p0@example.com", None, 1)
        expiring = make_token(tx, "open", 1, expires_at=tx.now + timedelta(days=1))
    flipped = url[:-5] + ("A" if url[-5] != "A" else "B") + url[-4:]
    for wrong in (url[:-1], flipped, f"{base}/{for_a_click}", f"{base}/é", f"{base}/a"):
        assert (await outsider.post(wrong, data=ONE_CLICK)).status_code == 404
    assert await opt_outs(api) == []

    assert (await outsider.get(f"{api.url}/o/{expiring}")).status_code == 200
    await api.advance(days=900)
    assert (await outsider.get(f"{api.url}/o/{expiring}")).status_code == 410
    await api.sql("DELETE FROM deliveries")
    await outsider.post(url, data=ONE_CLICK)
    assert await opt_outs(api) == OUT_OF_EMAIL


async def test_an_opt_out_is_for_its_channel_and_topic_and_the_run_goes_on(api):
    await api.add_people(1, phone="+50255550101")

    async def outcome(action):
        [delivery] = await api.items("/deliveries", execution=await run_for_all(api, action))
        return delivery["reason"] or delivery["status"]

    async def choose(**choice):
        await api.put("/subscribers/p0/consent", choice)

    sms = act("comms.send_sms", body="Hi", topic="offers")
    await choose(channel="email", topic="offers", subscribed=False)
    assert "opted out of the topic 'offers'" in await outcome(email(topic="offers"))
    assert await went_on(api) == 1
    assert [await outcome(one) for one in (email(topic="news"), email(), sms)] == ["sent"] * 3

    await choose(subscribed=False)
    assert "opted out of email" in await outcome(email(topic="news"))
    assert "opted out of sms" in await outcome(sms)
    assert await outcome(email(topic="offers", transactional=True)) == "sent"

    await choose(subscribed=True)
    assert await opt_outs(api) == [{"channel": "email", "topic": "offers"}]
    await api.put("/subscribers/nobody/consent", {"subscribed": False}, expect=404)
    await api.put("/subscribers/p0/consent", {"channel": "fax", "subscribed": False}, expect=422)


async def test_an_opt_out_stops_a_message_that_is_already_queued(api, mail):
    await api.put("/connectors/mail", mail.connector(security="starttls"))
    await api.add_people(2)
    await run_for_all(api, email())
    assert await statuses(api) == {"pending": 2}
    await api.put("/subscribers/p0/consent", {"channel": "email", "subscribed": False})
    await api.put("/connectors/mail", mail.connector())
    await api.settle()
    assert (mail.recipients, await went_on(api)) == (["p1@example.com"], 2)


async def test_an_opt_out_holds_for_the_address_however_it_is_reached(api, outsider):
    await api.add_people(1)
    await api.put("/subscribers/p0/consent", {"channel": "email", "subscribed": False})
    await api.put("/subscribers/twin", {"email": "P0@Example.com"})
    assert await statuses(api, execution=await run_for_all(api, email())) == {"skipped": 2}

    await run_for_all(api, email(to="boss@example.com"))
    await outsider.post(await link_of(api, subscriber="twin"), data=ONE_CLICK)
    assert await opt_outs(api, "twin") == []
    for action, expected in (({}, "skipped"), ({"transactional": True}, "sent")):
        execution = await run_for_all(api, email(to="boss@example.com", **action))
        assert await statuses(api, execution=execution) == {expected: 2}


async def test_only_a_hard_bounce_suppresses_the_address(api, mail):
    async def refuse(address):
        return {"p0": "550 5.1.1 No such user", "p1": "550 5.7.1 Not today"}.get(address[:2])

    mail.on_rcpt = refuse
    await api.put("/connectors/mail", mail.connector())
    await api.add_people(3)
    await run_for_all(api, email())
    [bounced] = (await api.get("/subscribers/p0/consent"))["suppressions"]
    assert await api.items("/suppressions") == [bounced] and "5.1.1" in bounced["detail"]

    await api.post("/suppressions", {"address": " P2@example.com"})
    await api.post("/suppressions", {"address": "nonsense"}, expect=422)
    assert len(await api.items("/suppressions", search="P2@")) == 1
    execution = await run_for_all(api, email(transactional=True))
    assert await statuses(api, execution=execution) == {"skipped": 2, "dead": 1}


async def test_the_page_offers_topics_and_channels_and_keeps_text_as_text(api, outsider):
    await api.put("/topics/offers", {"name": "<b>Offers</b>", "description": "{project} {{ 1 }}"})
    await api.put("/topics/news", {"name": "News"})
    await api.add_people(1)
    await run_for_all(api, email(topic="offers"))
    url = await link_of(api)
    page = LexborHTMLParser(
        (await outsider.get(url, headers={"Accept-Language": "fr,es;q=0.8"})).text
    )
    assert page.css_first("html").attributes["lang"] == "es" and not page.css("b")
    assert "{project} {{ 1 }}" in page.text()
    shown = [box.attributes["value"] for box in page.css("input[checked]")]
    assert len(shown) == 12

    await api.put("/topics/later", {"name": "Added since"})
    ticked = [box for box in shown if box not in ("email/news", "sms/")]
    await outsider.post(url, data={"choice": "save", "shown": shown, "ticked": ticked})
    chosen = [{"channel": "email", "topic": "news"}, {"channel": "sms", "topic": None}]
    assert await opt_outs(api) == chosen
    await outsider.post(url, data=ONE_CLICK)
    assert {"channel": "email", "topic": "offers"} in await opt_outs(api)
    await outsider.post(url, data={"choice": "resubscribe"})
    assert await opt_outs(api) == chosen


async def test_mail_from_a_template_has_the_link_too(api):
    own = '<a href="rumbo:unsubscribe">Leave</a>'
    await api.add_people(1)
    for key, html in (("plain", "<p>Hi</p>"), ("own", own)):
        await api.put(f"/templates/{key}", {"name": key, "subject": "Hi", "html": html})
        await run_for_all(api, act("comms.send_email", template=key))
        html = (await api.messages())[-1]["html"]
        assert [a.attributes["href"] for a in LexborHTMLParser(html).css("a")] == [
            await link_of(api)
        ]
