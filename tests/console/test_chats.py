from playwright.async_api import expect

from tests.support.api import eventually
from tests.support.chats import menu
from tests.support.documents import act, workflow
from tests.support.whatsapp import WhatsApp, template


async def until_heard(api, count):
    async def heard():
        await api.settle()
        return len(await api.sql("SELECT FROM chat_messages")) == count

    await eventually(heard)
    await api.settle()


async def test_from_the_gallery_through_the_simulator_to_the_bell(api, console):
    page = console.page
    await console.goto("/gallery")
    await console.review("gallery")
    await (
        page.get_by_role("article").filter(has_text="Qualify a lead").get_by_role("button").click()
    )
    await console.choose("Sellers who take turns", console.member.member.name)
    await page.get_by_role("textbox", name="Key").click()
    await console.review("gallery-preview")
    await console.button("Use this template").click()
    await page.wait_for_url("**/workflows/qualify-lead*")
    await api.post("/workflows/qualify-lead/publish")

    await console.goto("/simulator")
    await page.get_by_label("Write as the contact").fill("Hola")
    await page.keyboard.press("Enter")
    await until_heard(api, 1)
    await console.button("Quiero comprar").click()
    await until_heard(api, 2)
    await console.sees("Ana Ruiz te atenderá")
    await console.review("simulator")

    await console.button("Notifications, 1 unread").click()
    await console.sees("Ana quiere comprar.")
    await console.review("bell")
    await page.get_by_text("Nuevo lead").click()
    await expect(console.button("Take over")).to_be_visible()
    await expect(console.button("Notifications")).to_be_visible()

    await page.get_by_role("heading", level=2).get_by_role("link").click()
    await console.sees("Ana Ruiz, assigned by the system")
    await console.review("seller")
    await console.goto("/leads")
    await expect(page.get_by_role("cell", name="Ana Ruiz")).to_be_visible()
    await console.review("leads")


async def test_a_member_takes_over_and_replies(api, console):
    page = console.page
    async with WhatsApp() as whatsapp:
        await whatsapp.connect(api)
        await api.publish(menu())
        await whatsapp.say("<b>Hola</b>, ¿tienen mesas?")
        await console.goto("/inbox")
        await page.get_by_role("button", name="<b>Hola</b>").click()
        await console.button("Take over").click()
        await console.sees("Taken over by Ana Ruiz")
        await page.get_by_label("Write a reply").fill("Sí, tenemos.")
        await console.button("Send").click()
        await expect(page.get_by_role("log")).to_contain_text("Sí, tenemos.")
        await api.settle()
        assert whatsapp.texts == ["Menú", "Sí, tenemos."]
    await console.review("inbox")
    await console.choose("Assignee", "Unassigned")
    await console.sees("No chats")


async def test_a_seller_writes_with_a_template_once_the_window_has_closed(api, open_console):
    await api.put("/roles/seller", {"permissions": ["chats:read", "chats:write"]})
    console = await open_console("seller")
    page = console.page
    async with WhatsApp() as whatsapp:
        await whatsapp.connect(api)
        whatsapp.templates = [template("retomar", "Hola {{1}}, ¿seguimos?")]
        await whatsapp.say("¿Tienen mesas?")
        await api.advance(hours=25)
        await console.goto("/inbox")
        await page.get_by_role("button", name="¿Tienen mesas?").click()
        await console.button("Send a template").click()
        await console.choose("Template", "retomar (es)")
        await page.get_by_role("textbox", name="Variable 1").fill("Ana")
        await console.review("inbox-template")
        await console.button("Send").click()
        await expect(page.get_by_role("log")).to_contain_text("Hola Ana, ¿seguimos?")
        await api.settle()
        assert whatsapp.texts == ["retomar"]


async def test_a_failure_is_explained_in_the_members_language(api, open_console):
    async with WhatsApp() as whatsapp:
        await whatsapp.connect(api)
        whatsapp.refusals = [131047]
        await api.publish(menu())
        await whatsapp.say("Hola")
    [run] = await api.items("/runs")
    console = await open_console("editor", locale="es-GT")
    await console.goto(f"/runs/{run['id']}")
    await console.sees("no ha escrito en las últimas 24 horas")


async def test_picking_a_template_sets_its_language_and_variables(api, console):
    page = console.page
    async with WhatsApp() as whatsapp:
        await whatsapp.connect(api)
        whatsapp.templates = [template("aviso", "Hola {{1}}, gracias.", language="es_MX")]
        card = act("comms.send_template", template_name="", language_code="es")
        await api.put("/workflows/flow", workflow(card))
        await console.goto("/workflows/flow")
        await page.get_by_text("Send template").first.click()
        await page.get_by_text("Type its name").wait_for(state="hidden")
        await console.choose("Template name", "aviso (es_MX)")
        await page.get_by_role("textbox", name="Variable 1").fill("Ana")
        await console.review("template-picker")

        async def saved():
            return (await api.get("/workflows/flow"))["problems"] == []

        await eventually(saved)
    config = (await api.get("/workflows/flow"))["draft"]["steps"][0]["actions"][0]["config"]
    assert (config["language_code"], config["components"][0]["parameters"]) == (
        "es_MX",
        [{"type": "text", "text": "Ana"}],
    )
