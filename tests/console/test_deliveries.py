from playwright.async_api import expect

from tests.support.documents import act, delay, email, workflow
from tests.support.members import sign_in


async def test_failures_lead_from_the_home_page_to_a_retry(api, console, receiver):
    page = console.page
    await api.add_people(3)
    await api.publish(workflow(*[email("Your week"), delay(2)] * 6, name="Weekly tips"), "tips")
    await api.start(key="tips")
    await api.advance(days=9)
    receiver.answer(500, "Out of order")
    await api.put("/connectors/crm", receiver.connector(max_attempts=1))
    await api.publish(workflow(act("webhook.send")))
    await api.start()
    await api.settle()

    await console.goto("/")
    await console.sees("3 messages failed in the last 7 days")
    await expect(
        page.get_by_role("figure", name="Sent").get_by_role("img", name="Sent: 3")
    ).to_have_count(5)
    await console.review("home")
    await console.link("Deliveries").click()
    await expect(page.get_by_role("row")).to_have_count(19)
    await console.review("deliveries")
    await console.choose("Status", "Failed")
    await expect(page.get_by_role("row")).to_have_count(4)

    await page.get_by_text("The receiver answered 500.").first.click()
    await console.sees("500 Out of order")
    await console.review("delivery")
    receiver.answer(200)
    await console.button("Retry now").click()
    await console.sees("It will be tried again now")
    await page.keyboard.press("Escape")
    await console.button("Retry failures").click()
    await console.sees("2 failed messages will get another try.")
    await console.review("retry-all")
    await console.dialog.get_by_role("button", name="Retry now").click()
    await console.sees("Nothing matches")
    await api.settle()
    assert len(await api.items("/deliveries", connector="crm", status="sent")) == 3


async def test_moving_the_clock_brings_the_next_captured_email(api, console):
    page = console.page
    await api.add_people(1)
    html = '<style>p { color: rgb(200, 0, 0) }</style><p style="margin: 40px">Day two</p>'
    await api.publish(workflow(email("Welcome"), delay(), email("Still there?", html)))
    await api.start()
    await api.settle()
    await console.goto("/captured")
    await console.sees("Welcome")

    await page.get_by_role("button", name="Test clock").click()
    await console.review("clock")
    await console.button("+1 day").click()
    await console.sees("Still there?")
    await page.keyboard.press("Escape")
    paragraph = page.frame_locator("iframe").get_by_text("Day two")
    await expect(paragraph).to_have_css("color", "rgb(200, 0, 0)")
    await expect(paragraph).to_have_css("margin-top", "40px")
    await console.review("captured")


async def test_no_script_in_a_message_runs(api, console):
    await api.add_people(1)
    await api.publish(workflow(email(html="<p>Hello</p>")))
    await api.start()
    await api.settle()

    async def with_scripts(route):
        delivery = await (await route.fetch()).json()
        run = "top.document.title = 'ran'"
        html = f'<script>{run}</script><button onclick="{run}">Press</button>'
        await route.fulfill(json=delivery | {"message": {"subject": "Hi", "html": html}})

    await console.page.route("**/api/deliveries/*", with_scripts)
    await console.goto("/captured")
    await console.page.frame_locator("iframe").get_by_role("button").click()
    assert await console.page.title() == "Captured · Rumbo"


async def test_a_live_project_has_no_clock(new_project, open_console):
    console = await open_console(member=await sign_in(await new_project(is_test=False), "owner"))
    await console.goto("/")
    await console.sees("Connect a channel")
    await expect(console.page.get_by_role("button", name="Test clock")).to_have_count(0)
    await expect(console.link("Captured")).to_have_count(0)
    await console.review("home-empty")
