import json
from functools import cache
from urllib.parse import parse_qs

import jwt
from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.receiver import Receiver

_FCM_ERROR = "type.googleapis.com/google.firebase.fcm.v1.FcmError"
_BAD_REQUEST = "type.googleapis.com/google.rpc.BadRequest"


@cache
def _key(_name):
    return rsa.generate_private_key(65537, 2048)


def service_account(token_uri, key="known"):
    pem = _key(key).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {
        "type": "service_account",
        "project_id": "demo",
        "private_key_id": "k1",
        "private_key": pem.decode(),
        "client_email": "push@demo.example.com",
        "token_uri": token_uri,
    }


def fcm_error(status, code=None, message="Something.", field=None, headers=None):
    details = [{"@type": _FCM_ERROR, "errorCode": code}] if code else []
    if field:
        details.append({"@type": _BAD_REQUEST, "fieldViolations": [{"field": field}]})
    error = {"code": status, "message": message, "details": details}
    return web.json_response({"error": error}, status=status, headers=headers)


class FcmServer(Receiver):
    """Google's token exchange and FCM's v1 send. `errors` has a device's next refusals."""

    def __init__(self):
        super().__init__()
        self.pushes, self.errors, self.access_tokens, self.sign_ins = [], {}, set(), 0

    def connector(self, key="known", **config):
        account = service_account(f"{self.url}/token", key)
        return {
            "type": "fcm",
            "config": {"service_account": account, "base_url": self.url} | config,
        }

    async def respond(self, request):
        if request.path == "/token":
            return self._sign_in(parse_qs(request.body.decode()))
        if request.path != "/v1/projects/demo/messages:send":
            return fcm_error(404)
        if request.headers["Authorization"].removeprefix("Bearer ") not in self.access_tokens:
            return fcm_error(401)
        message = request.json["message"]
        [target] = [message[name] for name in ("token", "fid", "topic") if name in message]
        data = message.get("data", {})
        if any(not isinstance(value, str) for value in data.values()) or "from" in data:
            return fcm_error(400, "INVALID_ARGUMENT", field="message.data")
        if len(json.dumps([message.get("notification"), data], ensure_ascii=False).encode()) > 4096:
            return fcm_error(400, "INVALID_ARGUMENT", "Message is too big")
        if self.errors.get(target):
            return self.errors[target].pop(0)
        self.pushes.append(message)
        return web.json_response({"name": f"projects/demo/messages/0:{len(self.pushes)}"})

    def _sign_in(self, form):
        assert form["grant_type"] == ["urn:ietf:params:oauth:grant-type:jwt-bearer"]
        try:
            claims = jwt.decode(
                form["assertion"][0],
                _key("known").public_key(),
                ["RS256"],
                audience="https://oauth2.googleapis.com/token",
                issuer="push@demo.example.com",
            )
        except jwt.InvalidTokenError:
            return web.json_response({"error": "invalid_grant"}, status=400)
        assert claims["scope"] == "https://www.googleapis.com/auth/firebase.messaging"
        assert claims["exp"] - claims["iat"] <= 3600
        self.sign_ins += 1
        self.access_tokens.add(token := f"ya29.{self.sign_ins}")
        return web.json_response({"access_token": token, "expires_in": 3600})
