"""What `/openapi.json` says beyond each route's own signature."""

from collections.abc import Iterable

from fastapi.routing import APIRoute
from starlette.routing import BaseRoute

from rumbo.engine.model import Json
from rumbo.web.access import permission_of
from rumbo.web.apps import SUBSCRIBER_TOKEN

_IDEMPOTENCY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "The call takes effect once in 24 hours, and repeats get the first answer.",
    "schema": {"type": "string", "maxLength": 255, "examples": ["order-1042-receipt"]},
}
_TOKEN = {
    "name": SUBSCRIBER_TOKEN,
    "in": "header",
    "description": "With a public key, for a known subscriber: a JWT that your server signs.",
    "schema": {"type": "string"},
}
_BY_NAME = {
    **dict.fromkeys(("external_id", "subscriber"), "cust-41"),
    **dict.fromkeys(("email", "address", "member", "seller"), "ana@example.com"),
    **dict.fromkeys(("key", "workflow"), "welcome"),
    "phone": "+50255550142",
    "timezone": "America/Guatemala",
    "locale": "es",
    "tags": "vip",
    "channel": "email",
    "step": "greet",
    "object": "order",
    "record_id": "A-17",
}
_BY_FORMAT = {
    "date-time": "2027-01-04T15:00:00Z",
    "date": "2027-01-04",
    "uuid": "6f1c2a9e-3b7d-4c58-9a10-5e2f8d4b7c63",
}
_BY_TYPE = {"integer": 1, "number": 1.0, "boolean": False}


def completed(description: Json, routes: Iterable[BaseRoute]) -> Json:
    """With each call's scope, the shared headers, and an example of each answer."""
    needs = {one.name: permission_of(one.dependant) for one in routes if isinstance(one, APIRoute)}
    schemas = description["components"]["schemas"]
    for operations in description["paths"].values():
        for method, operation in operations.items():
            if permission := needs.get(operation["operationId"]):
                operation["x-scope"] = permission.name
                headers = [_IDEMPOTENCY] * (method == "post")
                headers += [_TOKEN] * ("x-public-key" in operation)
                operation["parameters"] = [*operation.get("parameters", ()), *headers]
            for status, answer in operation["responses"].items():
                if (content := answer.get("content", {}).get("application/json")) is None:
                    continue
                if status == "4XX":
                    answer["content"] = {"application/problem+json": content}
                else:
                    content["example"] = _example(content["schema"], "", schemas)
    return description


def _example(schema: Json, name: str, schemas: Json, depth: int = 0) -> object:
    """Shows an answer's shape. It is made from the schema, so it cannot fall out of date."""
    if "$ref" in schema:
        return _example(schemas[schema["$ref"].rpartition("/")[2]], name, schemas, depth)
    if given := schema.get("examples") or schema.get("enum"):
        return given[0]
    if "const" in schema or "default" in schema:
        return schema.get("const", schema.get("default"))
    if options := schema.get("anyOf") or schema.get("oneOf"):
        is_left_empty = {"type": "null"} in options and name not in _BY_NAME
        return None if is_left_empty else _example(options[0], name, schemas, depth)
    match schema.get("type"):
        case "object":
            fields = schema.get("properties", {}).items()
            return {key: _example(field, key, schemas, depth + 1) for key, field in fields}
        case "array":
            places = schema.get("prefixItems") or [schema.get("items", {})] * (depth < 3)
            return [_example(place, name, schemas, depth) for place in places]
        case "string":
            return _BY_FORMAT.get(schema.get("format", "")) or _BY_NAME.get(name, "…")
    return schema.get("minimum", _BY_TYPE.get(schema.get("type", "")))
