from playwright.async_api import expect

from tests.support.documents import delay, email, on_event, workflow

MARKUP = '<img src=x onerror="document.title=1"><b>Ana</b>'


async def test_search_finds_a_subscriber_whose_markup_shows_as_text(api, console):
    page = console.page
    await api.add_people(30, tags=["customer", "vip"], phone="+50255550101")
    await api.put("/subscribers/shop%2F41%20%25", {"name": MARKUP, "attributes": {"note": MARKUP}})
    await console.goto("/subscribers")
    await expect(page.get_by_role("row")).to_have_count(26)
    await console.review("subscribers")
    await console.button("Next").click()
    await expect(page.get_by_role("row")).to_have_count(7)

    await page.get_by_role("searchbox").fill("<b>ana")
    await expect(page.get_by_role("row")).to_have_count(2)
    await console.link(MARKUP).click()
    await expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    await page.reload()
    await console.sees("shop/41 %")
    await expect(page.get_by_role("main").locator("img, b")).to_have_count(0)


async def test_editing_keeps_what_was_typed_and_what_changed_meanwhile(api, console):
    page = console.page
    attributes = {"zip": "01010", "plan": "free", "old": True}
    await api.put("/subscribers/ana", {"name": "Ana", "tags": ["a"], "attributes": attributes})
    await console.goto("/subscribers/ana")
    await console.button("Edit").click()
    form = console.dialog
    await form.get_by_label("Email").fill("ana.example.com")
    await form.get_by_label("Value: plan").fill("pro")
    await console.button("Remove old").click()
    await console.button("Add").last.click()
    await form.get_by_label("Name 3").fill("orders")
    await form.get_by_label("Type: orders").select_option("number")
    await form.get_by_label("Value: orders").fill("3")
    await form.get_by_role("textbox", name="Tags").fill("vip")
    await page.keyboard.press("Enter")
    await form.get_by_role("button", name="Save").click()
    await console.sees("Please correct what is marked")
    await expect(form.get_by_label("Email")).to_have_attribute("aria-invalid", "true")
    await console.review("subscriber-edit")

    await api.put(
        "/subscribers/ana", {"name": "Ana R.", "tags": ["a", "b"], "attributes": {"x": 1}}
    )
    await form.get_by_label("Email").fill("ana@example.com")
    await form.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Ana R.")
    ana = await api.get("/subscribers/ana")
    assert ana["attributes"] == {"zip": "01010", "plan": "pro", "orders": 3, "x": 1}
    assert (ana["email"], sorted(ana["tags"])) == ("ana@example.com", ["a", "b", "vip"])


async def test_adding_does_not_overwrite_someone_with_the_same_id(api, console):
    await api.put("/subscribers/007", {"name": "Ana"})
    await console.goto("/subscribers")
    await console.button("Add subscriber").click()
    await console.dialog.get_by_label("External ID").fill("007")
    await console.dialog.get_by_label("Name").fill("Luis")
    await console.button("Save").click()
    await console.sees("exists already")
    await console.dialog.get_by_label("External ID").fill("008")
    await console.button("Save").click()
    await expect(console.page.get_by_role("heading", level=1)).to_have_text("Luis")
    assert [one["name"] for one in await api.items("/subscribers")] == ["Ana", "Luis"]


async def test_the_history_leads_to_the_message_and_a_viewer_cannot_edit(api, open_console):
    profile = {"name": "Ana Ruiz", "email": "ana@example.com", "attributes": {"plan": "pro"}}
    await api.put("/subscribers/ana", profile | {"tags": ["vip"]})
    steps = email("Welcome", "<p>Hi, {{ subscriber.name }}</p>"), delay(), email("Day two")
    await api.publish(workflow(*steps, trigger=on_event("signed_up"), name="Onboarding"))
    await api.event("signed_up", "ana", plan="pro")
    await api.advance(days=2)

    console = await open_console("viewer")
    await console.goto("/subscribers/ana")
    await expect(
        console.page.get_by_role("list", name="History").get_by_role("listitem")
    ).to_contain_text(
        ["Completed the workflow", "Day two", "Welcome", "Entered the workflow", "signed_up"]
    )
    await expect(console.button("Edit")).to_have_count(0)
    await console.review("subscriber")
    await console.button("Welcome").click()
    await expect(console.page.frame_locator("iframe").get_by_text("Hi, Ana Ruiz")).to_be_visible()
