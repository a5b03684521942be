import base64
import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import TypeAdapter, ValidationError

from rumbo.audience.event_routes import Reporting
from rumbo.audience.trust import signed_in
from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.errors import Fault, Refusal
from rumbo.identity.calls import Call, Timestamp
from rumbo.identity.tracking import Sender, track
from rumbo.projects.keys import claim_of_key
from rumbo.web.access import caller_of
from rumbo.web.apps import FOR_APPS
from rumbo.web.callers import Claim, credential
from rumbo.web.paging import Answer
from rumbo.web.routing import api_router

router = api_router("Segment's tracking API", prefix="/v1")

MAX_CALLS = 2_500

_timestamp = TypeAdapter[Timestamp](Timestamp)
_ANA = {"userId": "cust-41", "messageId": "6f1c"}
_EXAMPLES: dict[str, Json] = {
    "identify": _ANA | {"anonymousId": "anon-9", "traits": {"email": "ana@example.com"}},
    "track": _ANA | {"event": "Order Paid", "properties": {"total": 15.5}},
    "alias": _ANA | {"previousId": "anon-9"},
    "page": _ANA | {"name": "Pricing"},
    "screen": _ANA | {"name": "Cart"},
    "group": _ANA | {"groupId": "shop-7"},
}


class Tracked(Answer):
    success: bool = True
    errors: list[Fault]
    """The calls and traits that were left out. All the rest is stored."""


async def _read_body(request: Request) -> Json:
    raw = await request.body()
    try:
        # This reader lets NaN and broken characters through, to be refused call by call.
        body = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Refusal("The body must be a JSON object.")
    request.state.write_key = str(body.get("writeKey"))
    return body


Body = Annotated[Json, Depends(_read_body)]


@credential
def _write_key(request: Request) -> Claim | None:
    """As the user name of Basic authentication, or in the body."""
    if (key := getattr(request.state, "write_key", None)) is None:
        return None
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            key = base64.b64decode(encoded).decode().partition(":")[0]
    return claim_of_key(key)


def _taking(example: Json) -> Json:
    call: Json = Call.model_json_schema() | {"required": []}
    batch = {"type": "array", "items": call | {"required": ["type"]}, "maxItems": MAX_CALLS}
    body = {"type": "object", "properties": {"batch": batch}} if "batch" in example else call
    schema = body | {"examples": [example]}
    return {**FOR_APPS, "requestBody": {"content": {"application/json": {"schema": schema}}}}


async def _track(request: Request, tx: Tx, body: Json, calls: list[Any]) -> list[list[Fault]]:
    caller, sent_at = caller_of(request), None
    with suppress(ValidationError):
        sent_at = _timestamp.validate_python(body.get("sentAt"))
    sender = Sender(caller, await signed_in(request, tx) if caller.public else None)
    return await track(tx, sender, calls, sent_at)


@router.post("/batch", openapi_extra=_taking({"batch": [{"type": "track", **_EXAMPLES["track"]}]}))
async def track_batch(request: Request, body: Body, tx: Reporting) -> Tracked:
    """Answers 200 even if some calls are refused, since clients discard a batch on any 4xx."""
    calls = body.get("batch")
    if not isinstance(calls, list) or len(calls) > MAX_CALLS:
        raise Refusal(f"The body needs a batch: a list of at most {MAX_CALLS:,} calls.")
    errors = [
        Fault(path=f"batch.{position}.{fault.path}".rstrip("."), message=fault.message)
        for position, faults in enumerate(await _track(request, tx, body, calls))
        for fault in faults
    ]
    return Tracked(errors=errors)


def _single(kind: str) -> Callable[..., Coroutine[Any, Any, Tracked]]:
    async def track_one(request: Request, body: Body, tx: Reporting) -> Tracked:
        """The same as a batch of one."""
        [faults] = await _track(request, tx, body, [body | {"type": kind}])
        return Tracked(errors=faults)

    return track_one


for _kind, _example in _EXAMPLES.items():
    router.post(f"/{_kind}", name=f"track_{_kind}", openapi_extra=_taking(_example))(_single(_kind))
