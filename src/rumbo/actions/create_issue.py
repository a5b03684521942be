from functools import cached_property

from pydantic import Field

from rumbo.engine.action import Preset
from rumbo.engine.messages import SendingAction
from rumbo.engine.model import Name
from rumbo.engine.run import Outcome, Turn
from rumbo.engine.templates import Content, Template


class CreateIssue(SendingAction):
    """Open an issue on GitHub. Its text is shown as typed, and can mention nobody."""

    action_type = "github.create_issue"
    label = "Open a GitHub issue"
    ui_category = "data"
    channel = "github"
    retries = 2
    presets = [
        Preset(
            id="create_issue", label="Open a GitHub issue", icon="circle-dot", config={"title": ""}
        )
    ]

    title: Template
    body: Template
    labels: list[Name] = Field(default_factory=list, max_length=20)

    @cached_property
    def content(self) -> Content:
        return Content({"title": self.title, "body": self.body})

    def run(self, turn: Turn) -> Outcome:
        turn.effects.append(self.draft(turn, {"labels": self.labels}, self.content))
        return None
