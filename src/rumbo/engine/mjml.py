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
# The compiler reads XML. It would stumble on Liquid, Outlook's comments, raw HTML and a lone <.
_NOT_XML = re.compile(
    r"(?<=<mj-raw>)(?!</mj-raw>).+?(?=</mj-raw>|\Z)"
    rf"|{LIQUID.pattern}|<!--\s*+(?:\[if|<!\[endif).*?(?:-->|\Z)|<(?![a-zA-Z/!?])",
    re.S,
)
_STAND_IN = re.compile(r"rumbo-kept-(\d+)-")
# The compiler recurses, and would overflow the stack of the whole process.
_DEEPEST = 60


def is_whole(source: str) -> bool:
    """Rather than only what goes inside `<mj-body>`."""
    return "<mjml" in source


def check_structure(source: str) -> None:
    """Raises a ValueError that names the line, which the compiler's own errors do not."""
    for pattern in (_NOT_XML, _COMMENT):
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
    kept: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        kept.append(found[0])
        return f"rumbo-kept-{len(kept) - 1}-"

    def restored(text: str) -> str:
        return _STAND_IN.sub(lambda found: "".join(kept[int(found[1]) : int(found[1]) + 1]), text)

    masked = _NOT_XML.sub(set_aside, source)
    if not is_whole(masked):
        masked = f"<mjml><mj-body>{masked}</mj-body></mjml>"
    preamble, root, rest = masked.partition("<mjml")
    try:
        return restored(mrml.to_html(root + rest).content)
    except OSError as error:
        if position := re.search(r"position (\d+)", str(error)):
            before = (root + rest).encode()[: int(position[1])].decode(errors="ignore")
            line = restored(preamble + before).count("\n") + 1
            raise ValueError(f"Invalid MJML: something is out of place (line {line}).") from None
        raise ValueError("Invalid MJML: check that each attribute's value is in quotes.") from None
