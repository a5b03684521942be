"""The API's description, as a page of the manual."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import orjson

from rumbo.engine.model import Json
from rumbo.site.content import Article

LISTING = Article("docs", "reference/api", "API calls", "Every call of the HTTP API.", "")


def api_reference(description: Json) -> Article:
    schemas = description["components"]["schemas"]
    by_tag = defaultdict(list)
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            lines = _operation(f"{method.upper()} {path}", operation, schemas)
            by_tag[operation["tags"][-1]].append("\n".join(lines))
    index = " · ".join(f"[{tag}](#{tag.lower().replace(' ', '-')})" for tag in sorted(by_tag))
    sections = (f"## {tag}\n\n" + "\n\n".join(by_tag[tag]) for tag in sorted(by_tag))
    lead = "The same as a file: [openapi.json](/openapi.json). See also [the rules](../api.md)."
    return replace(LISTING, body="\n\n".join([lead, index, *sections]))


def _operation(call: str, operation: Json, schemas: Json) -> Iterator[str]:
    yield f"### `{call}`\n\n{operation['summary'].capitalize()}. {operation.get('description', '')}"
    if names := [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]:
        yield f"\nQuery: {_codes(names)}."
    if body := _schema(operation.get("requestBody", {}), schemas):
        if fields := body.get("properties"):
            yield "\n| Field | |\n|---|---|"
        for name, field in (fields or {}).items():
            required = "Required. " if name in body.get("required", ()) else ""
            text = " ".join(field.get("description", "").split()).replace("|", "\\|")
            yield f"| `{name}` | {required}{text} |"
        for sample in body.get("examples", ())[:1]:
            yield f"\n```json\n{orjson.dumps(sample).decode()}\n```"
    status, answer = next(iter(operation["responses"].items()))
    fields = _schema(answer, schemas).get("properties", {})
    if "next" in fields and (item := _resolved(fields["items"]["items"], schemas)):
        yield f"\nAnswers {status} with a list of: {_codes(list(item.get('properties', ())))}."
    else:
        yield f"\nAnswers {status}{f' with: {_codes(list(fields))}' if fields else ''}."


def _codes(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _schema(message: Json, schemas: Json) -> Json:
    content: Json = next(iter(message.get("content", {}).values()), {})
    return _resolved(content.get("schema", {}), schemas)


def _resolved(schema: Json, schemas: Json) -> Json:
    schema = schema.get("anyOf", [schema])[0]
    found: Json = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return found
