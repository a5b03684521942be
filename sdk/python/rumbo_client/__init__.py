"""A typed client for Rumbo's API."""

from rumbo_client.generated_calls import Rumbo
from rumbo_client.signing import subscriber_token, verify_webhook
from rumbo_client.transport import RumboError

__all__ = ["Rumbo", "RumboError", "subscriber_token", "verify_webhook"]
