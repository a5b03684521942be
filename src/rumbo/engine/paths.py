"""Paths into a run's context, such as `zauru.recent.items[0].number`."""

import re
from collections.abc import Iterable
from typing import Any

from rumbo.engine.model import Json, Marked

Parts = tuple[str | int, ...]

_PART = re.compile(r"""(?:^|\.)([^.\[\]{}]+)|\[(\d{1,9})\]|\["([^"]+)"\]|\['([^']+)'\]""")


class Path(Marked):
    widget = "path"

    def __init__(self, text: str) -> None:
        self.parts = _split(text.strip())

    def read(self, context: Json) -> Any:
        return read(context, self.parts)


def _split(text: str) -> Parts:
    matches = list(_PART.finditer(text))
    if not matches or sum(len(match[0]) for match in matches) != len(text):
        raise ValueError(f"'{text}' is not a path. Write it like subscriber.attributes.plan.")
    parts = [int(m[2]) if m[2] else m[1] or m[3] or m[4] for m in matches]
    if parts[:2] == ["subscriber", "events"] and len(parts) > 3:
        # Nothing lies below an event's time, so further dots belong to its name.
        return ("subscriber", "events", dotted(parts[2:]))
    return tuple(parts)


def dotted(parts: Iterable[str | int]) -> str:
    return ".".join(map(str, parts))


def read(value: Any, parts: Parts) -> Any:
    """The value at a path, or None. Null and absent are the same thing: missing."""
    for part in parts:
        if type(value) is dict:
            value = value.get(part)
        elif type(value) is list and type(part) is int and -len(value) <= part < len(value):
            value = value[part]
        elif type(value) is list and part == "size":
            value = len(value)
        else:
            return None
    return value


def pick(context: Json, paths: Iterable[Parts]) -> Json:
    """A copy of the context that holds only these paths, none of which may contain another."""
    picked: Json = {}
    for parts in paths:
        source, target = context, picked
        for part in map(str, parts):
            value = source.get(part)
            if value is None:
                break
            if type(value) is not dict or len(parts) == 1:
                target[part] = value
                break
            source, target, parts = value, target.setdefault(part, {}), parts[1:]
    return picked
