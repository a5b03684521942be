from collections.abc import Iterable
from functools import cached_property
from typing import Self

from pydantic import model_validator

from rumbo.engine.action import Preset
from rumbo.engine.email_html import EmailHtml
from rumbo.engine.emails import EmailTemplate, TemplateKey
from rumbo.engine.messages import MessageAction
from rumbo.engine.run import ActionFailed, Outcome, Turn
from rumbo.engine.subscriber import clean_email
from rumbo.engine.templates import Content, Template


class SendEmail(MessageAction):
    """Send an email. The run goes on once it has been sent, or has failed for good."""

    action_type = "comms.send_email"
    label = "Send email"
    channel = "email"
    on_error = "continue"
    input_requirements = ["subscriber.email"]
    presets = [
        Preset(
            id="send_email", label="Send email", icon="mail", config={"subject": "", "html": ""}
        ),
        Preset(
            id="send_email_template",
            label="Send email template",
            icon="layout-template",
            config={"template": ""},
            description="Send a saved template, in the variant for each person's language.",
        ),
    ]

    template: TemplateKey | None = None
    """A saved template, in place of a subject and a body. Its latest version is sent."""
    subject: Template | None = None
    html: EmailHtml | None = None
    text: Template | None = None
    """By default it is derived from the HTML."""
    to: Template | None = None
    """Replaces the subscriber's address."""

    @model_validator(mode="after")
    def _has_a_body(self) -> Self:
        if self.template:
            if self.subject or self.html or self.text:
                raise ValueError("A template has its own subject and body. Give it, or those.")
        elif self.subject is None:
            raise ValueError("Give a subject and a body, or a template.")
        elif self.html is None and self.text is None:
            raise ValueError("Give html, text or both.")
        return self

    @cached_property
    def content(self) -> Content:
        parts = {"subject": self.subject, "html": self.html, "text": self.text}
        return Content({name: part for name, part in parts.items() if part is not None})

    def requirements(self) -> Iterable[str]:
        return () if self.to else self.input_requirements

    def run(self, turn: Turn) -> Outcome:
        return self.send(turn, self.draft(turn, content=self._content(turn)), self._address(turn))

    def _content(self, turn: Turn) -> Content:
        if self.template is None:
            return self.content
        saved: EmailTemplate | None = turn.world.catalog["template"].get(self.template)
        if saved is None:
            # Going on would take the whole audience past this message.
            raise ActionFailed(f"There is no template '{self.template}'.", always_pause=True)
        return saved.content_for(turn.context.get("subscriber", {}).get("locale"))

    def _address(self, turn: Turn) -> str | None:
        if self.to is None:
            own: str | None = turn.context.get("subscriber", {}).get("email")
            return own
        address: str = turn.render(self.to)
        try:
            return clean_email(address) if address.strip() else None
        except ValueError as error:
            raise ActionFailed(f"Cannot write to {address[:300]!r}. {error}") from None
