import json
from datetime import date, timedelta

from playwright.async_api import expect

from tests.support.documents import act, email
from tests.support.fcm import service_account
from tests.support.sending import run_for_all


async def test_a_broadcast_is_written_previewed_and_sent(api, console):
    page = console.page
    await api.add_people(3, tags=["vip"])
    await api.put("/subscribers/p2/consent", {"subscribed": False})
    await console.goto("/broadcasts")
    await console.link("New broadcast").click()
    await page.get_by_role("textbox", name="Name").fill("Spring sale")
    await page.get_by_role("combobox").first.select_option("all")
    await console.sees("3 people right now")
    await page.get_by_role("textbox", name="Subject").fill("Hi {{ name }}")
    await page.get_by_role("textbox", name="Body (HTML)").fill("<h1>20% off</h1>")
    await console.button("Send").click()
    await console.sees("Did you mean 'subscriber.name'")

    await page.get_by_role("textbox", name="Subject").fill("Hi {{ subscriber.name }}")
    await expect(page.locator(".mantine-InputWrapper-error")).to_have_count(0)
    for channel in ("SMS", "Email"):
        await page.get_by_role("radiogroup", name="Channel").get_by_text(channel).click()
    await console.choose("Preview for", "Person 1")
    await console.sees("Hi Person 1")
    await console.review("broadcast-composer")
    await console.button("Send").click()
    await console.sees("Send to 3 people now?")
    assert await api.items("/broadcasts") == []
    await console.dialog.get_by_role("button", name="Send").click()
    await page.get_by_role("heading", name="Spring sale").wait_for()
    await api.settle()
    await console.sees("The person has opted out of email.")
    await console.review("broadcast")
    assert [one["subject"] for one in await api.messages(status="sent")] == [
        "Hi Person 0",
        "Hi Person 1",
    ]


async def test_a_push_draft_is_scheduled_in_each_zone_and_cancelled(api, console):
    page = console.page
    push = {"title": "Tu pedido salió", "body": "Llega hoy antes de las seis. " * 4}
    plan = {"name": "Envíos", "channel": "push", "audience": {"all": True}, "message": push}
    id = (await api.post("/broadcasts", plan | {"draft": True}))["id"]
    await console.goto(f"/broadcasts/{id}")
    await console.link("Edit").click()
    for system in ("iOS", "Android"):
        await expect(page.get_by_role("figure", name=system)).to_contain_text("Tu pedido salió")
    await console.settled()
    await page.get_by_role("radio", name="At a set time in each person's zone").check()
    at = f"{date.today() + timedelta(days=3)}T09:00"
    await page.get_by_label("Date and time").fill(at)
    await console.review("broadcast-push")
    await console.button("Schedule").click()
    await console.dialog.get_by_role("button", name="Schedule").click()
    await console.sees("Scheduled")
    saved = await api.get(f"/broadcasts/{id}")
    assert (saved["send_at"], saved["in_each_zone"]) == (f"{at}:00", True)

    await console.button("Cancel broadcast").click()
    await console.dialog.get_by_role("button", name="Cancel broadcast").click()
    await console.sees("Cancelled")
    await console.link("Broadcasts").first.click()
    await console.sees("in each person's zone")
    await console.review("broadcasts")


async def test_topics_suppressions_and_a_subscribers_consent(api, console):
    page = console.page
    await api.add_people(1)
    await console.goto("/settings/topics")
    await console.button("New topic").click()
    await console.dialog.get_by_label("Name").fill("Offers")
    await console.dialog.get_by_label("Key").fill("offers")
    await console.button("Save").click()
    await page.get_by_role("cell", name="offers", exact=True).wait_for()
    await console.review("topics")

    await console.link("Suppressions").click()
    await console.button("Suppress an address").click()
    await console.dialog.get_by_label("Address").fill("P0@example.com")
    await console.button("Add").click()
    await console.sees("Added by hand")
    await console.review("suppressions")

    await console.goto("/subscribers/p0")
    await page.get_by_role("checkbox", name="Offers: Email").click()
    await console.sees("Last changed by")
    await console.review("subscriber-consent")
    await console.link("Review").click()
    await console.button("Remove").click()
    await console.dialog.get_by_role("button", name="Remove").click()
    await console.sees("no longer suppressed")
    consent = await api.get("/subscribers/p0/consent")
    assert consent["opt_outs"] == [{"channel": "email", "topic": "offers"}]
    assert consent["suppressions"] == []


async def test_a_key_file_is_uploaded_and_a_sent_push_is_previewed(api, console):
    page = console.page
    await api.put("/subscribers/ana", {})
    await api.post("/subscribers/ana/devices", {"token": "a", "platform": "ios"})
    await run_for_all(api, act("comms.send_push", title="<b>Hola</b>", data={"order": 42}))
    [delivery] = await api.items("/deliveries")
    await console.goto(f"/deliveries?delivery={delivery['id']}")
    await expect(page.get_by_role("figure", name="iOS")).to_contain_text("<b>Hola</b>")
    await console.review("delivery-push")

    account = service_account(None)
    await api.put("/connectors/push", {"type": "fcm", "config": {"service_account": account}})
    await console.goto("/connectors/push")
    other = json.dumps({"hello": 1}).encode()
    file = {"name": "key.json", "mimeType": "application/json", "buffer": other}
    await page.locator("input[type=file]").set_input_files(file)
    await console.button("Save").click()
    await console.sees("Give the JSON file of a service account")


async def test_a_subscriber_uses_the_preference_page_on_a_phone(api, open_console):
    await api.put("/topics/offers", {"name": "Ofertas", "description": "Dos veces al mes."})
    await api.add_people(1, locale="es")
    await run_for_all(api, email(topic="offers"))
    [message] = await api.messages()
    visitor = await open_console(viewport={"width": 375, "height": 740})
    page = visitor.page
    await page.goto(message["headers"]["List-Unsubscribe"].strip("<>"))
    await visitor.check_accessibility()
    await visitor.button("Darme de baja").click()
    await visitor.sees("ya no recibe correos sobre Ofertas")
    await visitor.link("English").click()
    await page.get_by_label("Allow this channel: SMS").uncheck()
    await visitor.button("Save preferences").click()
    await visitor.sees("Your preferences are saved.")
    assert (await api.get("/subscribers/p0/consent"))["opt_outs"] == [
        {"channel": "email", "topic": "offers"},
        {"channel": "sms", "topic": None},
    ]
