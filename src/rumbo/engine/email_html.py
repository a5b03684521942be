"""The HTML of an email: kept as it was written, and refused if it holds anything that runs."""

import re
from collections.abc import Iterator
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from rumbo.engine.templates import HtmlTemplate

# An unclosed construct runs to the end, as in a browser. That also keeps each search linear.
LIQUID = re.compile(r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)", re.S)
TAG = re.compile(r"""<(/?)([a-z][^\s/>]*)((?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+)""", re.I)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")

_ELEMENTS = {"script", "iframe", "frame", "frameset", "object", "embed", "applet"}
_ADDRESS = re.compile(r"(.*[:-])?(href|src|url|link)|action|formaction|background|poster|to|values")
_SCHEME = r"(javascript:|vbscript:|data:text/html)"
_IN_CSS = re.compile(rf"url\(\s*+['\"]?\s*+{_SCHEME}", re.I)
_MOST_NAMED = 5
# An HTML parser slows down with the square of the elements that are open.
_MOST_ELEMENTS = 20_000


class EmailHtml(HtmlTemplate):
    def __init__(self, source: str) -> None:
        super().__init__(source)
        refuse_what_runs(source)


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def refuse_what_runs(source: str) -> None:
    """Raises a ValueError that names the lines. Comments count: Outlook reads some of them."""
    if source.count("<") - source.count("</") > _MOST_ELEMENTS:
        raise ValueError(f"An email has at most {_MOST_ELEMENTS:,} elements.")
    found: set[tuple[int, str]] = set()
    for html in {LIQUID.sub(_line_breaks, source), LIQUID.sub(_its_literals, source)}:
        for position, what in _scan(html):
            found.add((line_of(html, position), what))
            if len(found) >= _MOST_NAMED:
                break
        found = found or set(_as_a_browser_reads(html))
    if found:
        listed = "; ".join(f"{what} (line {line})" for line, what in sorted(found))
        raise ValueError(f"An email cannot hold {listed}.")


def _line_breaks(liquid: re.Match[str]) -> str:
    return "\n" * liquid[0].count("\n")


def _its_literals(liquid: re.Match[str]) -> str:
    """The text that it could print by itself, as in `default: 'javascript:…'`."""
    literals = "".join(a or b for a, b in _QUOTED.findall(liquid[0]))
    return literals.replace("\n", "") + _line_breaks(liquid)


def _scan(html: str) -> Iterator[tuple[int, str]]:
    for tag in TAG.finditer(html):
        if tag[1]:
            continue
        if tag[2].lower() in _ELEMENTS:
            yield tag.start(), f"<{tag[2].lower()}>"
        for found in _ATTRIBUTE.finditer(html, *tag.span(3)):
            value = unescape(found[2] or found[3] or found[4] or "")
            if what := _judge(found[1].lower(), value):
                yield found.start(), what
    for found in _IN_CSS.finditer(html):
        yield found.start(), f"a {found[1].lower()} link"


def _judge(attribute: str, value: str) -> str | None:
    if re.fullmatch("on[a-z]{3,}", attribute) and value:
        return f"the inline handler {attribute}"
    is_redirect = attribute == "content"
    if is_redirect or _ADDRESS.fullmatch(attribute):
        # Browsers skip spaces and control characters in an address.
        address = re.sub(r"[\x00-\x20]", "", value).lower()
        if found := re.match(r"\d*;url=['\"]?" * is_redirect + _SCHEME, address):
            return f"a {found[1]} link"
    return None


def _as_a_browser_reads(html: str) -> Iterator[tuple[int, str]]:
    """For markup so broken that a real parser sees other tags in it. It knows no positions."""
    for node in LexborHTMLParser(html).css("*"):
        suspects = [(f"<{node.tag}", f"<{node.tag}>")] if node.tag in _ELEMENTS else []
        for name, value in node.attributes.items():
            if what := _judge(name, value or ""):
                suspects.append((name, what))
        for text, what in suspects:
            yield line_of(html, max(html.lower().find(text), 0)), what
            return
