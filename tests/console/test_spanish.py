import json
import re

from playwright.async_api import expect

from rumbo.engine.action import ACTIONS
from rumbo.engine.trigger import TRIGGERS
from scripts.console import CONSOLE
from tests.support.documents import delay, email, workflow


def _texts(strings, prefix=""):
    for key, value in strings.items():
        if isinstance(value, dict):
            yield from _texts(value, f"{prefix}{key}.")
        else:
            yield re.sub(r"_(zero|one|many|other)$", "", prefix + key)


def test_every_english_string_has_a_spanish_one():
    files = list(CONSOLE.glob("src/**/en.json"))
    assert files
    for file in files:
        english, spanish = (
            set(_texts(json.loads(one.read_text()) | {"server": {}}))
            for one in (file, file.with_name("es.json"))
        )
        assert english == spanish, file.parent.name


def test_every_card_and_trigger_has_a_spanish_name():
    files = CONSOLE.glob("src/**/es.json")
    listed = {text for file in files for text in json.loads(file.read_text()).get("server", {})}
    presets = [preset for action in ACTIONS.values() for preset in action.presets]
    names = {one.label for one in (*ACTIONS.values(), *TRIGGERS.values(), *presets)}
    assert names - listed == set()


async def test_cards_forms_and_problems_are_in_spanish(api, open_console):
    await api.put("/workflows/flow", workflow(email("Hola, {{ subscriber.nmae }}"), delay(45)))
    console = await open_console("editor", locale="es-GT")
    await console.goto("/workflows/flow")
    await console.page.locator("[data-node]").filter(has_text="Enviar correo").click()
    await expect(console.page.get_by_role("textbox", name="Asunto")).to_be_visible()
    await console.sees("proporciona subscriber.nmae. ¿Querías decir 'subscriber.name'?")
    await console.button("2 problemas").click()
    await console.sees("Una espera dura como máximo 30 días.")
    await console.review("editor-spanish")
