"""Web addresses as tenants type them."""

from yarl import URL


def web_address(text: str) -> str:
    url = URL(text.strip())
    if url.scheme not in ("http", "https") or not url.host or not url.port:
        raise ValueError("Give a whole address that starts with https:// or http://.")
    return text.strip()
