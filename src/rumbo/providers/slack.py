import html

from pydantic import Field

from rumbo.engine.model import Json
from rumbo.providers.team_chat import TeamChat


class Slack(TeamChat):
    """Posts to a Slack channel, through an incoming webhook."""

    provider_type = "slack"
    label = "Slack"
    max_characters = 4_000

    rate_per_second: float | None = Field(1, ge=0.001, le=1_000_000)
    """Over all workers together."""

    def post_of(self, text: str) -> Json:
        # Every mention is written between < and >.
        return {"text": html.escape(text, quote=False)}
