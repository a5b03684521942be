from pydantic import Field

from rumbo.engine.model import Json
from rumbo.providers.team_chat import TeamChat


class Discord(TeamChat):
    """Posts to a Discord channel, through one of its webhooks."""

    provider_type = "discord"
    label = "Discord"
    max_characters = 2_000
    # Without it, Discord answers 204 even for a post that it did not save.
    query = {"wait": "true"}

    rate_per_second: float | None = Field(2, ge=0.001, le=1_000_000)
    """Over all workers together."""

    def post_of(self, text: str) -> Json:
        return {"content": text, "allowed_mentions": {"parse": []}}
