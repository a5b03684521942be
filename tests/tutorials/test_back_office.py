import os
import signal
from contextlib import suppress

from playwright.async_api import expect

from tests.support.members import sign_in
from tests.support.servers import listening
from tests.support.tutorials import Tutorial


async def test_the_back_office(api, console, open_console, tmp_path):
    with listening() as free:
        port = str(free.getsockname()[1])
    page = console.page

    async def write_the_rule():
        await console.goto("/rules")
        await console.link("New rule").click()
        await page.get_by_role("textbox", name="Name").fill("Large orders")
        await console.choose("Object", "order")
        await console.button("Add a condition").first.click()
        await console.choose("Field", "Total")
        await page.get_by_label("Operator").select_option(label="is more than")
        await page.get_by_label("Value").first.fill("1000")
        title = "Approve order {{ record.id }} for {{ record.total }}"
        await page.get_by_role("textbox", name="Title").fill(title)
        await page.get_by_role("checkbox", name="Needs a comment").last.check()
        await console.choose("Assigned role", "manager")
        await page.get_by_role("textbox", name="Due in").fill("24")
        await page.get_by_role("radio", name="Escalate to someone else").check()
        await console.choose("Escalate to role", "director")
        await page.get_by_label("Callback URL").fill(f"http://127.0.0.1:{port}")
        await page.get_by_label("Callback secret").fill("a long random phrase")
        await console.button("Save").click()
        await console.button("Test with a record").wait_for()
        await page.set_viewport_size({"width": 1000, "height": 2400})
        await console.review("rule")
        await console.button("Test with a record").click()
        await console.choose("Record ID", "A-1")
        await console.button("Test").click()
        await console.sees("record.total is 90")

    async def decide(email, role, order, option):
        member = await sign_in(api, role, email=email, name=email.partition("@")[0].title())
        theirs = await open_console(member=member, viewport={"width": 375, "height": 740})
        await theirs.goto("/tasks")
        row = theirs.page.get_by_role("article", name=f"Approve order {order}")
        await row.get_by_role("button", name=option).click()
        if option == "Reject":
            await theirs.dialog.get_by_label("Comment").fill("Over budget")
            await theirs.dialog.get_by_role("button", name=option).click()
        await expect(row.get_by_role("timer")).to_be_visible()

    tutorial = Tutorial(api, tmp_path, replace={"9000": port})
    try:
        await tutorial.follow(
            "back-office",
            write_the_rule=write_the_rule,
            approve=lambda: decide("ana@example.com", "manager", "A-2", "Approve"),
            reject=lambda: decide("dora@example.com", "director", "A-3", "Reject"),
        )
    except BaseException:
        with suppress(KeyError, ProcessLookupError):
            os.kill(int(tutorial.variables["ERP"]), signal.SIGTERM)
        raise
    assert (tmp_path / "erp.log").read_text().split()[3::4] == [
        "ana@example.com",
        "dora@example.com",
    ]
    await console.goto("/objects/order/A-3")
    await console.sees("Past decisions")
    await console.link("Approve order A-3 for 7200").click()
    await console.sees("Callback sent")
    await page.set_viewport_size({"width": 375, "height": 1100})
    await console.review("task-phone")
