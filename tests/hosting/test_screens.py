from playwright.async_api import expect

from tests.hosting.test_platform import token_in
from tests.support.members import sign_in


async def test_the_operator_makes_a_plan_and_a_customer_sees_it(
    api, operator, open_console, stripe
):
    await operator.put(
        "/system/plans/team", {"name": "Team", "is_default": True, "stripe_price": "price_1"}
    )
    console = await open_console(member=await sign_in(operator, "owner"))
    await console.goto("/platform")
    await console.button("New plan").click()
    await console.dialog.get_by_label("Key").fill("free")
    await console.dialog.get_by_role("textbox", name="Name").fill("Free")
    await console.dialog.get_by_label("Subscribers").fill("10")
    await console.review("plan-form")
    await console.dialog.get_by_role("button", name="Save").click()
    await expect(console.dialog).to_have_count(0)
    await console.choose("Plan of Tests", "Free")
    await console.review("platform")

    await api.add_people(9)
    customer = await open_console("owner")
    await customer.goto("/settings/plan")
    await customer.sees("9 / 10")
    await expect(customer.link("Platform")).to_have_count(0)
    await customer.review("plan")
    await customer.page.route(f"{stripe.url}/session/*", lambda route: route.fulfill(body="Pay"))
    await customer.button("Choose Team").click()
    await customer.page.wait_for_url(f"{stripe.url}/session/*")


async def test_the_studio_previews_and_publishes(operator, open_console):
    console = await open_console(member=await sign_in(operator, "owner"))
    page = console.page
    await console.goto("/studio")
    await console.button("New page").click()
    await page.get_by_role("menuitem", name="Manual page").click()
    for label, text in {
        "Address": "hours",
        "Title": "Hours",
        "Summary": "When.",
        "Body": "**Nine** to five.",
    }.items():
        await page.get_by_role("textbox", name=label).fill(text)
    await expect(page.frame_locator("iframe").locator("strong")).to_have_text("Nine")
    await console.review("studio")
    await console.button("Publish").click()
    await expect(console.button("Unpublish")).to_be_visible()
    await page.goto(f"{operator.url}/docs/hours")
    await console.sees("to five.")


async def test_signing_up_in_a_browser(operator, open_console, inbox):
    await operator.put("/system/settings", {"open_sign_up": True})
    console = await open_console()
    page = console.page
    await page.goto(operator.url)
    await console.link("Sign up").click()
    await page.get_by_label("Email").fill("new@example.com")
    await console.button("Email me a link").click()
    await console.sees("Open the link")
    [message] = await inbox()
    await page.goto("about:blank")
    await console.goto(f"/sign-up#{token_in(message)}")
    await page.get_by_label("Your name").fill("Ana")
    await page.get_by_label("Project name").fill("Tienda")
    await page.get_by_role("textbox", name="Password").fill("correct horse battery")
    await console.review("sign-up")
    await console.button("Create the project").click()
    await expect(console.link("Workflows").first).to_be_visible()
