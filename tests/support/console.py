"""The console in a real browser."""

import os
from pathlib import Path

from playwright.async_api import expect

from scripts.console import CONSOLE

_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    reportError(new Error(`CSP refused ${event.violatedDirective} at ${event.sourceFile}`)))"""
# Opacity halfway through a fade would count as poor contrast.
_STILL = """() => Promise.allSettled(document.getAnimations()
    .filter((one) => one.effect.getTiming().iterations !== Infinity).map((one) => one.finished))"""


class Console:
    """`page` is Playwright's. `errors` gathers uncaught errors and refusals by the CSP."""

    def __init__(self, page, member=None):
        self.page, self.member, self.errors = page, member, []
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))

    @classmethod
    async def open(cls, browser, url, member=None, **options):
        defaults = {"viewport": {"width": 1360, "height": 860}, "locale": "en-US"}
        context = await browser.new_context(
            base_url=url, reduced_motion="reduce", **defaults | options
        )
        context.set_default_timeout(30_000)
        await context.add_init_script(_REPORT_VIOLATIONS)
        if member:
            await context.add_cookies([member.cookie])
        return cls(await context.new_page(), member)

    async def goto(self, path):
        await self.page.goto(f"/console{path}")
        await self.page.get_by_role("heading").first.wait_for()
        # What is still loading would move things from under a click.
        await self.settled()

    async def first_load_bytes(self):
        """What the home page takes over the network, fonts and data included."""
        await self.goto("/")
        await self.page.wait_for_load_state("networkidle")
        return await self.page.evaluate(
            "performance.getEntries().reduce((sum, one) => sum + (one.transferSize ?? 0), 0)"
        )

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    @property
    def dialog(self):
        return self.page.get_by_role("dialog").last

    async def choose(self, label, option):
        """Picks from one of the kit's drop-down lists."""
        await self.page.get_by_role("textbox", name=label).click()
        await self.page.get_by_role("option", name=option).first.click()

    async def sees(self, text):
        await expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    async def check_accessibility(self, only=None):
        """Fails on what axe-core calls serious or critical."""
        await self.settled()
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate((CONSOLE / "node_modules/axe-core/axe.min.js").read_text())
        options = {"iframes": False, "preload": False, "resultTypes": ["violations"]}
        found = await self.page.evaluate(
            "async (options) => (await axe.run(options)).violations",
            options | ({"runOnly": only} if only else {}),
        )
        serious = [
            f"{rule['id']}: {node['html'][:200]} {node['failureSummary']}"
            for rule in found
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"][:3]
        ]
        assert not serious, "\n".join(serious)

    async def review(self, name):
        """Checks accessibility in both themes, and saves pictures if SCREENSHOTS names a folder."""
        for theme in ("dark", "light"):
            await self.page.emulate_media(color_scheme=theme)
            await self.page.locator(f"html[data-mantine-color-scheme={theme}]").wait_for()
            await self.settled()
            if folder := os.environ.get("SCREENSHOTS"):
                await self.page.screenshot(
                    path=Path(folder, f"{name}-{theme}.png"), caret="initial"
                )
            await self.check_accessibility(["color-contrast"] if theme == "dark" else None)

    async def settled(self):
        await expect(self.page.locator("[aria-busy=true]")).to_have_count(0)
        await self.page.evaluate(_STILL)
