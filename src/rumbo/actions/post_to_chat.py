from datetime import timedelta
from functools import cached_property

from rumbo.engine.action import Preset
from rumbo.engine.messages import SendingAction
from rumbo.engine.run import Outcome, Turn
from rumbo.engine.templates import Content, Template


class PostToChat(SendingAction):
    """Tell your team in Discord or Slack. The run does not wait for the post."""

    action_type = "chat.post"
    label = "Post to Discord or Slack"
    ui_category = "communication"
    channel = "chat"
    retries = 2
    presets = [
        Preset(
            id="post_to_chat", label="Post to Discord or Slack", icon="hash", config={"text": ""}
        )
    ]

    text: Template
    """It cannot mention anyone. A long text is cut: at 2,000 characters, or 4,000 in Slack."""

    @cached_property
    def content(self) -> Content:
        return Content({"text": self.text})

    def run(self, turn: Turn) -> Outcome:
        post = self.draft(turn, content=self.content)
        post.lifetime = timedelta(days=3)
        turn.effects.append(post)
        return None
