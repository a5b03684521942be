import re

import pytest
from playwright.async_api import expect

from tests.support.documents import act, branch, delay, email, goto, step, tag, where, workflow
from tests.support.editor import Editor

VIP = [where("subscriber.tags", "contains", "vip")]
FORKED = workflow(
    step("ask", delay(2), branch(VIP, "gold", "plain")),
    step("gold", email("For the few"), goto("last")),
    step("plain", email("For the many"), goto("last")),
    step("last", tag("greeted")),
)


async def actions_of(api, key="flow"):
    """The draft's cards by their subject, or else by their type."""
    steps = (await api.get(f"/workflows/{key}"))["draft"]["steps"]
    return [
        entry["config"].get("subject", entry["action_type"])
        for one in steps
        for entry in one["actions"]
        if entry["action_type"] != "flow.goto_step"
    ]


async def test_a_marketer_builds_publishes_starts_and_reads_a_branching_journey(api, console):
    people = {"ana": ("Ana <b>López</b>", ["vip"]), "luis": ("Luis", [])}
    for id, (name, tags) in people.items():
        await api.put(
            f"/subscribers/{id}", {"name": name, "email": f"{id}@example.com", "tags": tags}
        )
    page = console.page
    await console.goto("/workflows")
    await console.review("workflows-empty")
    await console.button("New workflow").click()
    await page.get_by_role("textbox", name="Name").fill("Bienvenida, año 1")
    await console.review("workflows-new")
    await console.button("Create").click()
    await expect(page).to_have_url(re.compile("/workflows/bienvenida-ano-1$"))
    editor = Editor(console)

    await editor.canvas.get_by_role("button", name="Add after Trigger").click()
    await console.review("editor-palette")
    await editor.panel.get_by_role("button", name="Wait", exact=True).click()
    await editor.field("Duration").fill("2")
    await editor.panel.get_by_label("Unit").select_option("days")
    await expect(editor.card("2 days")).to_be_visible()
    await console.sees("they would wait until")

    await editor.add("Add after Wait", "Condition")
    await console.button("Add a condition").click()
    await editor.pick("Field", "Tags")
    await editor.field("Value").fill("vip")
    await editor.field("Value").blur()
    await expect(editor.card("Tags include vip")).to_be_visible()
    await console.review("editor-condition")

    await editor.add("“Yes”", "Send email")
    await editor.field("Subject").fill("A gift for ")
    await console.button("Insert a variable in Subject").click()
    await page.keyboard.type("name")
    await page.get_by_role("option", name="Name", exact=True).click()
    await editor.field("Body").fill("<p>Thank you, {{ subscriber.name | default: 'friend' }}.</p>")
    await expect(editor.card("A gift for [Name]")).to_be_visible()
    await console.review("editor-email")

    await editor.add("“No”", "Send email")
    await editor.field("Subject").fill("Our news")
    await console.button("Publish").click()
    await console.sees("Not ready to publish")
    await console.dialog.get_by_role("button", name="Send email").click()
    await editor.field("Body").fill("<p>News</p>")

    await console.button("Publish").click()
    await expect(console.dialog.get_by_text("Added")).to_have_count(4)
    await console.review("editor-publish")
    await console.dialog.get_by_role("button", name="Publish").click()
    await console.sees("Live · v1")

    await console.button("Start").click()
    await console.dialog.get_by_label("Audience").select_option("all")
    await console.sees("2 people")
    await console.review("editor-start")
    await console.button("Start now").click()
    await expect(page).to_have_url(re.compile("/executions/"))
    await api.settle()
    await expect(editor.card("2 days")).to_contain_text("2 here")
    await editor.card("2 days").click()
    await expect(editor.panel.get_by_role("row", name="ana Ana <b>López</b>")).to_be_visible()
    await console.review("execution")

    await api.advance(days=2)
    await expect(editor.card("A gift")).to_contain_text("1 entered")
    await expect(editor.card("Our news")).to_contain_text("1 entered")
    await editor.card("Our news").click()
    await console.button("luis@example.com").click()
    await expect(page.frame_locator("iframe").get_by_text("News")).to_be_visible()
    await page.keyboard.press("Escape")
    await editor.card("Trigger").click()
    await console.link("ana").click()
    await console.sees("Took the branch “Yes”")
    await console.sees("A gift for Ana <b>López</b>")
    await expect(page.frame_locator("iframe").get_by_text("you, Ana <b>López</b>.")).to_be_visible()
    await console.review("run")


async def test_a_viewer_sees_the_cards_and_cannot_change_them(api, open_console):
    await api.publish(FORKED)
    console = await open_console("viewer")
    editor = await Editor.open(console)
    await editor.card("2 days").click()
    await expect(editor.field("Duration")).to_be_disabled()
    await console.page.keyboard.press("Delete")
    for name in ("Add after", "Publish", "Start", "Delete", "Undo"):
        button = console.page.get_by_role("button", name=re.compile(f"^{name}"))
        await expect(button).to_have_count(0)
    await expect(editor.card("2 days")).to_be_visible()
    await console.member.put("/workflows/flow", workflow(delay()), expect=403)
    assert (await api.get("/workflows/flow"))["revision"] == 1


@pytest.mark.parametrize(
    ("button", "kept"), [("Load their draft", "First"), ("Replace it with mine", "Second")]
)
async def test_two_editors_cannot_silently_overwrite_each_other(api, open_console, button, kept):
    await api.put("/workflows/flow", workflow(email("Hello")))
    first, second = [await Editor.open(await open_console("editor")) for _ in range(2)]
    for editor in (first, second):
        await editor.card("Hello").click()
    await first.field("Subject").fill("First")
    await first.saved()
    await second.field("Subject").fill("Second")

    await second.console.sees("Someone else has changed this workflow")
    await expect(second.field("Subject")).to_have_text("Second")
    assert await actions_of(api) == ["First"]
    await second.console.review("editor-conflict")
    await second.console.button(button).click()
    await second.saved()
    await expect(second.card(kept)).to_be_visible()
    assert await actions_of(api) == [kept]


