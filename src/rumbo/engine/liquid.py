"""Rumbo's rules on top of python-liquid: escaping, missing values, time and limits."""

import re
from collections.abc import Callable, Iterator, Sized
from datetime import datetime
from typing import Literal, TextIO
from urllib.parse import quote
from zoneinfo import ZoneInfo

import orjson
from dateutil import parser
from liquid import Environment, RenderContext, Token
from liquid.ast import Node
from liquid.builtin.expressions import FilteredExpression
from liquid.builtin.expressions.primitive import Blank
from liquid.builtin.output import Output, OutputNode
from liquid.builtin.tags.assign_tag import AssignNode, AssignTag
from liquid.builtin.tags.capture_tag import CaptureNode, CaptureTag
from liquid.builtin.tags.echo_tag import EchoTag
from liquid.exceptions import FilterArgumentError, ResourceLimitError, UndefinedError
from liquid.expression import Expression
from liquid.filter import liquid_filter, with_context
from liquid.stringify import to_liquid_string
from liquid.token import TOKEN_EXPRESSION
from liquid.undefined import UNDEFINED, Undefined

from rumbo.engine.paths import dotted

Escaping = Literal["text", "html", "json", "url"]

MAX_LOOP_ITERATIONS = 10_000
MAX_OUTPUT = 1_000_000
# Counted in characters or items that pass through filters, so that no render takes long.
MAX_WORK = 10_000_000
_LOOP_TURN_COST = 100

_KEYWORD_FIELD = re.compile(
    r"""("[^"]*"|'[^']*')|(?<=[\w\]?])\.(true|false|nil|null|empty|blank|and|or|contains|not|in"""
    r"|offset|limit|reversed|cols|continue|with|for|as|if|else|required)(?![\w?-])"
)


class Verbatim(str):
    """Text whose values have already been escaped."""


class Rendering(RenderContext):
    """The state of one render."""

    now: datetime
    zone: ZoneInfo
    missing: str | None = None
    work = 0

    def get(
        self, path: list[object], *, token: Token | None, default: object = UNDEFINED
    ) -> object:
        value = super().get(path, token=token, default=default)
        if value is None or isinstance(value, Undefined):
            # A local that was assigned a missing value carries the name of the original.
            inherited = value.name if isinstance(value, Inherited) else None
            self.missing = self.missing or inherited or dotted(map(str, path))
            # As nil, it can be compared with `blank`.
            return None
        return value

    def filter(self, name: str, token: Token | None) -> Callable[..., object]:
        apply = super().filter(name, token)

        def metered(left: object, *args: object, **kwargs: object) -> object:
            size = _size(left)
            if name == "replace" and len(args) == 2:
                size += str(left).count(str(args[0])) * _size(args[1])
            elif name == "join" and args:
                size *= _size(args[0]) or 1
            self.spend(size + sum(map(_size, args)))
            return apply(left, *args, **kwargs)

        return metered

    def raise_for_loop_limit(self, length: int = 1) -> None:
        super().raise_for_loop_limit(length)
        self.spend(length * _LOOP_TURN_COST)

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise ResourceLimitError("the template does too much work", token=None)


class Inherited(Undefined):
    """The result of computing with a missing value."""


