"""Most templates are fixed text with gaps for values, and filling those needs no interpreter."""

from collections.abc import Callable
from dataclasses import dataclass

import markupsafe
from liquid import BoundTemplate
from liquid.ast import Node
from liquid.builtin.content import ContentNode
from liquid.builtin.expressions import FilteredExpression
from liquid.builtin.expressions import Path as LiquidPath
from liquid.builtin.output import OutputNode

from rumbo.engine.liquid import MAX_OUTPUT, Dialect
from rumbo.engine.model import Json
from rumbo.engine.paths import Parts, read


@dataclass(frozen=True, slots=True)
class Outline:
    pieces: list[str | Parts]
    escape: Callable[[str], str]

    @classmethod
    def of(cls, template: BoundTemplate) -> "Outline | None":
        dialect = template.env
        assert isinstance(dialect, Dialect)
        pieces = [piece for node in template.nodes if (piece := _piece(node)) is not None]
        if len(pieces) < len(template.nodes):
            return None
        return cls(pieces, markupsafe.escape if dialect.autoescape else dialect.escape or str)

    def fill(self, values: Json) -> str | None:
        """None leaves it to Liquid, which has the rules for all but some text of a modest size."""
        texts, size = [], 0
        for piece in self.pieces:
            if isinstance(piece, tuple):
                value = read(values, piece)
                if type(value) is not str or not value:
                    return None
                piece = self.escape(value)
            texts.append(piece)
            size += len(piece)
            if size > MAX_OUTPUT // 4:
                return None
        return "".join(texts)


def _piece(node: Node) -> str | Parts | None:
    if type(node) is ContentNode:
        return node.text
    if not (isinstance(node, OutputNode) and type(node.expression) is FilteredExpression):
        return None
    variable, filters = node.expression.left, node.expression.filters or ()
    if not isinstance(variable, LiquidPath):
        return None
    if any(one.name != "default" or len(one.args) != 1 for one in filters):
        return None
    names = tuple(part for part in variable.path if isinstance(part, str))
    return names if len(names) == len(variable.path) else None
