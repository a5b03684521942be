"""Sends an email's links through Rumbo, and adds the picture that tells of its opening."""

import html
import re

from rumbo.consent.unsubscribe_links import at_end_of_body
from rumbo.delivery.deliveries import Delivery, finishing
from rumbo.engine.model import Json
from rumbo.web.links import Tokens

# A token is a third longer than its address, and servers refuse very long ones.
_LINK = re.compile(
    r"""(<a\s(?:[^<>]{0,2000}?\s)?href\s*=\s*)("https?://[^"]{1,2000}"|'https?://[^']{1,2000}')""",
    re.IGNORECASE,
)
_PICTURE = '<img src="{}" width="1" height="1" alt="" style="border:0">'


@finishing(10)
def _track(delivery: Delivery, parts: Json, tokens: Tokens) -> None:
    if not delivery.tracked or "html" not in parts:
        return

    def through_rumbo(link: re.Match[str]) -> str:
        token = tokens.make("click", delivery.id, _unescaped(link[2][1:-1]))
        return f'{link[1]}"{delivery.link_base}/c/{token}"'

    picture = _PICTURE.format(f"{delivery.link_base}/o/{tokens.make('open', delivery.id)}")
    parts["html"] = at_end_of_body(_LINK.sub(through_rumbo, parts["html"]), picture)


def _unescaped(address: str) -> str:
    """As a browser reads an attribute: `&copy=1` is a parameter there, not a sign."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), address).strip()
