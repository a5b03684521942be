from itertools import combinations

from playwright.async_api import expect

from tests.support.documents import act, branch, email, goto, on_event, step, tag, where, workflow
from tests.support.editor import Editor

ONBOARDING = workflow(
    step(
        "welcome",
        email("Welcome, {{ subscriber.name | default: 'friend' }}"),
        act(
            "flow.wait_for_event",
            event="project_created",
            timeout_duration=2,
            timeout_unit="days",
            on_timeout_step="nudge",
        ),
        branch([where("subscriber.attributes.plan", "eq", "team")], "team", "solo"),
    ),
    step("team", email("Invite your teammates"), goto("done")),
    step("solo", act("comms.send_push", title="Three tips for your project"), goto("done")),
    step("done", tag("activated")),
    step("nudge", act("flow.wait_until", time="09:00"), email("Need a hand getting started?")),
    name="Trial onboarding",
    trigger=on_event("signed_up"),
)


def overlap(a, b):
    return all(
        a[start] < b[start] + b[length] and b[start] < a[start] + a[length]
        for start, length in (("x", "width"), ("y", "height"))
    )


async def test_branches_a_timeout_and_a_join_are_drawn_apart(api, open_console):
    """Its screenshot is docs/images/editor.png."""
    await api.put("/project", {"name": "Acme"})
    await api.publish(ONBOARDING)
    console = await open_console("owner", viewport={"width": 1600, "height": 1000})
    editor = await Editor.open(console)
    await editor.card("plan is team").click()
    await expect(editor.field("Value")).to_have_value("team")
    for way in ("It happened", "Nothing in 2 days", "Yes", "No"):
        await expect(editor.canvas.get_by_text(way, exact=True)).to_be_visible()
    boxes = [await card.bounding_box() for card in await editor.card("").all()]
    assert len(boxes) == 9
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    await console.review("editor")


async def test_a_loop_names_the_card_that_it_returns_to(api, console):
    again = step("again", email("Reminder"), act("flow.wait_until", time="09:00"), goto("again"))
    await api.put("/workflows/flow", workflow(again))
    editor = await Editor.open(console)
    await expect(editor.card("Go to step")).to_contain_text("Send email: Reminder")
    await expect(editor.canvas.locator("path[data-loop][data-dashed]")).to_have_count(1)
