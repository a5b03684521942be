"""Values that are well formed and still break programs, and documents that hold one."""

import random
from functools import reduce
from operator import getitem

TEXTS = [
    *("", " ", "\0", "-1", "2147483648", str(2**63 - 1), "nan", "²", "%", "\\", "a\r\nb"),
    *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "{{ x", "(captured)"),
    "http://[",
    # Too long for an index, even compressed.
    random.Random(1).randbytes(2_000).hex(),
]
VALUES = [*TEXTS, "\ud800", None, True, 0, -1, 2**31, 2**63 - 1, 1e308, 5e-324, [], {}, [[]], [""]]


def _branches(schema, root):
    if "$ref" in schema:
        schema = reduce(getitem, schema["$ref"].split("/")[1:], root)
    options = schema.get("anyOf") or schema.get("oneOf")
    return [one for option in options for one in _branches(option, root)] if options else [schema]


def variations(value, schema, root):
    """Copies of `value` that differ in one place, or have one more of the schema's fields."""
    yield from VALUES
    branches = _branches(schema, root)
    if isinstance(value, dict):
        fields = {k: v for one in branches for k, v in one.get("properties", {}).items()}
        for name in {**value, **fields}:
            for changed in variations(value.get(name), fields.get(name, {}), root):
                yield value | {name: changed}
        if not fields:
            yield from (value | {name: "x"} for name in TEXTS)
    elif isinstance(value, list) and value:
        items = next((one["items"] for one in branches if "items" in one), {})
        yield from ([changed, *value[1:]] for changed in variations(value[0], items, root))
        yield value * 2
    elif any("items" in one for one in branches):
        yield from ([item] for item in VALUES)
