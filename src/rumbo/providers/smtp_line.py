"""Handing messages to a mail server that aiosmtplib has connected and signed in to.

That library cannot pipeline (RFC 2920), which halves the round trips of every message.
"""

import asyncio
from contextlib import suppress
from typing import cast

from aiosmtplib import (
    SMTP,
    SMTPDataError,
    SMTPException,
    SMTPRecipientRefused,
    SMTPResponse,
    SMTPSenderRefused,
    SMTPServerDisconnected,
)

COMMAND_SECONDS = 300
# RFC 5321: giving up sooner after the final dot risks sending the message twice.
_DATA_SECONDS = 600
_LONGEST_REPLY = 100


class Line:
    def __init__(self, client: SMTP) -> None:
        self.takes_utf8 = client.supports_extension("smtputf8")
        self._pipelines = client.supports_extension("pipelining")
        self._transport = cast(asyncio.Transport, client.transport)
        self._replies = asyncio.StreamReader()
        protocol = asyncio.StreamReaderProtocol(self._replies)
        self._transport.set_protocol(protocol)
        protocol.connection_made(self._transport)

    @property
    def is_open(self) -> bool:
        return not self._transport.is_closing()

    async def announce(self, sender: str, to: str) -> None:
        """Everything that comes before the message. A refusal is raised, as aiosmtplib would."""
        utf8 = "" if to.isascii() else " SMTPUTF8"
        commands = (f"MAIL FROM:<{sender}>{utf8}", f"RCPT TO:<{to}>", "DATA")
        replies = await self._ask(*commands if self._pipelines else commands[:1])
        while len(replies) < len(commands) and _all_taken(replies):
            replies += await self._ask(commands[len(replies)])
        if replies[-1].code == 354 and not _all_taken(replies[:2]):
            # It waits for a message that it has refused, and would take any command for that.
            self.close()
        if not _all_taken(replies[:1]):
            raise SMTPSenderRefused(replies[0].code, replies[0].message, sender)
        if not _all_taken(replies[:2]):
            raise SMTPRecipientRefused(replies[1].code, replies[1].message, to)
        if replies[2].code != 354:
            raise SMTPDataError(replies[2].code, replies[2].message)

    async def hand_over(self, message: bytes) -> SMTPResponse:
        """Every line of the message ends in CRLF."""
        self._write(message.replace(b"\n.", b"\n..") + b".\r\n")
        async with asyncio.timeout(_DATA_SECONDS):
            reply = await self._read()
        if reply.code != 250:
            raise SMTPDataError(reply.code, reply.message)
        return reply

    async def reset(self) -> None:
        with suppress(SMTPException, OSError):
            if _all_taken(await self._ask("RSET")):
                return
        self.close()

    async def hang_up(self) -> None:
        with suppress(SMTPException, OSError):
            await self._ask("QUIT", seconds=2)
        self.close()

    def close(self) -> None:
        self._transport.abort()

    async def _ask(self, *commands: str, seconds: float = COMMAND_SECONDS) -> list[SMTPResponse]:
        if not all(map(str.isprintable, commands)):
            raise ValueError("An SMTP command holds a control character.")
        self._write("".join(f"{command}\r\n" for command in commands).encode())
        replies: list[SMTPResponse] = []
        try:
            async with asyncio.timeout(seconds):
                for _ in commands:
                    replies.append(await self._read())
        except (SMTPException, OSError):
            self.close()
            # A server may refuse one command and hang up on the rest.
            if _all_taken(replies):
                raise
        return replies

    def _write(self, data: bytes) -> None:
        if not self.is_open:
            raise SMTPServerDisconnected("The connection is closed.")
        self._transport.write(data)

    async def _read(self) -> SMTPResponse:
        texts = []
        with suppress(ValueError):
            for _ in range(_LONGEST_REPLY):
                line = await self._replies.readline()
                texts.append(line[4:].strip().decode(errors="replace"))
                if line[3:4] != b"-":
                    return SMTPResponse(int(line[:3]), "\n".join(texts))
        raise SMTPServerDisconnected("The server hung up, or does not speak SMTP.")


def _all_taken(replies: list[SMTPResponse]) -> bool:
    return all(reply.code < 300 for reply in replies)
