"""Writes an email as bytes. `EmailMessage` does the same ten times more slowly."""

import re
from binascii import b2a_qp
from collections.abc import Mapping
from datetime import datetime
from email.header import Header
from email.utils import format_datetime

from selectolax.lexbor import LexborHTMLParser

# Quoted-printable text never holds "=_", so no body can contain this.
_BOUNDARY = b"=_rumbo"
_MAX_SUBJECT = 900

_CONTROLS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]+")
_LINE, _PARAGRAPH = "\ue000", "\ue001"
_MARKS = {
    **dict.fromkeys(("td", "th"), " "),
    **dict.fromkeys(("br", "tr", "div", "li"), _LINE),
    **dict.fromkeys(("p", "h1", "h2", "h3", "h4", "h5", "h6"), _PARAGRAPH),
    **dict.fromkeys(("ul", "ol", "table", "blockquote", "pre", "hr"), _PARAGRAPH),
}
_FOLLOWED_BY_A_MARK = {"td", "th", "tr", "li", "br", "hr"}
_MARKED = ",".join([*_MARKS, "a", "style", "script", "title"])


def one_line(text: str) -> str:
    """Line breaks in people's data must not become headers."""
    return _CONTROLS.sub(" ", text).strip()


def _header_text(name: str, text: str) -> str:
    text = one_line(text)[:_MAX_SUBJECT]
    # A reader would decode text that only looks encoded.
    if text.isascii() and "=?" not in text:
        return text
    return Header(text, "utf-8", header_name=name).encode(linesep="\r\n")


def text_of(html: str) -> str:
    """The plain-text alternative of an HTML email."""
    body = LexborHTMLParser(html).body
    if body is None:
        return ""
    for node in body.css(_MARKED):
        tag = str(node.tag)
        if mark := _MARKS.get(tag):
            node.insert_before(f"{mark}- " if tag == "li" else mark)
            if tag not in _FOLLOWED_BY_A_MARK:
                node.insert_after(mark)
        elif tag != "a":
            node.decompose()
        elif (address := node.attrs.get("href") or "").startswith(
            "http"
        ) and address != node.text():
            node.insert_after(f" ({address})")
    paragraphs = (
        "\n".join(filter(None, map(str.strip, paragraph.split(_LINE))))
        for paragraph in " ".join(body.text().split()).split(_PARAGRAPH)
    )
    return "\n\n".join(filter(None, paragraphs))


def _part(subtype: bytes, text: str) -> bytes:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").encode()
    return b"".join(
        (
            b"Content-Type: text/%b; charset=utf-8\r\n" % subtype,
            b"Content-Transfer-Encoding: quoted-printable\r\n\r\n",
            b2a_qp(lines).replace(b"\n", b"\r\n"),
            b"\r\n",
        )
    )


def compose(
    *,
    sender: str,
    to: str,
    subject: str,
    date: datetime,
    message_id: str,
    html: str | None,
    text: str | None,
    headers: Mapping[str, str],
) -> bytes:
    """`sender` is ready for its header; further `headers` are written literally, on one line."""
    head = (
        f"From: {sender}\r\nTo: {to}\r\nSubject: {_header_text('Subject', subject)}\r\n"
        f"Date: {format_datetime(date)}\r\nMessage-ID: {message_id}\r\nMIME-Version: 1.0\r\n"
        + "".join(f"{name}: {one_line(value)}\r\n" for name, value in headers.items())
    ).encode()
    if html is None:
        return head + _part(b"plain", text or "")
    divider = b"--%b\r\n" % _BOUNDARY
    return b"".join(
        (
            head,
            b'Content-Type: multipart/alternative; boundary="%b"\r\n\r\n' % _BOUNDARY,
            *(divider, _part(b"plain", text_of(html) if text is None else text)),
            *(divider, _part(b"html", html)),
            b"--%b--\r\n" % _BOUNDARY,
        )
    )
