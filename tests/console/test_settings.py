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
