import re

from playwright.async_api import expect

from tests.support.circuit import CRUZ, hire, open_task, reread, save
from tests.support.members import sign_in

PHONE = {"width": 375, "height": 740}
OPTIONS = [
    {"id": "approve", "label": "Approve"},
    {"id": "reject", "label": "Reject", "require_comment": True},
]


async def test_a_manager_decides_and_undoes_on_a_phone(api, open_console):
    manager = await sign_in(api, "manager", name="Dora")
    terms = {"assigned_role": "manager", "options": OPTIONS, "object": "order", "record_id": "A-1"}
    task = await open_task(api, title="Approve a van", priority=2, due_in_minutes=0, **terms)
    await save(api, count=12)
    await open_task(api, title="Approve chairs", description="{{ record.count }} of them.", **terms)
    await save(api, count=120)
    console = await open_console(member=manager, viewport=PHONE)
    await console.goto("/tasks")
    row = console.page.get_by_role("article").first
    await row.get_by_role("button", name="Approve").click()
    await expect(row.get_by_role("timer")).to_contain_text(re.compile(r"Applies in \d+ s"))
    await console.sees("count: 12 → 120")
    await console.review("inbox-phone")
    assert await console.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    await row.get_by_role("button", name="Undo").click()
    await row.get_by_role("button", name="Reject").click()
    await console.dialog.get_by_label("Comment").fill("Not this year")
    await console.dialog.get_by_role("button", name="Reject").click()
    await console.sees("Reject · Dora")
    await api.advance(minutes=1)
    assert (await reread(api, task))["comment"] == "Not this year"
    await console.page.get_by_role("tab", name="Resolved").click()
    await console.link("Approve a van").click()
    await console.sees("History")


async def test_the_card_on_a_record_leads_to_reassigning(api, console):
    await hire(api)
    await save(api, total=1800, item="Chairs")
    await api.put("/subscribers/zoe", {"name": "Zoe"})
    await open_task(api, title="Call Zoe", object="subscriber", record_id="zoe")
    task = await open_task(api, object="order", record_id="A-1", assigned_role="manager")
    await console.goto("/subscribers/zoe")
    await console.sees("Call Zoe")
    await console.link("Objects").click()
    await console.link("order").click()
    await console.link("A-1").click()
    await console.sees("Pending decision")
    await console.review("record")
    await console.link("Approve it").click()
    await console.button("Reassign").click()
    await console.choose("Role", "finance")
    await console.choose("Member", "Cruz")
    await console.dialog.get_by_role("button", name="Reassign").click()
    await console.sees("Reassigned")
    await console.review("task")
    assert (await reread(api, task))["assigned_member"] == CRUZ
    await expect(console.page.get_by_role("link", name=re.compile(r"^Tasks\s*1"))).to_be_visible()


async def test_a_subscription_is_written_and_sends_a_test(api, console, receiver):
    await save(api, total=5)
    page = console.page
    await console.goto("/new-webhook?object=order")
    await page.get_by_role("textbox", name="Name").first.fill("ERP")
    await page.get_by_role("textbox", name="Url").fill(receiver.url)
    await console.button("Generate a secret").click()
    await page.set_viewport_size({"width": 1360, "height": 1400})
    await console.review("subscription")
    await console.button("Save").click()
    await console.button("Send a test").click()
    await console.choose("Record ID", "A-1")
    await console.button("Test").click()
    await console.sees("A save would have sent it too.")
    await api.settle()
    assert "webhook-signature" in receiver.requests[0].headers

    await console.goto("/webhooks")
    await console.sees(receiver.url)
    await page.get_by_role("switch", name="Enabled: ERP").click(force=True)
    await expect(page.get_by_role("switch")).not_to_be_checked()
    assert [one["enabled"] for one in await api.items("/webhook-subscriptions")] == [False]
    await page.get_by_role("tab", name="Deliveries").click()
    await expect(page.get_by_role("row").filter(has_text="Sent")).to_have_count(1)
    await console.sees("test · order A-1")
    await console.review("webhook-deliveries")


async def test_the_page_behind_the_email(api, mail, open_console):
    await hire(api)
    await api.put("/connectors/mail", mail.connector())
    task = await open_task(api, assigned_member=CRUZ, options=OPTIONS, description="A van.")
    await api.settle()
    link = re.findall(r'href="([^"]+)"', mail.messages[0].get_body(("html",)).get_content())[1]
    console = await open_console(viewport=PHONE)
    await console.page.goto(link)
    await console.button("Confirm").click()
    await console.sees("This option needs a comment.")
    await console.check_accessibility()
    await console.page.get_by_role("textbox", name="Comment").fill("No")
    await console.button("Confirm").click()
    await console.button("Undo").wait_for()
    assert (await reread(api, task))["outcome"] == "reject"
