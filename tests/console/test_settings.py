import re

from playwright.async_api import expect


async def test_a_refused_setting_is_marked_and_what_was_typed_stays(api, console):
    page = console.page
    await console.goto("/settings")
    await page.get_by_role("textbox", name="Name").first.fill("Tienda")
    days = page.get_by_label("Max delay days")
    await days.fill("99999")
    await console.button("Save").first.click()
    await expect(days).to_have_attribute("aria-invalid", "true")
    await expect(days).to_have_value("99999")
    await console.review("settings")

    await days.fill("45")
    await console.button("Save").first.click()
    await console.sees("Saved")
    project = await api.get("/project")
    assert (project["name"], project["settings"]["max_delay_days"]) == ("Tienda", 45)


async def test_a_viewer_cannot_change_the_settings(open_console):
    console = await open_console("viewer")
    await console.goto("/settings")
    await expect(console.page.get_by_label("Max delay days")).to_be_disabled()
    await expect(console.button("Save")).to_have_count(0)


async def test_optional_groups_and_lists_come_from_the_schema(api, console):
    page = console.page
    await console.goto("/settings")
    await page.get_by_role("switch", name="Quiet hours").check()
    await page.get_by_label("Start").fill("21:00")
    await page.get_by_label("End").fill("08:00")
    for limit in ("2", "5"):
        await console.button("Add").click()
        await page.get_by_label("Limit").last.fill(limit)
    await console.button("Remove").first.click()
    await page.get_by_label("Duration").fill("1")
    await console.choose("Unit", "Weeks")
    await console.button("Save").first.click()
    channel = page.get_by_role("textbox", name=re.compile(r"^Channel\b"))
    await expect(channel).to_have_attribute("aria-invalid", "true")
    await channel.click()
    await page.get_by_role("option", name="SMS").click()
    await console.button("Save").first.click()
    await console.sees("Saved")
    await console.review("settings-full")

    settings = (await api.get("/project"))["settings"]
    assert settings["quiet_hours"] == {"start": "21:00", "end": "08:00", "channels": None}
    cap = {"channel": "sms", "limit": 5, "duration": 1, "unit": "weeks"}
    assert settings["frequency_caps"] == [cap]
