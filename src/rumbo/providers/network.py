"""Every connection that leaves for a tenant's address is made here, past the guard."""

import socket
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Annotated

import aiohttp
from aiohappyeyeballs import start_connection
from aiohttp.abc import AbstractResolver, ResolveResult
from pydantic import AfterValidator, Field
from yarl import URL

from rumbo.engine.addresses import web_address
from rumbo.providers.guard import Guard, InternalAddress

_MAX_REDIRECTS = 3
_LONGEST_RETRY_AFTER = 24 * 3600


class Unreachable(Exception):
    """No answer came. The text says why, and never holds the URL: that may be a secret."""

    def __init__(self, reason: str, may_have_arrived: bool) -> None:
        super().__init__(reason)
        self.may_have_arrived = may_have_arrived


@dataclass(slots=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def retry_after(self) -> timedelta | None:
        value = self.headers.get("Retry-After", "").strip()
        try:
            if value.replace(".", "", 1).isdigit():
                seconds = float(value)
            else:
                seconds = (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        except (ValueError, TypeError):
            return None
        return timedelta(seconds=min(max(seconds, 0), _LONGEST_RETRY_AFTER))


WebAddress = Annotated[str, Field(max_length=4_000), AfterValidator(web_address)]


def _family(address: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address else socket.AF_INET


class _GuardedResolver(AbstractResolver):
    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=_family(address),
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self.guard.resolve(host, port)
        ]

    async def close(self) -> None:
        pass


class Network:
    """One per process, so that HTTP connections are kept alive between sends."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=_GuardedResolver(guard)),
            # Tenants share this session, so it must remember nothing.
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": "Rumbo"},
            trust_env=False,
        )

    @cached_property
    def tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()

    async def close(self) -> None:
        await self._http.close()

    async def dial(self, host: str, port: int) -> socket.socket:
        addresses = await self.guard.resolve(host, port)
        return await start_connection(
            [
                (_family(address), socket.SOCK_STREAM, 0, "", (address, port))
                for address in addresses
            ],
            happy_eyeballs_delay=0.25,
        )

    async def request(
        self,
        method: str,
        url: URL,
        headers: Mapping[str, str],
        body: bytes | None = None,
        *,
        seconds: float,
        keep: int = 1_000_000,
        trust_allowed_hosts: bool = False,
        stay: bool = False,
    ) -> Response:
        """Reads at most `keep` bytes of the answer. Raises `Unreachable` if there is none.

        With `trust_allowed_hosts`, a host that the operator lists may sign its own certificate.
        With `stay`, a redirect to another server is the answer, and is not followed.
        """
        timeout = aiohttp.ClientTimeout(total=seconds)
        for _ in range(_MAX_REDIRECTS + 1):
            host = url.raw_host or ""
            trusted = trust_allowed_hosts and self.guard.allows(host, url.port or 0)
            try:
                # aiohttp dials an address written in the URL without asking the resolver.
                self.guard.check_literal(host, url.port or 0)
                async with self._http.request(
                    method,
                    url,
                    headers=headers,
                    data=None if body is None else aiohttp.BytesPayload(body),
                    timeout=timeout,
                    allow_redirects=False,
                    ssl=url.scheme != "https" or (not trusted and self.tls),
                ) as answer:
                    response = Response(answer.status, answer.headers, await _read(answer, keep))
                # Other redirects turn a POST into a GET, which would drop the message.
                if response.status not in (307, 308) or "Location" not in response.headers:
                    break
                target = url.join(URL(response.headers["Location"]))
                if target.origin() != url.origin():
                    if stay:
                        break
                    headers = {k: v for k, v in headers.items() if _is_safe_elsewhere(k)}
                url = target
            except (aiohttp.ClientError, OSError, ValueError) as error:
                raise _unreachable(error, host, seconds) from None
        return response


def _is_safe_elsewhere(header: str) -> bool:
    return header.lower().startswith(("content-type", "user-agent", "x-rumbo-", "webhook-"))


async def _read(answer: aiohttp.ClientResponse, keep: int) -> bytes:
    body = b""
    while len(body) < keep and not answer.content.at_eof():
        body += await answer.content.read(keep - len(body))
    return body


def _unreachable(error: Exception, host: str, seconds: float) -> Unreachable:
    if isinstance(cause := error.__cause__ or error, InternalAddress):
        return Unreachable(str(cause), False)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return Unreachable(f"The certificate of {host} is not valid.", False)
    if isinstance(error, aiohttp.ClientConnectorError):
        return Unreachable(f"Cannot connect to {host}. {error.os_error}", False)
    if isinstance(error, TimeoutError):
        return Unreachable(f"Timeout: {host} did not answer within {seconds:g} s.", True)
    return Unreachable(f"The request to {host} failed ({type(error).__name__}).", True)
