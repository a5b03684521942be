from playwright.async_api import expect

from tests.support.documents import act, workflow

RESPONSIVE = """<style>@media (max-width: 500px) { .wide { display: none } }
</style><p class="wide">Wide only</p>
<p>Hello, {{ subscriber.name }}. {{ trigger.data.order }}</p>"""


def box(console, name):
    return console.page.get_by_role("textbox", name=name, exact=True)


async def rewrite(editor, text):
    await editor.press("ControlOrMeta+A")
    await editor.press("Delete")
    await editor.page.keyboard.insert_text(text)


def email_in(console):
    return console.page.frame_locator("iframe").last


async def test_a_template_is_written_previewed_tested_and_restored(api, mail, console):
    page = console.page
    await api.put("/connectors/mail", mail.connector())
    await api.put("/subscribers/ana", {"name": "<b>Ana</b>", "locale": "es-MX"})
    await console.goto("/templates")
    await console.review("templates-empty")
    await console.button("New template").click()
    await page.get_by_role("textbox", name="Name").fill("Order shipped")
    await console.review("template-new")
    await console.button("Create").click()
    await expect(email_in(console).get_by_text("Write your message here.")).to_be_visible()
    await console.review("template-starter")

    body = box(console, "Body (HTML)")
    await rewrite(body, "<p>Hi</p>\n<script></script>")
    await console.button("Save").click()
    await console.sees("An email cannot hold <script> (line 2).")
    await console.review("template-refused")
    await rewrite(body, "")
    await body.press_sequentially("{{ subscriber.na")
    await expect(page.get_by_role("option", name="subscriber.name").first).to_be_visible()
    await rewrite(body, RESPONSIVE)

    await console.button("Add a language").click()
    await page.get_by_role("textbox", name="Language tag").fill("es")
    await page.get_by_role("option").first.click()
    await console.button("Add").click()
    await rewrite(box(console, "Subject"), "Pedido enviado")
    await page.get_by_role("tab", name="Default").click()
    await console.choose("Subscriber", "<b>Ana</b>")
    await expect(page.get_by_role("region", name="Preview")).to_contain_text("Pedido enviado")
    await console.button("Sample data").click()
    await box(console, "trigger.data.order").fill("1042")
    await page.keyboard.press("Escape")
    await expect(email_in(console).get_by_text("Hello, <b>Ana</b>. 1042")).to_be_visible()
    await expect(email_in(console).get_by_text("Wide only")).to_be_visible()
    await page.get_by_text("Phone", exact=True).click()
    await expect(email_in(console).get_by_text("Wide only")).to_be_hidden()
    await console.button("Save").click()
    await console.sees("Version 2")
    await console.review("template-phone")

    await console.button("Send a test").click()
    await console.button("Send").click()
    await console.sees("Pending")
    await api.settle()
    await expect(console.dialog).to_contain_text("Sent")
    assert mail.messages[0]["Subject"] == "[Test] Pedido enviado"
    await console.review("template-test")
    await page.keyboard.press("Escape")

    await console.button("Versions").click()
    await console.choose("Version", "Version 1")
    await expect(email_in(console).get_by_text("Write your message here.")).to_be_visible()
    await console.review("template-versions")
    await console.button("Restore in the editor").click()
    await console.link("Templates").first.click()
    await console.button("Cancel").click()
    await console.button("Save").click()
    await console.sees("Version 3")
    assert "locales" not in (await api.get("/templates/order-shipped"))["document"]


async def test_an_mjml_template_sits_in_its_layout_and_a_newer_version_is_not_lost(api, console):
    page = console.page
    for kind, name in (("layout", "Brand"), ("template", "Welcome")):
        await console.goto("/templates")
        await console.button(f"New {kind}").click()
        await page.get_by_role("textbox", name="Name").fill(name)
        await console.dialog.get_by_text("MJML", exact=True).click()
        if kind == "template":
            await console.choose("Layout", "Brand")
        await console.button("Create").click()
        await box(console, "Body (MJML)").wait_for()
    await expect(email_in(console).get_by_text("Write your message here.")).to_be_visible()
    await console.review("template-mjml")

    await api.put("/templates/welcome", {"subject": "Theirs", "html": "<p>Theirs</p>"})
    await rewrite(box(console, "Subject"), "Mine")
    await console.button("Save").click()
    await console.button("Save mine").click()
    await console.sees("Version 3")
    await console.link("Templates").first.click()
    await console.link("Brand").wait_for()
    await console.review("templates")


async def test_a_viewer_finds_a_deliverys_version_and_cannot_edit_it(api, open_console):
    await api.put("/templates/welcome", {"subject": "First", "html": "<p>First words</p>"})
    await api.add_people(1)
    await api.publish(workflow(act("comms.send_email", template="welcome")))
    await api.start()
    await api.settle()
    await api.put("/templates/welcome", {"subject": "Second", "html": "<p>Second words</p>"})
    [delivery] = await api.items("/deliveries")

    console = await open_console("viewer")
    await console.goto(f"/deliveries?delivery={delivery['id']}")
    await console.link("welcome, version 1").click()
    await console.sees("Versions")
    await expect(email_in(console).get_by_text("First words")).to_be_visible()
    await console.page.keyboard.press("Escape")
    await expect(box(console, "Subject")).to_have_attribute("aria-readonly", "true")
    await expect(console.button("Save")).to_have_count(0)
