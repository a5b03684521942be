"""The workflow editor, as a person works it."""

from playwright.async_api import expect


class Editor:
    def __init__(self, console):
        self.console, self.page = console, console.page
        self.canvas = self.page.get_by_role("region", name="Workflow canvas")
        self.panel = self.page.locator("[data-panel]")

    @classmethod
    async def open(cls, console, key="flow"):
        await console.goto(f"/workflows/{key}")
        return cls(console)

    def card(self, text):
        return self.canvas.locator("[data-node]").filter(has_text=text)

    def field(self, label):
        return self.panel.get_by_role("textbox", name=label).first

    async def add(self, where, preset):
        """Presses the "+" whose label holds `where`, and picks from the palette."""
        await self.console.button("Fit to the screen").click()
        await self.canvas.get_by_role("button", name=where).last.click()
        await self.panel.get_by_role("button", name=preset, exact=True).click()

    async def pick(self, label, typed, option=None):
        await self.field(label).fill(typed)
        await self.page.get_by_role("option", name=option or typed).first.click()

    async def saved(self):
        await expect(self.page.get_by_text("Draft saved")).to_be_visible()

    async def tab(self, name):
        await self.page.get_by_role("tab", name=name).click()
