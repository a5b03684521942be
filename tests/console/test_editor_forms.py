"""Whatever the registry holds gets a card and a form, with no help from the console's code."""

from playwright.async_api import expect

from rumbo.engine.action import ACTIONS
from rumbo.engine.trigger import TRIGGERS
from tests.support.documents import step, workflow
from tests.support.editor import Editor


async def test_every_action_and_trigger_has_a_form_with_no_json_to_type(api, console):
    await api.put("/workflows/flow", workflow(step("start")))
    editor = await Editor.open(console)

    async def check(name):
        for folded in await editor.panel.get_by_role("button", expanded=False, name="More").all():
            await folded.click()
        await expect(editor.panel.locator("[aria-busy=true]")).to_have_count(0)
        assert await editor.panel.locator(".mantine-InputWrapper-root").count(), name
        assert not await editor.panel.locator(".mantine-JsonInput-input").count(), name

    for action in ACTIONS.values():
        await editor.canvas.get_by_role("button", name="Add after Trigger").click()
        await editor.panel.get_by_role("button", name=action.presets[0].label, exact=True).click()
        await expect(editor.panel.get_by_role("heading")).to_have_text(action.label)
        await check(action.action_type)
        await console.button("Undo").click()

    await editor.card("Trigger").click()
    for trigger in TRIGGERS.values():
        await editor.field("What starts it").click()
        await console.page.get_by_role("option", name=trigger.label, exact=True).click()
        await check(trigger.trigger_type)


async def test_a_schedule_is_typed_in_the_projects_zone_wherever_the_browser_is(api, open_console):
    trigger = {"type": "scheduled", "at": "2040-03-01T12:00:00Z"}
    await api.put("/workflows/flow", workflow(step("start"), trigger=trigger))
    editor = await Editor.open(await open_console("editor", timezone_id="Asia/Tokyo"))
    await editor.card("Trigger").click()
    at = editor.panel.get_by_label("At", exact=True)
    await expect(at).to_have_value("2040-03-01T06:00")
    await at.fill("2040-03-02T09:00")
    await editor.saved()
    trigger = (await api.get("/workflows/flow"))["draft"]["trigger"]
    starts = (await api.post("/drafts/schedule", {"trigger": trigger}))["starts"]
    assert starts == ["2040-03-02T15:00:00Z"]
