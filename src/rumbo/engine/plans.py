"""What an operator lets a project use. A project with no plan may use everything."""

from typing import Literal, get_args

from pydantic import Field

from rumbo.engine.model import Model, Name, example
from rumbo.errors import Refusal

Capability = Literal["email", "push", "sms", "whatsapp", "webhook"]
Feature = Literal["segments", "imports", "broadcasts", "rehearsals", "own_roles", "audit_log"]
Measure = Literal["subscribers", "members", "workflows", "messages_per_month"]

_OPTIONAL = (*get_args(Capability), *get_args(Feature))
_UPGRADE = "To upgrade, open Plan in the console's settings."


class BeyondPlan(Refusal):
    status = 402


class Limits(Model):
    """One that is left out is no limit."""

    subscribers: int | None = Field(None, ge=0, lt=2**62)
    members: int | None = Field(None, ge=1, lt=2**62)
    workflows: int | None = Field(None, ge=0, lt=2**62)
    """Those that are published and switched on."""
    messages_per_month: int | None = Field(None, ge=0, lt=2**62)
    """Per calendar month, in UTC."""


class Plan(Model):
    model_config = example(
        {"name": "Free", "is_default": True, "capabilities": ["email"], "limits": {"members": 2}}
    )

    name: Name
    price: str = Field("", max_length=100)
    """As customers should read it, such as €49 a month."""
    stripe_price: str | None = Field(None, max_length=200)
    """The id of the Stripe price that buys this plan."""
    is_default: bool = False
    """New projects get it, and those whose subscription ends."""
    capabilities: list[Capability] = Field(default=list(get_args(Capability)))
    """The channels that it may send on."""
    features: list[Feature] = Field(default=list(get_args(Feature)))
    limits: Limits = Field(default_factory=Limits)

    def objection(self, need: str, amount: int = 1) -> str | None:
        """The one check: why the plan does not allow this capability, feature or amount."""
        words = need.replace("_", " ")
        if need in get_args(Measure):
            limit = getattr(self.limits, need)
            if limit is not None and amount > limit:
                return f"The {self.name} plan is limited to {limit:,} {words}. {_UPGRADE}"
        elif need in _OPTIONAL and need not in (*self.capabilities, *self.features):
            return f"The {self.name} plan does not include {words}. {_UPGRADE}"
        return None
