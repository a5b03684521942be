import time
from collections.abc import Mapping
from typing import Any

import jwt
from standardwebhooks import Webhook


def subscriber_token(signing_secret: str, external_id: str, seconds: int = 3_600) -> str:
    """Lets an app that holds the public key act as this subscriber. Make it on your server."""
    return jwt.encode({"sub": external_id, "exp": int(time.time()) + seconds}, signing_secret)


def verify_webhook(secret: str, body: bytes, headers: Mapping[str, str]) -> Any:
    """The JSON of a raw body. Raises unless Rumbo signed it in the last five minutes."""
    key = secret if secret.startswith("whsec_") else secret.encode()
    return Webhook(key).verify(body, dict(headers))
