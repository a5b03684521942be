"""Encryption of stored secrets and of the tokens in links."""

import base64
import hmac
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

import orjson
from cryptography.exceptions import InvalidTag
from cryptography.fernet import Fernet, MultiFernet
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

# People must be able to leave, whatever has happened to the key.
_OUTLASTS_A_LEAK = "unsubscribe"


class Vault:
    def __init__(self, key: str, *former: str) -> None:
        """Former keys still unseal. Anyone may hold them, so their links are not believed."""
        keys = [one.encode() for one in (key, *former)]
        derived = (hmac.digest(key, b"rumbo vault", "sha256") for key in keys)
        self._cipher = MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in derived])
        self._token_ciphers = [AESSIV(hmac.digest(key, b"rumbo links", "sha256")) for key in keys]

    def seal(self, value: Any) -> bytes:
        return self._cipher.encrypt(orjson.dumps(value))

    def unseal(self, sealed: bytes) -> Any:
        """Raises `InvalidToken` if none of the keys sealed it."""
        return orjson.loads(self._cipher.decrypt(sealed))

    def make_token(self, purpose: str, project_id: UUID, values: Sequence[object]) -> str:
        """The same values give the same token, so a message can be written again as it left."""
        plain = project_id.bytes + orjson.dumps(values)
        sealed = self._token_ciphers[0].encrypt(plain, [purpose.encode()])
        return base64.urlsafe_b64encode(sealed).rstrip(b"=").decode()

    def read_token(self, purpose: str, token: str) -> tuple[UUID, list[Any]] | None:
        """None unless this vault made it, for this purpose."""
        for cipher in self._token_ciphers[: None if purpose == _OUTLASTS_A_LEAK else 1]:
            with suppress(InvalidTag, ValueError):
                sealed = base64.urlsafe_b64decode(token + "==")
                # Base64 has spare bits, which would give one token several spellings.
                if base64.urlsafe_b64encode(sealed).rstrip(b"=").decode() == token:
                    plain = cipher.decrypt(sealed, [purpose.encode()])
                    return UUID(bytes=plain[:16]), orjson.loads(plain[16:])
        return None
