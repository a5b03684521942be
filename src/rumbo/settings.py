"""The operator's settings, read from RUMBO_* environment variables."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


def _default_data_dir() -> Path:
    return Path("/var/lib/rumbo") if os.geteuid() == 0 else user_data_path("rumbo")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="RUMBO_", env_ignore_empty=True, use_attribute_docstrings=True
    )

    data_dir: Path = Field(default_factory=_default_data_dir)
    """Holds the embedded database and the generated master key."""
    database_url: SecretStr | None = None
    """An outside PostgreSQL (15 or later) to use instead. It needs RUMBO_SECRET_KEY."""
    direct_database_url: SecretStr | None = None
    """PostgreSQL's own address, when RUMBO_DATABASE_URL is that of a pooler such as PgBouncer."""
    secret_key: SecretStr | None = None
    """The master key, 16 characters or more. While rotating: the new one, a comma, the old."""
    public_url: str | None = None
    """The base of links in messages. By default, the address served."""
    allowed_hosts: str = ""
    """Internal `host` or `host:port` entries, with commas, that tenants may reach."""
    stripe_secret_key: SecretStr | None = None
    """Lets customers buy the plans that have a `stripe_price`."""
    stripe_webhook_secret: SecretStr | None = None
    """Of the Stripe endpoint that points at `/stripe/webhook`."""
    stripe_api_url: str = "https://api.stripe.com"
    pool_size: int = Field(10, ge=2)
    """Database connections per process."""
    rate_limit: float = Field(5_000, gt=0)
    """Requests a second that each server takes from a project, with ten seconds' worth at once."""
    metrics_token: SecretStr | None = None
    """Opens `/metrics` to whoever sends it as a bearer token."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
