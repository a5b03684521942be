"""Receivers that only count, so that they take little of the machine.

Prints its HTTP port and its SMTP port. `GET /until/KIND/N` answers when N messages of that kind
(`http` or `any`) have arrived, with the count and the monotonic time of the last.
"""

import asyncio
import json
import time

import uvloop


class Tally:
    def __init__(self):
        self.count, self.last_at, self.watchers = 0, 0.0, []

    def add(self):
        self.count, self.last_at = self.count + 1, time.monotonic()
        if self.watchers and self.count >= self.watchers[0][0]:
            self.report(self.watchers.pop(0)[1])

    def watch(self, goal, transport):
        if self.count >= goal:
            self.report(transport)
        else:
            self.watchers = sorted([*self.watchers, (goal, transport)], key=lambda one: one[0])

    def report(self, transport):
        body = json.dumps({"count": self.count, "last_at": self.last_at}).encode()
        transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))


TALLIES = {b"any": Tally(), b"http": Tally()}


class Http(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.unread = transport, b""

    def data_received(self, data):
        head, complete, body = (self.unread + data).partition(b"\r\n\r\n")
        length = head.lower().partition(b"content-length:")[2].partition(b"\r\n")[0]
        if not complete or len(body) < int(length or 0):
            self.unread += data
            return
        self.unread = b""
        if head.startswith(b"GET /until/"):
            kind, goal = head.split()[1].split(b"/")[2:]
            TALLIES[kind].watch(int(goal), self.transport)
        else:
            self.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")
            for tally in TALLIES.values():
                tally.add()


# Like most mail servers, it offers pipelining.
REPLIES = {
    b"EHLO": b"250-sink\r\n250 PIPELINING\r\n",
    b"DATA": b"354 Go on\r\n",
    b"QUIT": b"221 Bye\r\n",
}


class Smtp(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.tail = transport, None
        transport.write(b"220 sink\r\n")

    def data_received(self, data):
        if self.tail is not None:
            self.tail = (self.tail + data)[-5:]
            if self.tail == b"\r\n.\r\n":
                self.tail = None
                self.transport.write(b"250 OK\r\n")
                TALLIES[b"any"].add()
        else:
            verbs = [line[:4].upper() for line in data.splitlines()]
            self.tail = b"" if b"DATA" in verbs else None
            self.transport.write(b"".join(REPLIES.get(verb, b"250 OK\r\n") for verb in verbs))


async def main():
    loop = asyncio.get_running_loop()
    servers = [
        await loop.create_server(kind, "127.0.0.1", 0, backlog=2048) for kind in (Http, Smtp)
    ]
    print(*(server.sockets[0].getsockname()[1] for server in servers), flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(main())