async def test_a_save_whose_answer_was_lost_is_no_conflict(api, console):
    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await api.put("/workflows/flow", workflow(email("Hello")))
    editor = await Editor.open(console)
    await editor.card("Hello").click()
    await console.page.route(re.compile(r"/flow\?revision="), lose_the_answer, times=1)
    await editor.field("Subject").fill("Unanswered")
    await console.sees("could not be saved")
    assert await actions_of(api) == ["Unanswered"]
    await editor.field("Subject").fill("Typed on")
    await editor.saved()
    assert await actions_of(api) == ["Typed on"]


async def test_what_was_typed_offline_is_saved_later_and_on_leaving(api, console):
    await api.put("/workflows/flow", workflow(email("Hello")))
    editor = await Editor.open(console)
    await editor.card("Hello").click()
    await editor.field("Subject").wait_for()
    await console.page.context.set_offline(True)
    await editor.field("Subject").fill("Offline")
    await console.sees("could not be saved")
    await console.page.context.set_offline(False)
    await editor.saved()
    assert await actions_of(api) == ["Offline"]

    await editor.field("Subject").fill("In a hurry")
    await console.link("Workflows").first.click()
    await console.button("New workflow").wait_for()
    assert await actions_of(api) == ["In a hurry"]


async def test_a_fork_is_copied_with_its_branches_to_another_workflow(api, console):
    await api.put("/workflows/flow", FORKED)
    await api.put("/workflows/other", workflow(email("Before"), email("After")))
    editor = await Editor.open(console)
    await editor.card("Condition").click()
    await console.page.keyboard.press("Control+c")

    editor = await Editor.open(console, "other")
    await editor.card("Before").click()
    await console.page.keyboard.press("Control+v")
    await expect(editor.card("For the many")).to_be_visible()
    await editor.saved()

    await api.add_people(1, tags=["vip"])
    await api.post("/workflows/other/publish")
    await api.start(key="other")
    await api.settle()
    assert [one["subject"] for one in await api.messages()] == ["Before", "For the few", "After"]


async def test_cards_are_reordered_added_deleted_and_brought_back(api, console):
    await api.put("/workflows/flow", workflow(email("One"), email("Two"), email("Three")))
    editor, keys = await Editor.open(console), console.page.keyboard

    async def has(*cards):
        await editor.saved()
        assert await actions_of(api) == list(cards)

    plus = editor.canvas.get_by_role("button", name="Add after Trigger")
    await editor.card("Three").hover()
    await console.page.mouse.down()
    to = await plus.bounding_box()
    await console.page.mouse.move(to["x"], to["y"], steps=20)
    await console.page.mouse.up()
    await has("Three", "One", "Two")

    await editor.canvas.focus()
    for key in ("ArrowDown", "ArrowDown", "Alt+ArrowDown"):
        await keys.press(key)
    await has("One", "Three", "Two")
    await keys.press("a")
    await keys.type("wait until")
    await keys.press("Enter")
    await has("One", "Three", "flow.wait_until", "Two")
    await keys.press("Shift+ArrowDown")
    await keys.press("Delete")
    await has("One", "Three")
    await keys.press("Control+z")
    await keys.press("Control+z")
    await keys.press("Control+Shift+z")
    await has("One", "Three", "flow.wait_until", "Two")


async def test_a_version_shows_what_changed_and_can_be_restored(api, console):
    await api.publish(workflow(email("Old"), delay()))
    await api.publish(workflow(email("New"), tag("told")))
    editor = await Editor.open(console)
    await editor.tab("Versions")
    await console.button("Version 2").click()
    await expect(editor.panel).to_contain_text(
        re.compile("Old → New.*Add told.*Added.*1 day.*Removed")
    )
    await console.review("version")
    await editor.tab("Versions")
    await console.button("Version 1").click()
    await console.button("Restore as the draft").click()
    await console.dialog.get_by_role("button", name="Restore").click()
    await expect(editor.card("1 day")).to_be_visible()
    await editor.saved()
    assert await actions_of(api) == ["Old", "flow.delay"]
    assert (await api.get("/workflows/flow"))["version"] == 2


async def test_the_trigger_and_the_settings_have_forms(api, console):
    await api.put("/workflows/flow", workflow(act("flow.end")))
    editor = await Editor.open(console)
    await editor.card("Trigger").click()
    await console.choose("What starts it", "Schedule")
    await editor.panel.get_by_label("Repeat").select_option("weekly")
    await editor.panel.get_by_label("Audience").select_option("all")
    await expect(editor.card("Every Monday at 09:00")).to_be_visible()
    await console.sees("Next starts (America/Guatemala)")
    await console.review("editor-trigger")

    await editor.tab("Settings")
    await console.page.get_by_role("textbox", name="Name").fill("Weekly")
    await console.choose("Rule", "Once")
    await console.page.get_by_role("switch", name="Goal").check(force=True)
    await console.page.get_by_role("textbox", name="Event").fill("purchased")
    await console.page.get_by_role("option", name="purchased").click()
    await editor.saved()
    await console.review("editor-settings")
    saved = await api.get("/workflows/flow")
    assert saved["problems"] == []
    assert saved["draft"] == workflow(
        act("flow.end"),
        name="Weekly",
        trigger={"type": "scheduled", "cron": "0 9 * * 1", "audience": {"all": True}},
        reentry={"rule": "once"},
        goal={"event": "purchased"},
    )
