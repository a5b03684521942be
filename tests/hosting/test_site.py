import json
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree

import pytest
from aiohttp import web
from selectolax.lexbor import LexborHTMLParser

from rumbo.site.feeds import read_feeds
from rumbo.site.status import status_files
from tests.support.documents import email, workflow
from tests.support.members import browser_of

POST = {"title": "Hello </script>", "summary": "First.", "author": "The team", "date": "2027-01-02"}


@pytest.fixture
def visitor(api):
    return browser_of(api).http


async def test_every_page_has_structured_data_working_links_and_nothing_from_elsewhere(visitor):
    sitemap = ElementTree.fromstring((await visitor.get("/sitemap.xml")).text)
    addresses = [url[0].text for url in sitemap]
    assert len(addresses) > 15
    linked = set()
    for address in addresses:
        page = LexborHTMLParser((await visitor.get(address)).raise_for_status().text)
        [data] = page.css("script")
        assert json.loads(data.text())["url"] == address
        assert all("//" not in node.attributes["src"] for node in page.css("[src]"))
        for node in page.css("a, img"):
            target = urljoin(address, node.attributes.get("href") or node.attributes["src"])
            if urlsplit(target).netloc == urlsplit(address).netloc and "/console" not in target:
                linked.add(target.partition("#")[0])
    assert [a for a in sorted(linked) if (await visitor.get(a)).status_code != 200] == []


async def test_the_manual_can_be_searched_and_read_as_markdown(visitor):
    found = LexborHTMLParser((await visitor.get("/docs/", params={"q": "COOLDOWN re-entry"})).text)
    assert "Workflows" in [link.text() for link in found.css(".entry a")]
    assert "<b>x" not in (await visitor.get("/docs/", params={"q": '"><b>x'})).text
    assert "/docs/workflows.md" in (await visitor.get("/llms.txt")).text
    assert (await visitor.get("/docs/workflows.md")).text.startswith("# Workflows")
    assert "POST /api/events" in (await visitor.get("/docs/reference/api")).text
    assert (await visitor.get("/docs/nothing")).status_code == 404


async def test_a_post_is_checked_previewed_and_seen_only_once_published(operator, visitor):
    refusal = await operator.put("/system/pages/blog/hello", POST | {"date": "soon"}, expect=422)
    assert {error["path"] for error in refusal["errors"]} == {"date", "body"}
    post = POST | {"body": "**Bold** <script>alert(1)</script> [x](javascript:alert(1))"}
    await operator.put("/system/pages/blog/hello", post)
    assert "<strong>Bold" in (await operator.post("/system/pages/blog/preview", post))["html"]
    assert (await visitor.get("/blog/hello")).status_code == 404

    await operator.post("/system/pages/blog/hello/publish")
    await operator.put("/system/pages/blog/hello", post | {"body": "Not yet"})
    page = LexborHTMLParser((await visitor.get("/blog/hello")).text)
    [data] = page.css("script")
    assert json.loads(data.text())["headline"] == POST["title"]
    assert (page.css_first("main strong").text(), page.css("main a")) == ("Bold", [])
    for listing in ("/blog/", "/llms.txt", "/sitemap.xml"):
        assert "/blog/hello" in (await visitor.get(listing)).text
    await operator.post("/system/pages/blog/hello/unpublish")
    assert (await visitor.get("/blog/hello")).status_code == 404


FEEDS = {
    "/calm": {"status": {"indicator": "none"}},
    "/down": {"status": {"indicator": "critical"}, "incidents": [{"name": "<Sends fail>"}]},
    "/google": [
        {"external_desc": "Old", "end": "2020-01-01", "status_impact": "SERVICE_OUTAGE"},
        *(
            {
                "external_desc": title,
                "status_impact": impact,
                "affected_products": [{"title": title}],
            }
            for title, impact in (
                ("Cloud Messaging", "SERVICE_DISRUPTION"),
                ("Hosting", "SERVICE_OUTAGE"),
            )
        ),
    ],
    "/meta": [{"id": "wa", "services": [{"name": "Cloud API", "status": "High disruptions"}]}],
    "/odd": {"unexpected": True},
    "/blank": {"status": {"indicator": None}},
    "/partial": {"components": [{"status": "operational"}, {"status": "partial_outage"}]},
    "/reworded": [{"id": "wa", "services": [{"name": "Cloud API", "status": "Down"}]}],
}


async def test_the_status_page(operator, new_project, visitor, receiver, mail, runtime):
    async def feed(request):
        return (
            web.json_response(FEEDS[request.path])
            if request.path in FEEDS
            else web.Response(status=500)
        )

    async def refuse_one(address):
        return "554 5.7.1 No" if address.startswith("p0") else None

    receiver.respond, mail.on_rcpt = feed, refuse_one
    formats = {
        "/google": {"format": "google", "product": "Cloud Messaging"},
        "/meta": {"format": "meta"},
        "/reworded": {"format": "meta"},
    }
    feeds = [
        {"name": p[1:], "url": receiver.url + p, **formats.get(p, {})} for p in (*FEEDS, "/gone")
    ]
    await operator.put("/system/settings", {"status_feeds": feeds})
    await read_feeds(runtime)
    for is_test, people in ((False, 4), (True, 9)):
        tenant = await new_project(is_test=is_test)
        await tenant.put("/connectors/mail", mail.connector())
        await tenant.add_people(people)
        await tenant.publish(workflow(email()))
        await tenant.start()
        await tenant.settle()

    files = await status_files(runtime)
    status = json.loads(files["status.json"])
    assert {one["name"]: one["state"] for one in status["providers"]} == {
        "calm": "operational",
        "down": "outage",
        "google": "degraded",
        "meta": "outage",
        "odd": "unknown",
        "blank": "unknown",
        "partial": "degraded",
        "reworded": "unknown",
        "gone": "unknown",
    }
    [channel] = status["channels"]
    assert (channel["name"], len(channel["days"]), channel["days"][-1]["success_percent"]) == (
        "email",
        30,
        75,
    )
    for page in (files["index.html"], (await visitor.get("/status")).text):
        assert "&lt;Sends fail&gt;" in page and "75" in page
        assert "Tests" not in page and "example.com" not in page
