from collections.abc import Iterable
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from rumbo.engine.action import Issue, Preset
from rumbo.engine.chat import ChatAction, check_length, write
from rumbo.engine.model import Json, Model
from rumbo.engine.project import World
from rumbo.engine.run import ActionFailed, Turn
from rumbo.engine.templates import Template

_LIMITS = {"header": 60, "body": 1_024, "footer": 60}
_LONGEST_TITLE = 20


class Button(Model):
    id: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=256)]
    """What `reply.button_id` will be. The contact does not see it."""
    title: Template
    """At most 20 characters."""


def _repeated(values: list[str]) -> str | None:
    return next((value for value in values if values.count(value) > 1), None)


class SendInteractive(ChatAction):
    """Ask with up to three buttons, and wait for the answer."""

    action_type = "comms.send_interactive"
    label = "Send buttons"
    response_policy_default = True
    output_schema = {
        **ChatAction.output_schema,
        "comms.last_sent_interactive_id": "string",
        "comms.button_options": "array",
    }
    presets = [
        Preset(
            id="send_buttons",
            label="Send buttons",
            icon="mouse-pointer-click",
            config={"body": "", "buttons": []},
        )
    ]

    body: Template
    header: Template | None = None
    footer: Template | None = None
    buttons: list[Button] = Field(min_length=1, max_length=3)

    @field_validator("buttons")
    @classmethod
    def _distinct(cls, buttons: list[Button]) -> list[Button]:
        for name in ("id", "title"):
            if value := _repeated([getattr(button, name).strip() for button in buttons]):
                raise ValueError(f"Two buttons have the {name} '{value}'.")
        return buttons

    def check(self, world: World) -> Iterable[Issue]:
        yield from super().check(world)
        for name, limit in _LIMITS.items():
            yield from check_length(name, getattr(self, name), limit)
        for position, button in enumerate(self.buttons):
            yield from check_length(f"buttons.{position}.title", button.title, _LONGEST_TITLE)

    def compose(self, turn: Turn, channel: str) -> Json:
        parts = {
            name: write(turn, name, template, limit)
            for name, limit in _LIMITS.items()
            if (template := getattr(self, name))
        }
        titles = [write(turn, f"button '{b.id}'", b.title, _LONGEST_TITLE) for b in self.buttons]
        if title := _repeated(titles):
            raise ActionFailed(f"Two buttons came out with the title '{title}'.")
        if channel == "sms":
            options = [f"{number}. {title}" for number, title in enumerate(titles, start=1)]
            lines = [parts.get("header"), parts["body"], *options, parts.get("footer")]
            parts = {"body": "\n".join(filter(None, lines))}
        buttons = [{"id": b.id, "title": t} for b, t in zip(self.buttons, titles, strict=True)]
        return {**parts, "buttons": buttons}

    def sent(self, delivery_id: str | None, question: Json) -> Json:
        return {"last_sent_interactive_id": delivery_id, "button_options": question["buttons"]}
