import asyncio
from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.support.documents import act, branch, delay, email, step, where, workflow


@asynccontextmanager
async def working(api):
    """Does the jobs that the page starts, as a worker would."""
    done = asyncio.Event()

    async def work():
        while not done.is_set():
            await api.settle()
            await asyncio.sleep(0.2)

    worker = asyncio.create_task(work())
    try:
        yield
    finally:
        done.set()
        await worker


def figure(console, label):
    return console.page.get_by_text(label, exact=True).first.locator("+ *")


async def test_a_large_start_is_rehearsed_first_and_then_with_assumptions(api, console):
    await api.add_people(120)
    await api.put("/subscribers/p7", {"email": None})
    wait = act("flow.wait_for_event", event="paid", timeout_duration=3, timeout_unit="days")
    await api.publish(workflow(email("Hi {{ subscriber.name }}"), delay(2), wait, email("Thanks")))
    page = console.page
    await console.goto("/workflows/flow")
    await console.button("Start").click()
    await console.dialog.get_by_role("combobox", name="Audience").select_option("all")
    await console.sees("This is a large audience.")
    async with working(api):
        await console.button("Rehearse first").click()
        await console.sees("There is no email address to write to.")
        await console.review("rehearsal-offer")
        await console.link("See the whole rehearsal").click()
        await expect(page.get_by_role("dialog")).to_have_count(0)
        await expect(figure(console, "Messages")).to_have_text("119")

        await console.button("Add an assumption").click()
        await page.get_by_label("Share").fill("100")
        await console.button("Rehearse").click()
        await expect(figure(console, "Messages")).to_have_text("238", timeout=30_000)
    await console.sees("Hi Person 0")
    await page.set_viewport_size({"width": 1360, "height": 2000})
    await console.review("rehearsal")
    assert await api.items("/deliveries") == []


async def test_the_report_why_and_moving_runs(api, console):
    await api.add_people(40, attributes={"plan": "free"})
    halves = act("flow.split", branches=[{"weight": 1, "goto_step_id": name} for name in "ab"])
    pro = [where("subscriber.attributes.plan", "eq", "pro")]
    steps = [step("check", branch(pro, "a", "test")), step("test", halves)]
    ends = [step(name, email(), delay(9)) for name in "ab"]
    await api.publish(workflow(*steps, *ends, goal={"event": "paid"}))
    await api.start()
    await api.advance(days=2)
    await api.event("paid", "p1")
    page = console.page

    await console.goto("/workflows/flow?tab=report")
    await expect(figure(console, "Entered")).to_have_text("40")
    await console.sees("No branch is clearly ahead yet")
    await console.review("report")

    await console.goto("/workflows/flow?tab=why&subscriber=p1")
    await console.sees('subscriber.attributes.plan is "pro": no, it was "free".')
    await console.review("why")
    await console.link("Open the run").click()
    await console.sees("What happens next")
    await page.evaluate("localStorage.setItem('rumbo.language', 'es')")
    await console.goto("/workflows/flow?tab=why&subscriber=p1")
    await console.sees("«Condición»: fue a 'test'.")
    await console.review("why-in-spanish")
    await page.evaluate("localStorage.setItem('rumbo.language', 'en')")

    await api.publish(workflow(step("a", email(), delay(1), email("New"))))
    async with working(api):
        await console.goto("/workflows/flow?tab=move")
        await page.get_by_text("The new version has no step with this id.").wait_for()
        await console.review("move")
        await page.get_by_label("New step for b").select_option("a")
        await expect(figure(console, "Move")).to_have_text("40", timeout=30_000)
        await console.button("Move them").click()
        await console.dialog.get_by_role("button", name="Move them").click()
        await page.get_by_text("The runs have been moved.").wait_for()
    assert {run["version"] for run in await api.items("/runs")} == {2}


async def test_quiet_hours_and_caps_are_shown_in_the_settings(api, console):
    cap = {"channel": "email", "limit": 2, "duration": 1, "unit": "days"}
    settings = {"quiet_hours": {"start": "21:00", "end": "08:00"}, "frequency_caps": [cap]}
    await api.put("/project", {"settings": settings})
    await console.goto("/settings")
    await console.page.get_by_label("Limit").fill("3")
    await console.button("Save").first.click()
    await console.sees("Saved")
    await console.page.set_viewport_size({"width": 1360, "height": 1400})
    await console.review("pacing")
    assert (await api.get("/project"))["settings"]["frequency_caps"] == [cap | {"limit": 3}]


async def test_a_schedule_and_a_broadcast_are_offered_a_rehearsal(api, console):
    await api.add_people(3)
    await api.put("/subscribers/p1", {"email": None})
    schedule = {"type": "scheduled", "cron": "0 9 * * 1", "audience": {"all": True}}
    await api.put("/workflows/flow", workflow(email(), trigger=schedule))
    plan = {"name": "Sale", "audience": {"all": True}, "message": email()["config"], "draft": True}
    broadcast = await api.post("/broadcasts", plan)
    async with working(api):
        await console.goto("/workflows/flow")
        await console.button("Publish").click()
        await console.button("Rehearse first").click()
        await console.sees("There is no email address to write to.")

        await console.goto(f"/broadcasts/{broadcast['id']}/edit")
        await console.button("Rehearse first").click()
        await console.sees("There is no email address to write to.")
    await console.review("rehearsal-of-a-broadcast")
