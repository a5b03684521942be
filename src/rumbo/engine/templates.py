"""Liquid text in a config, and the content of a message."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from typing import Annotated, Any, ClassVar
from uuid import UUID
from zoneinfo import ZoneInfo

import orjson
from liquid import RenderContext
from liquid.ast import Node
from liquid.builtin.expressions import BooleanExpression, FilteredExpression, StringLiteral
from liquid.builtin.expressions import Path as LiquidPath
from liquid.builtin.expressions.primitive import Blank, IntegerLiteral
from liquid.builtin.output import OutputNode
from liquid.exceptions import LiquidError, LoopIterationLimitError, OutputStreamLimitError
from liquid.expression import Expression
from liquid.output import LimitedStringIO
from pydantic import AfterValidator

from rumbo.engine.liquid import (
    DIALECTS,
    MAX_LOOP_ITERATIONS,
    MAX_OUTPUT,
    Escaping,
    MissingIsBlank,
    Rendering,
    has_default,
)
from rumbo.engine.model import Json, Marked, Name, widget
from rumbo.engine.outline import Outline
from rumbo.engine.paths import Parts, pick, read
from rumbo.errors import did_you_mean

_COMPUTED = ("size", "first", "last")
_NEVER_FAILING = ("default", "upcase", "downcase", "capitalize", "strip", "escape", "url_encode")
# Whether these fail depends on the type of their value alone.
_FAILING_BY_TYPE = (
    *_NEVER_FAILING,
    *("append", "prepend", "remove", "lstrip", "rstrip", "truncate", "truncatewords", "slice"),
    *("split", "first", "last", "size", "date", "json"),
)
_CLOCK = ("now", "today")
# The lexer takes minutes over what is never closed. Here that matches an empty last group.
_CONSTRUCT = re.compile(
    r"\{%-?\s*+(raw|doc)\s*+-?%\}.*?(\{%-?\s*+end\1\s*+-?%\}|\Z)"
    r"|\{\{.*?(\}\}|\Z)|\{%.*?(%\}|\Z)",
    re.S,
)


class RenderError(Exception):
    """One message cannot be written. The text names the cause."""


class Template(Marked):
    """Liquid whose values are printed as they are."""

    widget = "liquid"
    max_length = 500_000
    escaping: ClassVar[Escaping] = "text"

    def __init__(self, source: str) -> None:
        dialect = DIALECTS[self.escaping]
        _check_closed(source)
        try:
            self._parsed = dialect.from_string(str(source))
            analysis = self._parsed.analyze()
        except LiquidError as error:
            raise ValueError(f"Invalid Liquid: {_explain(error)}") from None
        except RecursionError:
            raise ValueError("Invalid Liquid: it is nested too deeply.") from None
        for name in analysis.filters.keys() - dialect.filters.keys():
            hint = did_you_mean(name, dialect.filters)
            raise ValueError(f"Invalid Liquid: there is no filter '{name}'.{hint}")
        for node in _nodes(self._parsed.nodes, RenderContext(self._parsed)):
            for expression in _within(node.expressions()):
                if type(expression) is Blank:
                    expression.__class__ = MissingIsBlank
        used = (variable.segments for found in analysis.globals.values() for variable in found)
        self.paths = {path for path in map(_fixed_part, used) if path and path[0] not in _CLOCK}
        self._reads_clock = any(name in analysis.globals for name in _CLOCK)

    def render(self, values: Json, now: datetime, zone: ZoneInfo) -> str:
        if self._outline and (text := self._outline.fill(values)) is not None:
            return text
        return self.interpret(values, now, zone)

    @cached_property
    def _outline(self) -> Outline | None:
        # An address refuses some values, and the error names their line.
        return None if self._reads_clock or self.escaping == "url" else Outline.of(self._parsed)

    def interpret(self, values: Json, now: datetime, zone: ZoneInfo) -> str:
        if self._reads_clock:
            local = now.astimezone(zone)
            values = {**values, "now": local.isoformat("T", "seconds"), "today": str(local.date())}
        context = Rendering(self._parsed, globals=values)
        context.now, context.zone = now, zone
        output = LimitedStringIO(MAX_OUTPUT, newline="")
        try:
            self._parsed.render_with_context(context, output)
        except LiquidError as error:
            raise RenderError(_explain(error)) from None
        except (ArithmeticError, ValueError, TypeError, LookupError) as error:
            raise RenderError(f"a filter cannot use its value: {error}") from None
        return output.getvalue()

    def _computations(self, but: tuple[str, ...]) -> list[Expression]:
        """What does more than ask whether a value is there, or print it through these filters."""
        nodes = _nodes(self._parsed.nodes, RenderContext(self._parsed))
        return [e for node in nodes for e in node.expressions() if not _is_harmless(node, e, but)]

    @cached_property
    def computed_paths(self) -> set[Parts]:
        """The paths on whose value, and not just its presence and type, a failure may depend."""
        used = {path for one in self._computations(_FAILING_BY_TYPE) for path in _paths(one)}
        return used & self.paths

    def unguarded_paths(self) -> set[Parts]:
        """What is printed with neither a `default` nor a test anywhere in the template."""
        printed: set[Parts] = set()
        tested: set[Parts] = set()
        for node in _nodes(self._parsed.nodes, RenderContext(self._parsed)):
            for expression in node.expressions():
                if not isinstance(node, OutputNode):
                    tested.update(_paths(expression))
                elif not has_default(expression):
                    printed.update(_paths(expression))
        return (printed - tested) & self.paths


class HtmlTemplate(Template):
    widget = "liquid-html"
    escaping = "html"


class JsonTemplate(Template):
    widget = "liquid-json"
    escaping = "json"


class UrlTemplate(Template):
    widget = "liquid-url"
    escaping = "url"


def _with_templates(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_templates(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_templates(item) for item in value]
    return Template(value) if isinstance(value, str) else value


# Named JSON values in which all text is Liquid.
Fields = Annotated[dict[Name, Annotated[Any, AfterValidator(_with_templates)]], widget("fields")]

_TEMPLATES = {kind.escaping: kind for kind in (Template, HtmlTemplate, JsonTemplate, UrlTemplate)}


def _check_closed(source: str) -> None:
    for found in _CONSTRUCT.finditer(source):
        if not found[found.lastindex or 0]:
            line = source.count("\n", 0, found.start()) + 1
            opened = found[1] or found[0][:2]
            raise ValueError(f"Invalid Liquid: '{opened}' is never closed (line {line})")


def _explain(error: LiquidError) -> str:
    message = str(error.message)
    if isinstance(error, LoopIterationLimitError):
        message = f"loops may repeat at most {MAX_LOOP_ITERATIONS:,} times"
    elif isinstance(error, OutputStreamLimitError):
        message = f"the output may be at most {MAX_OUTPUT:,} bytes"
    token = error.token
    if token is None or token.start_index < 0:
        return message
    line = token.source.count("\n", 0, token.start_index) + 1
    return f"{message} (line {line})"


def _fixed_part(segments: Iterable[object]) -> Parts:
    """A variable's path as far as it is known before rendering."""
    fixed = takewhile(lambda part: isinstance(part, str) and part not in _COMPUTED, segments)
    return tuple(map(str, fixed))


