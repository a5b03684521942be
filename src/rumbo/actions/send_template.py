import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from rumbo.engine.action import Issue, Preset
from rumbo.engine.chat import ChatAction, check_length, write
from rumbo.engine.model import Json, Model, find, widget
from rumbo.engine.project import World
from rumbo.engine.run import Turn
from rumbo.engine.templates import Template

_LIMITS = {"header": 60, "body": 1_024, "button": 2_000}
_MEDIA = ("image", "video", "document")

Write = Callable[[str, Template, int], str]
"""Makes the final text of a value, given what to call it and its limit."""


def _spelt(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text.strip()):
            raise ValueError(advice)
        return text.strip()

    return AfterValidator(check)


TemplateName = Annotated[
    str,
    _spelt(r"[a-z0-9_]{1,512}", "Give a template's name: small letters, digits and underscores."),
]
LanguageCode = Annotated[
    str, _spelt(r"[a-z]{2,3}(_[A-Za-z]{2,4})?", "Give a language code, such as es or es_MX.")
]


class Parameter(Model):
    type: Literal["text", "payload", "image", "video", "document"] = "text"
    parameter_name: str | None = Field(None, max_length=200)
    """For a template whose variables have names instead of numbers."""
    text: Template | None = None
    payload: Template | None = None
    """What `reply.button_id` will be when this quick reply is tapped."""
    link: Template | None = None
    """The address of the image, video or document."""

    @model_validator(mode="after")
    def _has_its_value(self) -> Self:
        if getattr(self, self._field) is None:
            raise ValueError(f"A parameter of the type '{self.type}' needs {self._field}.")
        return self

    @property
    def _field(self) -> str:
        return "link" if self.type in _MEDIA else self.type

    def rendered(self, write: Write, what: str, limit: int) -> Json:
        is_link = self.type in _MEDIA
        value = write(what, getattr(self, self._field), 2_000 if is_link else limit)
        # WhatsApp refuses line breaks, tabs and runs of spaces here.
        value = re.sub(r"\s+", " ", value)
        named = {"parameter_name": self.parameter_name} if self.parameter_name else {}
        return {"type": self.type, self.type: {"link": value} if is_link else value, **named}


class Component(Model):
    type: Literal["header", "body", "button"]
    sub_type: Literal["quick_reply", "url"] | None = None
    index: int | None = Field(None, ge=0, le=9)
    """The button's position, from 0."""
    parameters: list[Parameter] = Field(default_factory=list, max_length=100)

    @model_validator(mode="after")
    def _names_its_button(self) -> Self:
        if self.type == "button" and (self.sub_type is None or self.index is None):
            raise ValueError("A button needs sub_type and index.")
        return self

    def rendered(self, write: Write) -> Json:
        parameters = [
            parameter.rendered(write, f"variable {number} of the {self.type}", _LIMITS[self.type])
            for number, parameter in enumerate(self.parameters, start=1)
        ]
        fixed = self.model_dump(exclude={"parameters"}, exclude_none=True)
        return {**fixed, "parameters": parameters}


def template_payload(name: str, language: str, components: list[Component], write: Write) -> Json:
    rendered = [component.rendered(write) for component in components]
    return {"template": {"name": name, "language": {"code": language}, "components": rendered}}


class SendTemplate(ChatAction):
    """Send an approved WhatsApp template: all that gets through after 24 hours of silence."""

    action_type = "comms.send_template"
    label = "Send template"
    is_free_text = False
    output_schema = {**ChatAction.output_schema, "comms.last_sent_template_name": "string"}
    presets = [
        Preset(
            id="send_template",
            label="Send template",
            icon="message-square-text",
            config={"template_name": "", "language_code": "es"},
        )
    ]

    template_name: Annotated[TemplateName, widget("whatsapp-template")]
    language_code: LanguageCode
    """As the template was approved: es is not es_MX."""
    components: Annotated[list[Component], widget("whatsapp-variables")] = Field([], max_length=12)
    """The values of the template's variables."""

    def check(self, world: World) -> Iterable[Issue]:
        yield from super().check(world)
        for position, component in enumerate(self.components):
            for field, template in find(component, Template, f"components.{position}"):
                if field.endswith(".text"):
                    yield from check_length(field, template, _LIMITS[component.type])

    def compose(self, turn: Turn, channel: str) -> Json:
        return template_payload(
            self.template_name, self.language_code, self.components, partial(write, turn)
        )

    def offered(self, payload: Json) -> None:
        return None

    def sent(self, delivery_id: str | None, question: Json) -> Json:
        return {"last_sent_template_name": self.template_name}
