from playwright.async_api import expect


async def test_a_restricted_key_is_shown_once_and_can_be_revoked(api, console):
    page = console.page
    await console.goto("/settings/keys")
    await console.button("New key").click()
    await console.dialog.get_by_label("Name").fill("Shop")
    await console.dialog.get_by_role("radio", name="Restricted").check()
    await console.dialog.locator("[value='subscribers:read']").check()
    await console.review("key-new")
    await console.button("Create").click()
    key = await page.get_by_role("textbox", name="Shop").input_value()
    await console.button("Done").click()
    await api.get("/subscribers", key=key)
    await api.get("/deliveries", key=key, expect=403)
    await expect(page.get_by_role("dialog")).to_have_count(0)
    assert key not in await page.content()
    await console.review("keys")

    await console.button("Actions: Shop").click()
    await page.get_by_role("menuitem", name="Revoke").click()
    await console.dialog.get_by_role("button", name="Revoke").click()
    await expect(page.get_by_role("row", name="Shop")).to_contain_text("Revoked")
    await api.get("/subscribers", key=key, expect=401)


async def test_a_rotated_key_overlaps_with_the_new_one(api, console):
    await console.goto("/settings/keys")
    await console.button("Actions: Secret key").click()
    await console.page.get_by_role("menuitem", name="Rotate").click()
    await console.button("Rotate").click()
    new = await console.page.get_by_role("textbox", name="Secret key").input_value()
    await console.sees("Until ")
    assert await api.get("/project", key=new) == await api.get("/project")