def _is_harmless(node: Node, expression: Expression, filters: tuple[str, ...]) -> bool:
    if isinstance(node, OutputNode) and isinstance(expression, FilteredExpression):
        if any(one.name not in filters for one in expression.filters or ()):
            return False
    elif type(expression) is not BooleanExpression:
        return False
    return all(
        len(_fixed_part(part.path)) == len(part.path) > 1
        if isinstance(part, LiquidPath)
        else isinstance(part, StringLiteral | IntegerLiteral)
        for part in expression.children()
    )


def _nodes(nodes: Iterable[Node], context: RenderContext) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _nodes(node.children(context), context)


def _within(expressions: Iterable[Expression]) -> Iterator[Expression]:
    for expression in expressions:
        yield expression
        yield from _within(expression.children())


def _paths(expression: Expression) -> Iterator[Parts]:
    return (
        _fixed_part(part.path) for part in _within([expression]) if isinstance(part, LiquidPath)
    )


class Content:
    """The templates of a message, by part. It is stored once, however many people receive it."""

    def __init__(self, parts: dict[str, Template], origin: Json | None = None) -> None:
        self.parts = parts
        self.origin = origin
        """The saved template and the versions that it was compiled from."""
        paths = {path for template in parts.values() for path in template.paths}
        self.paths = sorted(p for p in paths if not any(p[:n] in paths for n in range(len(p))))

    @cached_property
    def source(self) -> str:
        parts = {name: [part.escaping, str(part)] for name, part in self.parts.items()}
        return orjson.dumps([parts, self.origin]).decode()

    @cached_property
    def digest(self) -> UUID:
        return UUID(bytes=hashlib.sha256(self.source.encode()).digest()[:16])

    def values(self, context: Json) -> Json:
        """All that rendering will read, and no more."""
        values = pick(context, self.paths)
        if "workflow" in values:
            # The one namespace that changes in place as the run goes on.
            values["workflow"] = deepcopy(values["workflow"])
        return values

    @cached_property
    def _printed(self) -> set[Parts] | None:
        if any(template._computations(_NEVER_FAILING) for template in self.parts.values()):
            return None
        return {path for template in self.parts.values() for path in template.paths}

    def surely_renders(self, values: Json) -> bool:
        """A quick look, for those who want no text. If not, only rendering will tell."""
        printed = self._printed
        return printed is not None and all(read(values, path) is not None for path in printed)

    def render(self, values: Json, now: datetime, zone: ZoneInfo) -> dict[str, str]:
        rendered = {}
        for name, template in self.parts.items():
            try:
                rendered[name] = template.render(values, now, zone)
            except RenderError as error:
                raise RenderError(f"Cannot write the {name}: {error}.") from None
        return rendered


def load_content(source: str) -> Content:
    parts, origin = orjson.loads(source)
    return Content(
        {name: _TEMPLATES[escaping](text) for name, (escaping, text) in parts.items()}, origin
    )
