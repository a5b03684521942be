from playwright.async_api import expect

from tests.support.mail import MailServer


async def test_a_mail_server_is_added_tested_and_mended(api, console):
    page = console.page
    await console.goto("/connectors")
    await console.sees("No connectors yet")
    await console.button("Add connector").click()
    await console.review("connector-types")
    await console.dialog.get_by_role("link", name="SMTP").click()
    async with MailServer(password="right") as mail:
        await page.get_by_label("Host").fill("127.0.0.1")
        await page.get_by_label("Port").fill(str(mail.port))
        await console.choose("Security", "None")
        await page.get_by_label("Username").fill("shop")
        await page.get_by_label("Password", exact=True).fill("wrong")
        await console.button("Save").click()
        await expect(page.get_by_label("From address")).to_have_attribute("aria-invalid", "true")
        await page.get_by_label("From address").fill("hi@example.com")
        await console.button("Save").click()

        await console.button("Run test").click()
        await console.sees("refused the username or password")
        await console.review("connector")
        await page.get_by_label("Password", exact=True).fill("right")
        await console.button("Save").click()
        await expect(page.get_by_label("Password", exact=True)).to_have_value("********")
        await page.get_by_label("Send a test email to").fill("ana@example.com")
        await console.button("Run test").click()
        await console.sees("The test message was accepted")
        assert mail.recipients == ["ana@example.com"]

    await console.link("Connectors").first.click()
    await console.link("smtp").wait_for()
    await console.review("connectors")
    await console.link("smtp").click()
    await console.button("Delete").click()
    await console.dialog.get_by_role("button", name="Delete").click()
    await console.sees("No connectors yet")
    assert await api.items("/connectors") == []


async def test_every_provider_has_a_form_that_asks_for_no_json(api, console):
    for kind in await api.items("/connector-types"):
        await console.goto(f"/connectors/new/{kind['type']}")
        await console.button("Advanced").click()
        await console.page.get_by_label("Rate per second").wait_for()
        await expect(console.page.locator(".mantine-JsonInput-input")).to_have_count(0)


async def test_saving_a_webhook_keeps_the_secrets_that_were_not_touched(api, console, receiver):
    page = console.page
    await api.put("/connectors/crm", receiver.connector(secret="s", headers={"X-Old": "kept"}))
    await console.goto("/connectors/crm")
    await console.button("Add").click()
    await page.get_by_label("Name 2").press_sequentially("X-New")
    await page.get_by_label("Value: X-New").press_sequentially("007")
    await console.button("Save").click()
    await console.sees("Saved")
    await console.button("Run test").click()
    await console.sees("The test message was accepted")
    [request] = receiver.requests
    assert (request.headers["X-Old"], request.headers["X-New"]) == ("kept", "007")
    assert "X-Rumbo-Signature" in request.headers
