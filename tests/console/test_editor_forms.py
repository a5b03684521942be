"""Whatever the registry holds gets a card and a form, with no help from the console's code."""


from playwright.async_api import expect

from rumbo.engine.action import ACTIONS
from rumbo.engine.trigger import TRIGGERS
from tests.support.documents import (
    act,
    branch,
    delay,
    email,
    goto,
    on_event,
    step,
    tag,
    where,
    workflow,
)
from tests.support.editor import Editor


async def test_every_preset_and_trigger_has_a_form_with_no_json_to_type(api, console):
    await api.put("/workflows/flow", workflow(step("start")))
    editor = await Editor.open(console)

    async def check(name):
        more = console.button("More options")
        await expect(
            editor.panel.locator("input, select, button[role], [role=textbox]").first
        ).to_be_attached()
        if await more.count() and await more.get_attribute("aria-expanded") == "false":
            await more.click()
        await expect(editor.panel.locator("[aria-busy=true]")).to_have_count(0)
        assert not await editor.panel.locator(".mantine-JsonInput-input").count(), name
        await editor.panel.screenshot(
            path=f"/tmp/shots/editor/form-{name.replace('/', '')}.png", caret="initial"
        )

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


async def test_a_journey_with_a_timeout_a_loop_and_a_join_is_drawn(api, console):
    await api.put(
        "/subscribers/ana",
        {"name": "Ana", "email": "ana@example.com", "attributes": {"plan": "team"}},
    )
    wait = act(
        "flow.wait_for_event",
        event="project_created",
        timeout_duration=2,
        timeout_unit="days",
        on_timeout_step="nudge",
    )
    welcome = email(
        "Welcome, {{ subscriber.name | default: 'friend' }}",
        "<h2>You're in</h2>\n<p>Create your first project.</p>",
    )
    await api.put(
        "/workflows/flow",
        workflow(
            step(
                "welcome",
                welcome,
                wait,
                branch([where("subscriber.attributes.plan", "eq", "team")], "team", "solo"),
            ),
            step("team", email("Invite your teammates"), goto("done")),
            step("solo", act("comms.send_push", title="Three tips for your project"), goto("done")),
            step("done", tag("activated")),
            step(
                "nudge", act("flow.wait_until", time="09:00"), email("Need a hand getting started?")
            ),
            name="Trial onboarding",
            trigger=on_event("signed_up"),
        ),
    )
    await api.post("/workflows/flow/publish")
    await console.page.set_viewport_size({"width": 1600, "height": 1000})
    editor = await Editor.open(console)
    await editor.card("Plan").click()
    await expect(editor.field("Value")).to_have_value("team")
    await console.review("editor")
    await api.put(
        "/workflows/loop",
        workflow(
            step(
                "a",
                email("One"),
                wait,
                act(
                    "flow.split",
                    branches=[
                        {"weight": 1, "goto_step_id": "b"},
                        {"weight": 1, "goto_step_id": "c"},
                        {"weight": 2, "goto_step_id": "d"},
                    ],
                ),
            ),
            step("nudge", delay(), goto("a")),
            step("b", email("B"), goto("d")),
            step("c", delay(), branch([], "a", "d")),
            step("d", tag("x")),
            step("lost", email("Lost")),
        ),
    )
    await Editor.open(console, "loop")
    await console.review("editor-loop")
