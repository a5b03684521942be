from tests.support.documents import act, delay, workflow
from tests.support.members import sign_in

LAYOUT = {
    "is_layout": True,
    "html": "<html><body>{{ content }}<p>Shop</p></body></html>",
    "locales": {"es": {"html": "<html><body>{{ content }}<p>Tienda</p></body></html>"}},
}
WELCOME = {
    "layout": "shop",
    "subject": "Hello",
    "html": "<p>Hello, {{ subscriber.name }}</p>",
    "locales": {"ES": {"subject": "Hola", "html": "<p>Hola, {{ subscriber.name }}</p>"}},
}
SEND = act("comms.send_email", template="welcome")


def simple(html):
    return {"subject": "Hi", "html": html}


async def test_each_reader_gets_their_locale_inside_the_layout(api, mail):
    await api.put("/connectors/mail", mail.connector())
    await api.put("/templates/shop", LAYOUT)
    await api.put("/templates/welcome", WELCOME)
    for id, locale in (("mx", "es-MX"), ("fr", "fr")):
        person = {"email": f"{id}@example.com", "name": "A & B", "locale": locale}
        await api.put(f"/subscribers/{id}", person)
    await api.publish(workflow(SEND))
    await api.start()
    await api.settle()
    sent = {one["To"]: one.get_body(("html",)).get_content() for one in mail.messages}
    assert "<body><p>Hola, A &amp; B</p><p>Tienda</p>" in sent["mx@example.com"]
    assert "<body><p>Hello, A &amp; B</p><p>Shop</p>" in sent["fr@example.com"]


async def test_a_waiting_run_gets_the_new_version_and_the_history_keeps_the_old(api):
    await api.put("/templates/shop", LAYOUT)
    await api.put("/templates/welcome", WELCOME)
    await api.add_people(1, locale="es")
    await api.publish(workflow(SEND, delay(), SEND))
    await api.start()
    await api.settle()
    assert (await api.put("/templates/welcome", WELCOME))["version"] == 1
    await api.put("/templates/welcome", WELCOME | {"locales": {}}, version=1)
    await api.put("/templates/welcome", WELCOME, version=1, expect=409)
    await api.put("/templates/shop", LAYOUT | {"name": "Shop"})
    await api.advance(days=2)

    new, old = [await api.get(f"/deliveries/{d['id']}") for d in await api.items("/deliveries")]
    assert (old["message"]["subject"], new["message"]["subject"]) == ("Hola", "Hello")
    used = {"key": "welcome", "layout": "shop"}
    assert old["template"] == used | {"version": 1, "layout_version": 1, "locale": "es"}
    assert new["template"] == used | {"version": 2, "layout_version": 2, "locale": None}
    assert [one["version"] for one in await api.items("/templates/welcome/versions")] == [2, 1]
    assert "es" in (await api.get("/templates/welcome/versions/1"))["document"]["locales"]


async def test_a_run_loads_the_parts_of_the_subscriber_that_the_template_reads(api):
    html = "{{ subscriber.tags | join }} {{ subscriber.events.paid | date: '%Y' | size }}"
    await api.put("/templates/welcome", simple(html))
    await api.add_people(1, tags=["vip"])
    await api.event("paid", "p0")
    await api.publish(workflow(SEND))
    await api.start()
    await api.settle()
    assert (await api.messages())[0]["html"].startswith("vip 4")


async def test_publishing_checks_the_templates_variables(api):
    await api.put("/workflows/flow", workflow(SEND))
    assert (
        "no template 'welcome'" in (await api.post("/workflows/flow/publish", expect=422))["detail"]
    )
    saved = await api.put("/templates/welcome", simple("{{ subscriber.plan }}"))
    assert "subscriber.attributes.plan" in saved["warnings"][0]
    [error] = (await api.post("/workflows/flow/publish", expect=422))["errors"]
    assert (error["field"], "subscriber.plan" in error["message"]) == ("template", True)
    await api.put("/templates/welcome", simple("{{ subscriber.name }}"))
    assert "default" in (await api.post("/workflows/flow/publish"))["warnings"][0]["message"]


async def test_nothing_that_a_published_workflow_needs_can_be_broken(api):
    await api.put("/templates/shop", LAYOUT)
    await api.put("/templates/welcome", WELCOME)
    await api.publish(workflow(SEND))
    for key, document in (
        ("welcome", simple("{{ reply.text }}")),
        ("shop", LAYOUT | {"html": "{{ content }} {{ reply.text }}"}),
    ):
        refusal = await api.put(f"/templates/{key}", document, expect=422)
        assert "workflow 'flow'" in refusal["detail"]
        await api.delete(f"/templates/{key}", expect=409)
        assert (await api.get(f"/templates/{key}"))["version"] == 1
    await api.put("/templates/welcome", LAYOUT, expect=409)


async def test_a_deleted_key_goes_on_counting(api):
    await api.put("/templates/old", simple("a"))
    await api.delete("/templates/old")
    assert await api.items("/templates") == []
    assert (await api.put("/templates/old", simple("b"), version=0))["version"] == 2


async def test_mjml_goes_inside_an_mjml_layout(api):
    frame = "<mjml><mj-body background-color='#abcdef'>{{ content }}</mj-body></mjml>"
    body = "<mj-section><mj-column><mj-text>Inside</mj-text></mj-column></mj-section>"
    await api.put("/templates/shop", {"is_layout": True, "mjml": frame})
    document = {"layout": "shop", "subject": "Hi", "mjml": body}
    await api.put("/templates/welcome", document)
    preview = await api.post("/templates/preview", {"document": document})
    assert ("#abcdef" in preview["html"], preview["text"]) == (True, "Inside")
    refusal = await api.put("/templates/shop", LAYOUT, expect=422)
    assert "'welcome' would no longer fit" in refusal["detail"]


async def test_a_refusal_names_the_part(api):
    for document, path in (
        ({"subject": "Hi", "html": " "}, "html"),
        (simple("a") | {"layout": "none"}, "layout"),
        (simple("a") | {"locales": {"es": simple("\n<script>")}}, "locales.es.html"),
        (simple("a") | {"locales": {"es": {"html": "b"}}}, "locales.es.subject"),
        ({"is_layout": True, "html": "<p>No place for the body</p>"}, "html"),
    ):
        assert (await api.put("/templates/t", document, expect=422))["errors"][0]["path"] == path


async def test_a_preview_and_a_test_show_what_one_subscriber_would_get(api, mail):
    await api.put("/connectors/mail", mail.connector())
    await api.add_people(1, locale="es")
    spanish = {"subject": "Hola", "html": "{{ subscriber.name }} {{ trigger.data.order }}"}
    asked = {"document": simple("a") | {"locales": {"es": spanish}}, "subscriber": "p0"}
    viewer = await sign_in(api, "viewer")
    preview = await viewer.post("/templates/preview", asked)
    assert preview["html"] == "Person 0 [trigger.data.order]"
    assert preview["missing"] == ["trigger.data.order"]
    assert (await viewer.post("/templates/preview", asked | {"locale": None}))["subject"] == "Hi"
    assert await api.items("/audit", area="templates") == []

    asked |= {"to": "me@example.com", "context": {"trigger": {"data": {"order": 7}}}}
    await viewer.post("/templates/test", asked, expect=403)
    await api.post("/templates/test", asked)
    await api.settle()
    [message] = mail.messages
    assert (message["To"], message["Subject"]) == ("me@example.com", "[Test] Hola")
    assert message.get_body(("html",)).get_content().strip() == "Person 0 7"
