"""Small pages that open from a link in a message. They run no script and load nothing."""

from pathlib import Path

from liquid import Environment
from starlette.responses import Response

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
    # The address is the credential.
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}


class PublicPage:
    def __init__(self, liquid: Path) -> None:
        self._template = Environment(autoescape=True).from_string(liquid.read_text("utf-8"))

    def render(self, status: int, /, **values: object) -> Response:
        return Response(self._template.render(values), status, _HEADERS, "text/html")
