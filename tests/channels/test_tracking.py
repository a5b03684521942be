from selectolax.lexbor import LexborHTMLParser

from tests.support.documents import branch, delay, email, step, tag, where, workflow
from tests.support.sending import run_for_all, statuses

HTML = """<body>
<A class=x HREF='https://example.com/?a=1&amp;copy=2&copy=3&to={{ subscriber.external_id }}'>Go</A>
<a data-href="https://example.com/no" href="mailto:hi@example.com">Write</a>
</body>"""
ADDRESS = "https://example.com/?a=1&copy=2&copy=3&to=p0"


async def track(api):
    await api.put("/project", {"settings": {"email_tracking": True}})


async def addresses(api, **query):
    """Of the last email's links and then its pictures."""
    page = LexborHTMLParser((await api.messages(**query))[-1]["html"])
    links = [link.attributes["href"] for link in page.css("a")]
    return links + [picture.attributes["src"] for picture in page.css("img")]


async def test_it_is_off_by_default_and_never_for_transactional_mail(api):
    await api.add_people(1)
    await run_for_all(api, email(html=HTML))
    link, _, unsubscribe = await addresses(api)
    assert link == ADDRESS and "/u/" in unsubscribe
    await track(api)
    await run_for_all(api, email(html=HTML, transactional=True))
    assert await addresses(api) == [ADDRESS, "mailto:hi@example.com"]


async def test_opens_and_clicks_are_events_that_filters_can_use(api, outsider):
    await track(api)
    await api.add_people(2)
    clicked = [where("subscriber.events.email_clicked", "exists")]
    first = step("mail", email(html=HTML), delay(), branch(clicked, "keen", "rest"))
    await api.publish(workflow(first, step("keen", tag("keen")), step("rest")))
    await api.start()
    await api.settle()
    link, mailto, unsubscribe, picture = await addresses(api, subscriber="p0")
    assert mailto == "mailto:hi@example.com" and "/u/" in unsubscribe

    for url in (link, picture):
        await outsider.head(url)
        assert (await outsider.get(url[:-2])).status_code == 404
    assert await api.items("/events") == []
    for _ in range(2):
        assert (await outsider.get(picture)).headers["content-type"] == "image/gif"
        assert (await outsider.get(link)).headers["location"] == ADDRESS
    click, opening = await api.items("/events")
    assert (opening["name"], click["subscriber"]) == ("email_opened", "p0")
    assert (click["data"]["url"], click["data"]["workflow"]) == (ADDRESS, "flow")
    assert await statuses(api) == {"read": 1, "sent": 1}

    await api.advance(days=1)
    assert [one["external_id"] for one in await api.items("/subscribers", tag="keen")] == ["p0"]


async def test_links_still_lead_on_when_tracking_is_off_or_the_history_is_gone(api, outsider):
    await track(api)
    await api.add_people(1)
    await run_for_all(api, email(html=HTML))
    link, *_ = await addresses(api)
    await api.put("/project", {"settings": {"email_tracking": False}})
    assert (await outsider.get(link)).headers["location"] == ADDRESS
    await track(api)
    await api.sql("DELETE FROM deliveries")
    assert (await outsider.get(link)).headers["location"] == ADDRESS
    assert await api.items("/events") == []
