"""Keeps the addresses that tenants supply away from the operator's own network."""

import asyncio
import re
import socket
from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from yarl import URL

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


class InternalAddress(OSError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"Internal address not allowed: {host}. The operator can add it to "
            "RUMBO_ALLOWED_HOSTS, or allow it now with `rumbo hosts allow`."
        )


def is_public(address: str) -> bool:
    try:
        ip = ip_address(address.partition("%")[0])
    except ValueError:
        # Such as 127.1 or 2130706433, which sockets would accept.
        return False
    if isinstance(ip, IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS
    if inner := _embedded_ipv4(ip):
        return is_public(str(inner))
    return ip.is_global and ip in _GLOBAL_UNICAST


def _embedded_ipv4(ip: IPv6Address) -> IPv4Address | None:
    if ip in _NAT64:
        return IPv4Address(int(ip) & 0xFFFFFFFF)
    return ip.ipv4_mapped or ip.sixtofour


def read_entry(text: str) -> str:
    """A `host` or `host:port`, spelt as the guard compares it."""
    text = text.strip()
    if text.count(":") > 1 and not text.startswith("["):
        text = f"[{text}]"
    url = URL(f"//{text}") if re.fullmatch(r"[\w.:\[\]-]+", text) else URL()
    if not url.raw_host:
        raise ValueError("Give a host or host:port, such as n8n.intranet or 10.0.0.5:5678.")
    return str(url.host_port_subcomponent)


class Guard:
    def __init__(self, allowed: Iterable[str]) -> None:
        self.allowed = {entry.strip().lower() for entry in allowed}
        self.added: Collection[str] = ()
        """What the operator has allowed while Rumbo runs, as last read."""

    def allows(self, host: str, port: int) -> bool:
        """Whether the operator has listed this host."""
        host = host.lower().rstrip(".")
        names = (host, f"[{host}]", f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        return any(name in self.allowed or name in self.added for name in names)

    def check(self, host: str, port: int, addresses: Iterable[str]) -> None:
        """One internal address among a name's is enough to refuse it."""
        if self.allows(host, port):
            return
        if not all(is_public(address) or self.allows(address, port) for address in addresses):
            raise InternalAddress(host)

    def check_literal(self, host: str, port: int) -> None:
        """Refuses what can be told without a look-up: an internal address written as such."""
        if ":" in host or host.replace(".", "").isdigit():
            self.check(host, port, [host])
        elif host.rstrip(".") == "localhost":
            self.check(host, port, ["127.0.0.1"])

    async def resolve(self, host: str, port: int) -> list[str]:
        """The addresses to dial. Resolving the name again could give others."""
        try:
            loop = asyncio.get_running_loop()
            found = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (socket.gaierror, UnicodeError):
            raise OSError(f"The name {host} does not resolve.") from None
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        self.check(host, port, addresses)
        return addresses
