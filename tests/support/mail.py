import asyncio
import email
import email.policy
import time

from aiosmtpd.smtp import SMTP, AuthResult


class MailServer:
    """A real SMTP server. Replace `on_mail`, `on_rcpt` or `on_data` to return a refusal."""

    def __init__(self, tls=None, starttls=None, password=None):
        self.tls, self.starttls, self.password = tls, starttls, password
        self.pipelining = True
        self.raw, self.recipients, self.times = [], [], []
        self.open, self.connections, self.most_open = set(), 0, 0

    @property
    def messages(self):
        return [email.message_from_bytes(raw, policy=email.policy.default) for raw in self.raw]

    async def on_mail(self, address):
        return None

    async def on_rcpt(self, address):
        return None

    async def on_data(self, envelope):
        return None

    def hang_up(self):
        for connection in list(self.open):
            connection.transport.abort()

    async def handle_EHLO(self, server, session, envelope, hostname, lines):
        session.host_name = hostname
        return [lines[0], *["250-PIPELINING"] * self.pipelining, *lines[1:]]

    async def handle_MAIL(self, server, session, envelope, address, options):
        if refusal := await self.on_mail(address):
            return refusal
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := await self.on_rcpt(address):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if refusal := await self.on_data(envelope):
            return refusal
        self.raw.append(envelope.original_content)
        self.recipients += envelope.rcpt_tos
        self.times.append(time.monotonic())
        return "250 OK"

    def _protocol(self):
        outer = self

        class Counted(SMTP):
            def connection_made(self, transport):
                outer.connections += self not in outer.open
                outer.open.add(self)
                outer.most_open = max(outer.most_open, len(outer.open))
                super().connection_made(transport)

            async def smtp_QUIT(self, arg):
                outer.open.discard(self)
                await super().smtp_QUIT(arg)

            def connection_lost(self, error):
                outer.open.discard(self)
                super().connection_lost(error)

        def authenticate(server, session, envelope, mechanism, login):
            return AuthResult(success=login.password.decode() == self.password, handled=False)

        return Counted(
            self,
            hostname="mail.example.com",
            tls_context=self.starttls,
            authenticator=authenticate if self.password else None,
            auth_required=bool(self.password and self.starttls),
            auth_require_tls=bool(self.starttls),
            enable_SMTPUTF8=True,
        )

    async def __aenter__(self):
        loop = asyncio.get_running_loop()
        self.server = await loop.create_server(self._protocol, "127.0.0.1", 0, ssl=self.tls)
        self.port = self.server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self.server.close()
        self.hang_up()

    def connector(self, **config):
        security = "tls" if self.tls else "starttls" if self.starttls else "none"
        address = {"host": "127.0.0.1", "port": self.port, "security": security}
        return {"type": "smtp", "config": {**address, "from_address": "hi@example.com", **config}}
