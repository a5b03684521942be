"""The way out that every marketing email carries: one-click headers and a visible link."""

from rumbo.consent.wording import WORDING, language_of
from rumbo.delivery.deliveries import Delivery, finishing
from rumbo.engine.model import Json
from rumbo.web.links import Tokens

PURPOSE = "unsubscribe"
# What a message writes as the address of its own link. Without one it gets a footer.
PLACEHOLDER = "rumbo:unsubscribe"

_OWN_LINKS = (f'href="{PLACEHOLDER}"', f"href='{PLACEHOLDER}'")
_FOOTER = (
    '<p style="margin:24px 0;text-align:center;font:12px Arial,sans-serif">'
    '<a href="{}" style="color:#667085">{}</a></p>'
)


@finishing(20)
def _add_the_way_out(delivery: Delivery, parts: Json, tokens: Tokens) -> None:
    # It names the address, so it outlives the history and follows merged subscribers.
    token = tokens.make(PURPOSE, delivery.address, delivery.topic, delivery.id)
    url = f"{delivery.link_base}/u/{token}"
    parts["headers"] = {
        "List-Unsubscribe": f"<{url}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    add_link(parts, url, delivery.locale)


def add_link(parts: Json, url: str, locale: str | None) -> None:
    label = WORDING[language_of(locale)]["footer"]
    if (html := parts.get("html")) is not None:
        own = html
        if PLACEHOLDER in html:
            for link in _OWN_LINKS:
                own = own.replace(link, f'href="{url}"')
        parts["html"] = own if own != html else at_end_of_body(html, _FOOTER.format(url, label))
    if (text := parts.get("text")) is not None:
        own = text.replace(PLACEHOLDER, url)
        parts["text"] = own if own != text else f"{text.rstrip()}\n\n{label}: {url}\n"


def at_end_of_body(html: str, addition: str) -> str:
    before, end, after = html.rpartition("</body>")
    return f"{before}{addition}{end}{after}" if end else html + addition
