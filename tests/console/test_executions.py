from playwright.async_api import expect

from tests.support.documents import act, delay, workflow
from tests.support.editor import Editor

NEEDS_A_PLAN = act("subscriber.update", attributes={"was": "{{ subscriber.attributes.plan }}"})


async def test_errors_are_found_retried_and_skipped_and_the_rest_paused_and_cancelled(api, console):
    await api.add_people(3)
    await api.publish(workflow(NEEDS_A_PLAN, delay()))
    execution = await api.start()
    await api.settle()
    view = Editor(console)

    await console.goto("/workflows")
    await console.review("workflows")
    await console.link("3 errors").click()
    await console.review("activity")
    await console.link("Started by hand · Everyone").click()
    await view.card("3 errors").click()
    await expect(view.panel.get_by_text("subscriber.attributes.plan")).to_have_count(3)
    await console.review("execution-errors")

    await console.link("p0").click()
    await console.sees("An error stopped this run")
    await console.review("run-error")
    await api.put("/subscribers/p0", {"attributes": {"plan": "pro"}})
    await console.button("Retry").click()
    await console.sees("Waiting until")
    await console.page.go_back()

    await api.put("/subscribers/p1", {"attributes": {"plan": "pro"}})
    await console.button("Retry 2 errors").click()
    await console.button("Retry 1 error").wait_for()
    await console.button("Skip failed cards").click()
    await console.dialog.get_by_role("button", name="Skip failed cards").click()
    await expect(view.card("1 day")).to_contain_text("3 here")

    await console.button("Pause").click()
    await console.button("Resume").wait_for()
    assert (await api.get(f"/executions/{execution}"))["status"] == "paused"
    await console.button("Resume").click()
    await console.button("Cancel all runs").click()
    await console.dialog.get_by_role("button", name="Cancel all runs").click()
    await console.sees("Cancelled 3")
    assert (await api.get(f"/executions/{execution}"))["runs"]["cancelled"] == 3


async def test_a_runs_list_of_records_is_folded(api, console):
    for number in (1, 2, 3):
        fields = {"total": 1250.5 * number, "customer_name": f"Cliente {number}"}
        await api.put(f"/objects/zauru_invoice/records/F-{number}", {"fields": fields})
    await api.publish(workflow(act("zauru.read_invoices", date_mode="any")))
    await api.post("/workflows/flow/executions")
    await api.settle()
    [run] = await api.items("/runs")
    await console.goto(f"/runs/{run['id']}")
    listing = console.page.get_by_text('"customer_name": "Cliente 2"')
    await console.sees("3 items")
    await expect(listing).to_be_hidden()
    await console.review("run-data")
    await console.page.get_by_text("3 items").click()
    await expect(listing).to_be_visible()
    await console.review("run-data-open")
