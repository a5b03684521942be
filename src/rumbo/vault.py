"""Encryption of stored secrets under the master key."""

import base64
import hmac
from typing import Any

import orjson
from cryptography.fernet import Fernet, MultiFernet

from rumbo.errors import SetupError

_SHORTEST_KEY = 16


class Vault:
    def __init__(self, master_keys: str) -> None:
        keys = [key.strip().encode() for key in master_keys.split(",")]
        if min(map(len, keys)) < _SHORTEST_KEY:
            raise SetupError(
                f"RUMBO_SECRET_KEY needs {_SHORTEST_KEY} characters or more. "
                "Make one with: openssl rand -base64 32"
            )
        derived = (hmac.digest(key, b"rumbo vault", "sha256") for key in keys)
        self._cipher = MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in derived])

    def seal(self, value: Any) -> bytes:
        return self._cipher.encrypt(orjson.dumps(value))

    def unseal(self, sealed: bytes) -> Any:
        """Raises `InvalidToken` if none of the master keys sealed it."""
        return orjson.loads(self._cipher.decrypt(sealed))
