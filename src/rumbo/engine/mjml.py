"""Turning MJML into HTML, with its Liquid left in place for each reader."""

import re

import mrml

from rumbo.engine.email_html import LIQUID, TAG, line_of
from rumbo.errors import did_you_mean

_NAMES = """
accordion accordion-element accordion-text accordion-title all attributes body breakpoint button
carousel carousel-image class column divider font group head hero image navbar navbar-link preview
raw section social social-element spacer style table text title wrapper
"""
_ELEMENTS = {f"mj-{name}" for name in _NAMES.split()}
_VOID = {"area", "base", "br", "col", "hr", "img", "input", "link", "meta", "source", "wbr"}
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_STAND_IN = re.compile(r"rumbo-liquid-(\d+)-")
# The compiler recurses, and would overflow the stack of the whole process.
_DEEPEST = 60


def is_whole(source: str) -> bool:
    """Rather than only what goes inside `<mj-body>`."""
    return "<mjml" in source


def check_structure(source: str) -> None:
    """Raises a ValueError that names the line, which the compiler's own errors do not."""
    for pattern in (LIQUID, _COMMENT):
        source = pattern.sub(lambda found: "\n" * found[0].count("\n"), source)
    opened: list[re.Match[str]] = []

    def refuse(tag: re.Match[str], problem: str, hint: str = "") -> ValueError:
        return ValueError(f"Invalid MJML: {problem} (line {line_of(source, tag.start())}).{hint}")

    for tag in TAG.finditer(source):
        closes, name, attributes = tag.groups()
        if name == "mj-include":
            raise refuse(tag, "<mj-include> has no files to read", " Use a layout.")
        if name.startswith("mj-") and name not in _ELEMENTS:
            raise refuse(tag, f"there is no <{name}>", did_you_mean(name, _ELEMENTS))
        if name in _VOID or attributes.endswith("/"):
            continue
        if not closes:
            opened.append(tag)
        elif all(other[2] != name for other in opened):
            raise refuse(tag, f"</{name}> closes nothing")
        elif (last := opened.pop())[2] != name:
            raise refuse(last, f"<{last[2]}> is not closed")
        if len(opened) > _DEEPEST:
            raise refuse(tag, f"elements may be nested at most {_DEEPEST} deep")
    if opened:
        raise refuse(opened[-1], f"<{opened[-1][2]}> is not closed")


def to_html(source: str) -> str:
    """Raises a ValueError."""
    check_structure(source)
    liquid: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        liquid.append(found[0])
        return f"rumbo-liquid-{len(liquid) - 1}-"

    # Quotes and < are at home in Liquid, and would end an attribute or begin a tag here.
    masked = LIQUID.sub(set_aside, source).strip()
    if not is_whole(masked):
        masked = f"<mjml><mj-body>{masked}</mj-body></mjml>"
    try:
        html = mrml.to_html(masked[masked.index("<mjml") :]).content
    except OSError as error:
        cause = re.sub(r" in root template.*", "", str(error))
        raise ValueError(f"Invalid MJML: {cause}.") from None
    return _STAND_IN.sub(lambda found: "".join(liquid[int(found[1]) :][:1]), html)
