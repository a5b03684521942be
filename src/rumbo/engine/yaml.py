"""YAML as people type it. What is typed is never changed on the way in.

So `09:00`, `no`, `2027-03-01`, `007` and `+50255550142` are text, and the field that gets one
decides what it means. A number is a number only if it would be printed back the same.
"""

import json
import re
from collections import Counter
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import SafeRepresenter

from rumbo.errors import Invalid

MAX_YAML_BYTES = 2_000_000
_MOST_VALUES = 50_000
_TAG = "tag:yaml.org,2002:"
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?(e[+-][0-9]+)?")
_GLUED_COMMENT = re.compile(r":?[ \t]+(#[^\s#]\S*)")
_RETYPE = "Retype the no-break spaces, which YAML does not take for spaces."
_CURLY_QUOTED = re.compile("[\u201c\u2018][^\u201d\u2019]*[\u201d\u2019]")
# What some reader of YAML 1.1 would take for another type.
_MISREAD = re.compile(r"(?i)y|n|yes|no|on|off|[-+.0-9][-+.:_0-9a-z ]*")


def read_yaml(source: bytes, is_json: bool = False) -> Any:
    if len(source) > MAX_YAML_BYTES:
        raise Invalid(f"YAML may take at most {MAX_YAML_BYTES:,} bytes.")
    try:
        text = source.decode(json.detect_encoding(source))
    except UnicodeDecodeError as error:
        line = source.count(b"\n", 0, error.start) + 1
        raise Invalid(f"line {line}: This is not UTF-8. Save the file as UTF-8.") from None
    try:
        if is_json:
            return json.loads(text, object_pairs_hook=_without_repeats)
        yaml = YAML(typ="safe", pure=True)
        yaml.Composer = _Composer
        node = yaml.compose(text)
        return node and _Reader(text).value(node)
    except json.JSONDecodeError as error:
        raise Invalid(f"line {error.lineno}: This is not valid JSON: {error.msg}.") from None
    except MarkedYAMLError as error:
        raise Invalid(_explain(error, text)) from None
    except YAMLError as error:
        raise Invalid(f"This is not valid YAML: {str(error).splitlines()[0]}.") from None
    except RecursionError:
        raise Invalid("The values are nested too deeply, or one contains itself.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).most_common(1):
        if count > 1:
            raise Invalid(f"'{name}' is given twice.")
    return dict(pairs)


def _explain(error: MarkedYAMLError, text: str) -> str:
    mark = error.problem_mark or error.context_mark
    line = "".join(text.splitlines()[mark.line : mark.line + 1])
    hint = ""
    if "\t" in line[: mark.column + 1]:
        hint = " Indent with spaces, not tabs."
    elif "\xa0" in "".join(text.splitlines()[max(mark.line - 1, 0) : mark.line + 1]):
        hint = f" {_RETYPE}"
    elif line.startswith("```"):
        hint = " Remove the Markdown fence."
    elif "{{" in line or "{%" in line or line.count(": ") > 1:
        hint = " Put the value in quotes."
    return f"line {mark.line + 1}: This is not valid YAML: {error.problem}.{hint}"


class _Composer(Composer):
    """Stops early, as parsing is slow."""

    _values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._values += index is not None
        if self._values > _MOST_VALUES:
            raise Invalid(f"YAML may hold at most {_MOST_VALUES:,} values.")
        return super().compose_node(parent, index)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._values, self._characters = text, 0, 0

    def _count(self, node: Node) -> None:
        self._values += 1
        if isinstance(node, ScalarNode):
            self._characters += len(node.value)
        elif isinstance(node, MappingNode):
            self._characters += sum(len(key.value) for key, _ in node.value)
        if self._values > _MOST_VALUES or self._characters > MAX_YAML_BYTES:
            most = f"{_MOST_VALUES:,} values or {MAX_YAML_BYTES:,} characters"
            raise Invalid(f"With its aliases, the file has more than {most}.")

    def value(self, node: Node) -> Any:
        self._count(node)
        if not str(node.tag).startswith(_TAG):
            raise _refusal(node, f"YAML takes '{node.tag}' for a tag. Put the value in quotes.")
        if isinstance(node, MappingNode):
            return self._mapping(node)
        if isinstance(node, SequenceNode):
            return [self.value(item) for item in node.value]
        assert isinstance(node, ScalarNode)
        return node.value if node.style else self._plain(node)

    def _plain(self, node: Node) -> Any:
        text: str = node.value
        if node.tag != f"{_TAG}str" and _NUMBER.fullmatch(text):
            number = int(text) if text.lstrip("-").isdigit() else float(text)
            return number if repr(number) == text else text
        if node.tag != f"{_TAG}str" and text and text.lower() in _WORDS:
            return _WORDS[text.lower()]
        if _CURLY_QUOTED.fullmatch(text):
            raise _refusal(node, "YAML does not take curly quotes for quotes. Use straight ones.")
        if text:
            self._check_not_cut(node)
        return text or None

    def _check_not_cut(self, node: Node) -> None:
        if cut := _GLUED_COMMENT.match(self._text, node.end_mark.index):
            advice = "Put the value in quotes, or a space after the #."
            raise _refusal(node, f"YAML takes '{cut[1]}' for a comment. {advice}")

    def _mapping(self, node: MappingNode) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, ScalarNode):
                raise _refusal(key, "Put a value that starts with {{ in quotes.")
            if key.tag == f"{_TAG}merge":
                bases = self.value(item)
                for base in reversed(bases if isinstance(bases, list) else [bases]):
                    if not isinstance(base, dict):
                        raise _refusal(key, "Only mappings can be merged with <<.")
                    merged |= base
            elif not key.style and key.value != key.value.strip():
                raise _refusal(key, _RETYPE)
            elif key.value in own:
                raise _refusal(key, f"'{key.value}' is given twice.")
            elif node.flow_style and item.value == "" and not item.style:
                raise _refusal(key, f"'{key.value}' has no value. Put text with a comma in quotes.")
            else:
                own[key.value] = self.value(item)
                if item.value == "":
                    self._check_not_cut(key)
        return merged | own


def _refusal(node: Node, message: str) -> Invalid:
    return Invalid(f"line {node.start_mark.line + 1}: {message}")


class _Writer(SafeRepresenter):
    def ignore_aliases(self, _data: Any) -> bool:
        return True

    def _text(self, text: str) -> Any:
        block = "\n" in text and text.replace("\n", "").isprintable()
        quoted = not text.isprintable() or _MISREAD.fullmatch(text) or _CURLY_QUOTED.fullmatch(text)
        style = "|" if block else '"' if quoted else None
        return self.represent_scalar(f"{_TAG}str", text, style=style)


_Writer.add_representer(str, _Writer._text)


def write_yaml(value: Any) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _Writer
    yaml.default_flow_style, yaml.width = False, 1_000_000
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(value, text := StringIO())
    return text.getvalue()
