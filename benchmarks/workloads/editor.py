"""The workflow editor, in Chromium."""

import time
from statistics import median

from benchmarks.rig import percentile, workload
from benchmarks.workloads.console import owners_console
from tests.support.documents import branch, delay, email, goto, step, tag, where, workflow
from tests.support.editor import Editor

# From each key press or click until the frame after it has been drawn.
_TIME_INPUT = """() => {
    window.lags = [];
    for (const kind of ["keydown", "click"]) addEventListener(kind, ({timeStamp}) =>
        requestAnimationFrame(() => setTimeout(() => lags.push(performance.now() - timeStamp))),
    true);
}"""
_TYPED = ", typed at an ordinary pace"
_DRAWN = """() => document.querySelector("[data-node]") && performance.now()"""


def journey(cards):
    """Forks that rejoin, five cards to each."""
    forks = max(cards // 5, 1)
    steps = []
    for n in range(forks):
        fork = branch([where("subscriber.attributes.score", "gt", n)], f"yes{n}", f"no{n}")
        hello = "{{ subscriber.name | default: 'there' }}"
        steps += [
            step(f"fork{n}", email(f"Letter {n}", f"<p>Hello {hello}, {n}</p>"), delay(), fork),
            step(f"yes{n}", tag(f"high-{n}"), goto(f"fork{n + 1}")),
            step(f"no{n}", email(f"Reminder {n}"), goto(f"fork{n + 1}")),
        ]
    return workflow(*steps, step(f"fork{forks}"))


async def lags(page):
    await page.wait_for_timeout(300)
    return await page.evaluate("lags.splice(0)")


@workload
async def editor(rig):
    """Open a workflow of 200 cards, type in a card, and add and undo cards."""
    cards = rig.size(200)
    await rig.api.put("/workflows/flow", journey(cards))
    async with owners_console(rig) as console:
        page, openings = console.page, []
        for _ in range(4):
            await page.goto("/console/workflows/flow", wait_until="commit")
            openings.append(await (await page.wait_for_function(_DRAWN)).json_value())

        editor = Editor(console)
        await editor.card("Letter 0").click()
        await editor.field("Subject").click()
        await page.evaluate(_TIME_INPUT)
        await page.keyboard.type(_TYPED, delay=120)
        typing = await lags(page)

        adding = []
        for _ in range(5):
            await editor.canvas.get_by_role("button", name="Add after Trigger").click()
            await lags(page)
            await editor.panel.get_by_role("button", name="Tag", exact=True).click()
            adding += await lags(page)
            await console.button("Undo").click()
        await editor.saved()
    first = (await rig.api.get("/workflows/flow"))["draft"]["steps"][0]["actions"][0]
    assert first["config"]["subject"] == f"Letter 0{_TYPED}"

    saves = []
    for _ in range(5):
        started = time.monotonic()
        await rig.api.put("/workflows/flow", journey(cards))
        saves.append((time.monotonic() - started) * 1000)
    return {
        "cards": cards,
        "first_open_ms": round(openings[0]),
        "open_ms": round(median(openings[1:])),
        "keystroke_ms": round(median(typing)),
        "keystroke_p95_ms": round(percentile(typing, 0.95)),
        "add_card_ms": round(median(adding)),
        "save_ms": round(median(saves)),
    }
