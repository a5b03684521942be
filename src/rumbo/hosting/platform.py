"""The operator's settings for the public face of an installation."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from rumbo.db.runtime import Tx
from rumbo.engine.model import Model, Name, example
from rumbo.providers.network import WebAddress


class StatusFeed(Model):
    name: Name
    url: WebAddress
    format: Literal["statuspage", "google", "meta"] = "statuspage"
    product: Name | None = None
    """For a feed that covers many, such as Cloud Messaging or whatsapp-business-api."""


class Platform(Model):
    model_config = example({"name": "Acme Messaging", "open_sign_up": True})

    name: Name = "Rumbo"
    """On the site, and in the platform's emails."""
    tagline: Annotated[str, Field(max_length=300)] = (
        "Campaigns, conversations, approvals and webhooks, in journeys that your team can change."
    )
    open_sign_up: bool = False
    """Anyone who proves an email address can make a project, on the default plan."""
    status_feeds: list[StatusFeed] = Field(default_factory=list, max_length=20)
    """Providers whose incidents the status page shows."""

    @field_validator("status_feeds")
    @classmethod
    def _named_apart(cls, feeds: list[StatusFeed]) -> list[StatusFeed]:
        if len({feed.name for feed in feeds}) < len(feeds):
            raise ValueError("Give each feed a name of its own.")
        return feeds


async def load_platform(system: Tx | None) -> Platform:
    stored = system and await system.fetchval("SELECT settings FROM platform_settings")
    return Platform.model_validate(stored or {})


async def save_platform(system: Tx, platform: Platform) -> None:
    await system.execute(
        "INSERT INTO platform_settings (settings) VALUES ($1)"
        " ON CONFLICT (project_id) DO UPDATE SET settings = $1",
        platform.model_dump(exclude_defaults=True),
    )
