"""Real servers that count what they take, and hang, reset or throttle when told to."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress

from aiohttp import web

from tests.support.receiver import Received, Receiver
from tests.support.resend import ResendServer, resend_error


class Moods:
    """How one provider treats the requests to come."""

    def __init__(self):
        self.script, self.hang_seconds, self.usual_seconds = [], 0, 0
        self.struck = {}
        """By message. None is struck twice, or it could rightly run out of tries."""
        self.answering = asyncio.Event()
        self.answering.set()
        self.unanswered = Counter()
        """By the sender's port."""

    def fault_for(self, message):
        if self.script and message not in self.struck:
            self.struck[message] = self.script.pop()
            return self.struck[message]
        return None

    async def linger(self, fault, transport):
        """Between taking a message and saying so: the moment in which a repeat is born."""
        if fault == "reset":
            transport.abort()
        elif fault == "hang":
            await asyncio.sleep(self.hang_seconds)
        elif self.usual_seconds:
            await asyncio.sleep(self.usual_seconds)
        elif not self.answering.is_set():
            self.unanswered[transport.get_extra_info("peername")[1]] += 1
            await self.answering.wait()

    def answer_again(self):
        self.unanswered.clear()
        self.answering.set()


class Mail:
    """An SMTP server, which cannot tell a repeat. aiosmtpd would take most of a core."""

    def __init__(self):
        self.moods = Moods()
        self.taken = defaultdict(list)
        """By recipient: the port that each copy came from."""

    async def _talk(self, reader, writer):
        writer.write(b"220 chaos\r\n")
        port, recipient = writer.get_extra_info("peername")[1], None
        with suppress(OSError, asyncio.IncompleteReadError):
            while line := await reader.readline():
                verb, answer = line[:4].upper(), b"250 OK"
                if verb == b"EHLO":
                    answer = b"250-chaos\r\n250 PIPELINING"
                elif verb == b"RCPT":
                    recipient = line.decode().partition("<")[2].partition("@")[0]
                elif verb == b"QUIT":
                    answer = b"221 Bye"
                elif verb == b"DATA":
                    writer.write(b"354 Go on\r\n")
                    await reader.readuntil(b"\r\n.\r\n")
                    if (fault := self.moods.fault_for(recipient)) == "throttle":
                        answer = b"451 4.3.2 Slow down"
                    else:
                        self.taken[recipient].append(port)
                        await self.moods.linger(fault, writer.transport)
                if writer.is_closing():
                    break
                writer.write(answer + b"\r\n")
        writer.close()

    async def __aenter__(self):
        self.server = await asyncio.start_server(self._talk, "127.0.0.1", 0, backlog=1024)
        return self

    async def __aexit__(self, *_):
        self.server.close()

    def connector(self, **config):
        port = self.server.sockets[0].getsockname()[1]
        address = {"host": "127.0.0.1", "port": port, "security": "none"}
        return {"type": "smtp", "config": {**address, "from_address": "hi@example.com", **config}}


class Hooks(Receiver):
    """A webhook endpoint, whose bodies name a person."""

    def __init__(self):
        super().__init__()
        self.moods = Moods()
        self.taken = defaultdict(list)
        """By person: the `webhook-id` of each copy."""

    async def _handle(self, request):
        transport, person = request.transport, (await request.json())["person"]
        if (fault := self.moods.fault_for(person)) == "throttle":
            return web.Response(status=429, headers={"Retry-After": "1"})
        self.taken[person].append(request.headers["webhook-id"])
        await self.moods.linger(fault, transport)
        return web.Response()


class Resend(ResendServer):
    """With a raised rate limit, or that alone would set the length of the run."""

    def __init__(self):
        super().__init__(per_second=50)
        self.moods = Moods()
        self.taken = defaultdict(list)
        """By recipient: the id of each email that it would deliver."""

    async def _handle(self, request):
        transport, body = request.transport, await request.read()
        if (fault := self.moods.fault_for(request.headers["Idempotency-Key"])) == "throttle":
            return resend_error(429, "rate_limit_exceeded", headers={"retry-after": "1"})
        answer = await self.respond(Received("POST", request.raw_path, request.headers, body))
        while self.emails:
            email = self.emails.pop()
            self.taken[email["to"][0].partition("@")[0]].append(email["id"])
        await self.moods.linger(fault, transport)
        return answer
