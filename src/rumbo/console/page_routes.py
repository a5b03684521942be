import gzip
import mimetypes
import secrets
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse

from rumbo.errors import NotFound

router = APIRouter(include_in_schema=False)

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; font-src 'self';"
    " img-src 'self' data: blob: https:; media-src 'self' blob:; connect-src 'self';"
    " frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A message keeps its looks, and can do nothing.
_FRAME_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline' https:; img-src data: http: https:;"
    " font-src data: https:; form-action 'none'; frame-ancestors 'self'; sandbox allow-same-origin"
)
_NO_SNIFFING = {"X-Content-Type-Options": "nosniff"}


def _page(html: str, policy: str, referrer: str) -> Response:
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": referrer}
    return HTMLResponse(html, headers=headers | _NO_SNIFFING | {"Cache-Control": "no-store"})


@cache
def _asset(name: str, compressed: bool) -> bytes:
    """A file's name holds its hash, so what is kept here is never stale."""
    if name not in {file.name for file in STATIC.glob("assets/*")}:
        raise NotFound("The console has no such file.")
    content = (STATIC / "assets" / name).read_bytes()
    return gzip.compress(content) if compressed else content


@router.get("/console")
async def lead_to_console() -> Response:
    return RedirectResponse("/console/")


@router.get("/console/assets/{name}")
def get_asset(request: Request, name: str) -> Response:
    compressed = "gzip" in request.headers.get("accept-encoding", "")
    headers = _NO_SNIFFING | {
        "Cache-Control": "public, max-age=31536000, immutable",
        "Vary": "Accept-Encoding",
        **({"Content-Encoding": "gzip"} if compressed else {}),
    }
    return Response(_asset(name, compressed), 200, headers, mimetypes.guess_type(name)[0])


@router.get("/console/frame")
async def get_frame() -> Response:
    """The empty page in which the console shows a message."""
    return _page("<!doctype html>", _FRAME_POLICY, "no-referrer")


@router.api_route("/console/{_screen:path}", methods=["GET", "HEAD"])
def get_console() -> Response:
    """Every screen is the same page, whose script reads the address."""
    index = STATIC / "index.html"
    if not index.exists():
        return PlainTextResponse("The console has not been built: run `make console`.", 503)
    nonce = secrets.token_urlsafe(16)
    html = index.read_text().replace("CSP_NONCE", nonce)
    return _page(html, _POLICY.format(nonce=nonce), "same-origin")