class MissingIsBlank(Blank):
    """In python-liquid a missing value is not `blank`, so `if name != blank` would let it by."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return other is None or other is False or super().__eq__(other)


def _size(value: object) -> int:
    if isinstance(value, range):
        return (value.stop - value.start) * _LOOP_TURN_COST
    if isinstance(value, list):
        return len(value) + sum(len(item) for item in value if isinstance(item, str))
    if isinstance(value, int):
        return value.bit_length() * 10
    return len(value) if isinstance(value, Sized) else 1


def has_default(expression: Expression) -> bool:
    filters = expression.filters if isinstance(expression, FilteredExpression) else None
    return any(one.name == "default" for one in filters or ())


def _evaluate(expression: Expression, context: RenderContext) -> object:
    """The value, or `Inherited` if it rests on a missing one that no `default` covers."""
    assert isinstance(context, Rendering)
    context.missing = None
    value = expression.evaluate(context)
    if context.missing and (value is None or not has_default(expression)):
        return Inherited(context.missing)
    return value


class _Print(OutputNode):
    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        value = _evaluate(self.expression, context)
        if isinstance(value, Inherited):
            raise UndefinedError(f"{value.name} has no value", token=self.token)
        text = to_liquid_string(value, context.autoescape)
        assert isinstance(context.env, Dialect)
        if context.env.escape and not isinstance(value, Verbatim):
            text = context.env.escape(text)
        return buffer.write(text)


class _Assign(AssignNode):
    def render_to_output(self, context: RenderContext, _: TextIO) -> int:
        context.assign(self.name, _evaluate(self.expression, context))
        return 0


class _Capture(CaptureNode):
    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        super().render_to_output(context, buffer)
        if not context.autoescape:
            context.assign(self.name, Verbatim(context.locals[self.name]))
        return 0


@with_context
@liquid_filter
def _date(value: object, pattern: object, *, context: Rendering) -> object:
    """The built-in filter reads the machine's clock and zone."""
    if value is None:
        return ""
    if pattern is None:
        return value
    try:
        instant = _local(value, context).astimezone(context.zone)
    except (ValueError, OverflowError, OSError):
        return value
    # strftime's %s reads the machine's zone too.
    seconds = str(int(instant.timestamp()))
    return instant.strftime("%%".join(p.replace("%s", seconds) for p in str(pattern).split("%%")))


def _local(value: object, context: Rendering) -> datetime:
    if value in ("now", "today"):
        return context.now
    if isinstance(value, int | float) or (isinstance(value, str) and value.isdigit()):
        return datetime.fromtimestamp(float(value), context.zone)
    if not isinstance(value, str):
        raise FilterArgumentError("date needs a date, as text or as seconds", token=None)
    context.spend(len(value) * _LOOP_TURN_COST)
    today = context.now.astimezone(context.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    return parser.parse(value, default=today)


@liquid_filter
def _json(value: object) -> str:
    return Verbatim(orjson.dumps(value, default=lambda _: None).decode())


def _escape_json(text: str) -> str:
    return orjson.dumps(text).decode()[1:-1]


def _escape_url(text: str) -> str:
    if text in (".", ".."):
        raise FilterArgumentError(f"'{text}' cannot be part of an address", token=None)
    return quote(text, safe="")


class Dialect(Environment):
    loop_iteration_limit = MAX_LOOP_ITERATIONS
    output_stream_limit = MAX_OUTPUT
    local_namespace_limit = 8 * MAX_OUTPUT

    def __init__(self, escape: Callable[[str], str] | None = None, html: bool = False) -> None:
        super().__init__(autoescape=html)
        self.escape = escape
        self.add_filter("date", _date)
        self.add_filter("json", _json)
        nodes: dict[str, type[Node]] = {
            Output.name: _Print,
            EchoTag.name: _Print,
            AssignTag.name: _Assign,
            CaptureTag.name: _Capture,
        }
        for name, node in nodes.items():
            setattr(self.tags[name], "node_class", node)  # noqa: B010
        # There are no partials to load, and `cycle` prints past the escaping above.
        for name in ("include", "render", *(("cycle", "tablerow") if escape else ())):
            del self.tags[name]

    def tokenizer(self) -> Callable[[str], Iterator[Token]]:
        tokenize = super().tokenizer()
        return lambda source: map(_with_keywords_as_names, tokenize(source))


def _with_keywords_as_names(token: Token) -> Token:
    """python-liquid cannot read `plan.limit`, but it can read `plan["limit"]`."""
    if token.kind != TOKEN_EXPRESSION:
        return token
    value = _KEYWORD_FIELD.sub(lambda found: found[1] or f'["{found[2]}"]', token.value)
    return token._replace(value=value)


DIALECTS: dict[Escaping, Dialect] = {
    "text": Dialect(),
    "html": Dialect(html=True),
    "json": Dialect(_escape_json),
    "url": Dialect(_escape_url),
}
