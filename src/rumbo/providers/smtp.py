import asyncio
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import formataddr
from typing import Annotated, Literal, Self

import idna
from aiosmtplib import (
    SMTP,
    SMTPAuthenticationError,
    SMTPException,
    SMTPRecipientRefused,
    SMTPResponseException,
    SMTPSenderRefused,
)
from pydantic import AfterValidator, Field, model_validator

from rumbo.engine.subscriber import clean_email
from rumbo.providers.base import (
    TEST_TEXT,
    Broken,
    Message,
    Outcome,
    Provider,
    Rejected,
    Retry,
    Secret,
    Sender,
    Sent,
    Throttled,
)
from rumbo.providers.guard import InternalAddress
from rumbo.providers.mime import compose, one_line
from rumbo.providers.network import Network
from rumbo.providers.smtp_line import COMMAND_SECONDS, Line

_CONNECT_SECONDS = 30
_CHECK_SECONDS = 8

_SLOW_DOWN_CODES = (421, 432, 454)
_SLOW_DOWN_STATUSES = ("4.3.2", "4.4.5", "4.7.28")
_STATUS = re.compile(r"[245]\.\d{1,3}\.\d{1,3}")


class Smtp(Provider):
    """Any mail server or relay."""

    provider_type = "smtp"
    label = "SMTP"
    channel = "email"
    destination_fields = ("host", "port", "security")
    sample = {"subject": "A test from Rumbo", "text": TEST_TEXT}

    host: str = Field(pattern=r"^[^\s/@]+$", max_length=253)
    port: int = Field(587, ge=1, le=65_535)
    security: Literal["tls", "starttls", "none"] | None = None
    """By default `tls` on port 465 and `starttls` on any other. Certificates are checked."""
    username: str | None = Field(None, max_length=500)
    password: Secret | None = None
    from_address: Annotated[str, AfterValidator(clean_email)]
    from_name: str | None = Field(None, max_length=200)
    connections: int = Field(10, ge=1, le=1_000)
    """How many may be open at once, over all workers together."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.security = self.security or ("tls" if self.port == 465 else "starttls")
        if not self.from_address.rpartition("@")[0].isascii():
            raise ValueError("The part of from_address before the @ must be ASCII.")
        return self

    @asynccontextmanager
    async def open(self, network: Network) -> AsyncIterator[Sender]:
        pool = _Pool(self, network)
        try:
            yield pool.send
        finally:
            await asyncio.gather(*map(Line.hang_up, pool.idle))

    async def check(self, network: Network) -> Outcome:
        return await _Pool(self, network).check()


class _Pool:
    """Opens connections as sends need them; the outbox limits how many go at once."""

    def __init__(self, config: Smtp, network: Network) -> None:
        self.config, self.network = config, network
        self.idle: list[Line] = []
        self.sender = _ascii_domain(config.from_address)
        self.domain = self.sender.rpartition("@")[2]
        self.from_header = formataddr((one_line(config.from_name or ""), self.sender))

    async def send(self, message: Message) -> Outcome:
        recipient = _ascii_domain(str(message.address))
        data = compose(
            sender=self.from_header,
            to=recipient,
            subject=message.parts["subject"],
            date=message.created_at,
            message_id=f"<{message.id}.rumbo@{self.domain}>",
            html=message.parts.get("html"),
            text=message.parts.get("text"),
            headers=message.parts.get("headers", {}),
        )
        while self.idle:
            # A pooled connection that the server has closed says nothing about this message.
            if outcome := await self._deliver(self.idle.pop(), recipient, data, reused=True):
                return outcome
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                client = await self._connect()
        except (SMTPException, OSError) as error:
            return self._connection_failure(error)
        outcome = await self._deliver(Line(client), recipient, data, reused=False)
        return outcome or Retry("The mail server hung up.")

    async def check(self) -> Outcome:
        """Goes as far as naming the sender and a recipient, which is when servers judge them."""
        host, port = self.config.host, self.config.port
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                (await self.network.dial(host, port)).close()
        except (TimeoutError, ConnectionRefusedError):
            return Broken(
                f"Nothing answers at {host}:{port}. Check the host and the port. If they are right,"
                " the port is blocked, as many hosts do to 25, 465 and 587: try 2525."
            )
        except OSError as error:
            return self._connection_failure(error)
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                client = await self._connect()
        except TimeoutError:
            hint = "If it expects TLS from the start, as port 465 does, set security to 'tls'."
            return Broken(f"{host}:{port} takes the connection, and then says nothing. {hint}")
        except (SMTPException, OSError) as error:
            return self._connection_failure(error)
        try:
            await client.mail(self.sender)
            await client.rcpt(self.sender)
        except SMTPResponseException as error:
            refusal = _refusal(error)
            if isinstance(refusal, Broken):
                refusal.reason += (
                    f" (Check that the domain {self.domain} is verified with this provider,"
                    " and that this login may send from it.)"
                )
            # The sender's address need not be a mailbox.
            if not isinstance(refusal, Rejected) or not refusal.dead_address:
                return refusal
        except (SMTPException, OSError) as error:
            return self._connection_failure(error)
        finally:
            with suppress(SMTPException, OSError):
                await client.quit(timeout=2)
            client.close()
        return Sent()

    async def _connect(self) -> SMTP:
        config = self.config
        client = SMTP(
            hostname=config.host,
            sock=await self.network.dial(config.host, config.port),
            local_hostname=self.domain,
            use_tls=config.security == "tls",
            start_tls=config.security == "starttls",
            tls_context=None if config.security == "none" else self.network.tls,
            timeout=COMMAND_SECONDS,
        )
        try:
            await client.connect()
            await client.ehlo()
            if config.username:
                password = config.password.get_secret_value() if config.password else ""
                await client.login(config.username, password)
        except BaseException:
            client.close()
            raise
        return client

    async def _deliver(self, line: Line, to: str, data: bytes, reused: bool) -> Outcome | None:
        """None if the connection ended before the message was handed over."""
        handed_over = False
        try:
            if not (to.isascii() or line.takes_utf8):
                return Rejected("The mail server does not take addresses with accents.")
            await line.announce(self.sender, to)
            handed_over = True
            answer = await line.hand_over(data)
            return Sent(code=answer.code, response=answer.message[:200])
        except SMTPResponseException as error:
            if error.code == 421:
                line.close()
                if reused and not handed_over:
                    return None
            await line.reset()
            return _refusal(error)
        except (SMTPException, OSError):
            line.close()
            if not handed_over:
                return None
            return Retry("The mail server hung up without confirming.", may_have_arrived=True)
        except BaseException:
            line.close()
            raise
        finally:
            if line.is_open:
                self.idle.append(line)

    def _connection_failure(self, error: Exception) -> Outcome:
        where = f"{self.config.host}:{self.config.port}"
        if isinstance(error, SMTPResponseException) and error.code > 0:
            said = f"{error.code} {error.message}"
            if error.code < 500:
                return Throttled(f"The mail server asks to wait: {said}", code=error.code)
            what = (
                "the username or password" if isinstance(error, SMTPAuthenticationError) else "us"
            )
            return Broken(f"The mail server refused {what}: {said}", code=error.code)
        cause = error.__cause__ or error
        if isinstance(cause, ssl.SSLCertVerificationError):
            return Broken(f"The certificate of {where} is not valid: {cause.verify_message}.")
        if isinstance(cause, ssl.SSLError):
            return Broken(f"{where} does not speak TLS from the start. Try security 'starttls'.")
        if isinstance(error, TimeoutError):
            hint = "The port may be blocked, or need security 'tls' as 465 does."
            return Broken(f"{where} did not answer. {hint}")
        if isinstance(error, InternalAddress):
            return Broken(str(error))
        return Broken(f"Cannot connect to {where}. {error}")


def _refusal(error: SMTPResponseException) -> Outcome:
    code, said = error.code, f"{error.code} {error.message}"
    status = found[0] if (found := _STATUS.match(error.message)) else ""
    at_sender = isinstance(error, SMTPSenderRefused)
    if code in _SLOW_DOWN_CODES or status in _SLOW_DOWN_STATUSES:
        return Throttled(f"The mail server asks to slow down: {said}", code=code)
    if code < 500:
        return Retry(f"The mail server answered {said}", code=code)
    # Some servers judge the sender only once they have heard the recipient.
    if at_sender or code in (530, 535) or status in ("5.1.7", "5.1.8", "5.7.8", "5.7.60"):
        return Broken(f"The mail server refused the sender: {said}", code=code)
    dead = isinstance(error, SMTPRecipientRefused) and status.startswith("5.1.")
    return Rejected(f"The mail server answered {said}", dead_address=dead, code=code)


def _ascii_domain(address: str) -> str:
    if address.isascii():
        return address
    local, _, domain = address.rpartition("@")
    return f"{local}@{idna.encode(domain).decode()}"
