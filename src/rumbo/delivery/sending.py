"""A worker's job on a connector's lane: claim, send and record, until nothing more is due.

No database connection is held while sending. One coroutine does all the bookkeeping, in small
groups, while up to one task per connection sends.
"""

import asyncio
import time
from collections import deque
from contextlib import suppress
from itertools import chain
from weakref import WeakValueDictionary

from rumbo.db.runtime import UNAVAILABLE, Runtime, Tx
from rumbo.delivery.deliveries import Contents, Delivery, load_contents
from rumbo.delivery.gates import pass_gates
from rumbo.delivery.leases import LEASE_SECONDS, Lease, take_lease
from rumbo.delivery.outcomes import Result, judge, record
from rumbo.delivery.parcels import Answers, Courier, Parcel, open_courier, pack, unpack_refused
from rumbo.delivery.window import Window
from rumbo.logs import log
from rumbo.providers.base import Broken, Message, Outcome, Rejected, Sent, Throttled
from rumbo.web.links import Tokens
from rumbo.work.lanes import Lane, lane_kind

# After this a job gives its connections back, so that workers and lanes take turns.
_SESSION_SECONDS = 5.0
_TICK_SECONDS = 0.05
# Bulk runs are woken this often, so that they go on in batches worth the trip.
_WAKE_SECONDS = 0.25
# If a job comes back this often, there is no other worker to take it.
_MOST_PASSES = 6

Booked = tuple[Parcel, float]
"""Claimed, with the time that the rate limit has booked for it."""


@lane_kind(
    "sends",
    due="(SELECT min(due_at) FROM deliveries WHERE lane_id = lane.id AND due_at IS NOT NULL)",
    held_until="""(
        SELECT held_until FROM connectors WHERE id = split_part(lane.key, ' ', 1)::bigint
    )""",
)
async def _work(runtime: Runtime, lane: Lane) -> bool:
    sessions = runtime.shared(_Sessions)
    async with runtime.transaction(lane.project_id, by_index=True) as tx:
        lease = await take_lease(tx, lane)
        if lease is None:
            return False
        if (other := sessions.get(lane.id)) and other.would_rather_pass():
            await lease.end(tx, may_hold_claims=False)
            return False
        session = _Session(runtime, lane, lease)
        session.queue += await session.keep_books(tx, [], claim=True)
        if len(session.queue) >= lease.connections and not lease.troubled:
            tx.to_wake.add(lane.id)
    sessions[lane.id] = session
    await session.run()
    return True


class _Sessions(WeakValueDictionary[int, "_Session"]):
    """This worker's latest on each lane."""


class _Session:
    def __init__(self, runtime: Runtime, lane: Lane, lease: Lease) -> None:
        self.runtime, self.lane, self.lease = runtime, lane, lease
        self.window = runtime.shared(Window)
        if lease.provider.deduplicates:
            self.window = Window(500 // lease.provider.batch_size)
        self.queue: deque[Booked] = deque()
        self.contents = Contents(Tokens(runtime.vault, lane.project_id))
        self.senders: set[asyncio.Task[None]] = set()
        self.in_flight: dict[int, float] = {}
        self.answers: list[Answers] = []
        """Of each parcel that is not yet recorded."""
        self.changed = asyncio.Event()
        self.closing = asyncio.Event()
        self.to_wake: set[int] = set()
        self.claim_size = lease.connections
        self.exhausted = False
        self.passes = 0
        self.in_doubt = False
        """Whether a transaction has failed, so that it may hold claims that it knows nothing of."""
        self.tell_listeners = True
        self.began = self.claimed_at = self.woke_at = time.monotonic()

    async def run(self) -> None:
        try:
            async with open_courier(self.lease.provider, self.runtime.network, self._write) as send:
                while self.queue or self.senders or self.answers or self._wants_more():
                    self._start_senders(send)
                    await self._tend()
        finally:
            for sender in self.senders:
                sender.cancel()
            self.window.give_back(self.lane.id, len(self.answers))
        async with self.runtime.transaction(self.lane.project_id, by_index=True) as tx:
            await self.lease.end(tx, self.in_doubt)
            tx.to_wake |= self.to_wake

    def would_rather_pass(self) -> bool:
        """Two busy sessions in one process share a core, while another worker may have none."""
        self.passes += 1
        return len(self.queue) >= self.lease.connections and self.passes <= _MOST_PASSES

    def _write(self, delivery: Delivery) -> Message:
        return delivery.message(self.contents)

    def _start_senders(self, send: Courier) -> None:
        for _ in range(min(len(self.queue), self.lease.connections - len(self.senders))):
            sender = asyncio.create_task(self._send_queued(send))
            self.senders.add(sender)
            sender.add_done_callback(self._sender_ended)

    def _sender_ended(self, sender: asyncio.Task[None]) -> None:
        self.senders.discard(sender)
        if not self.senders:
            self.changed.set()

    async def _send_queued(self, send: Courier) -> None:
        while self.queue and not self.closing.is_set():
            if (wait := self.queue[0][1] - time.monotonic()) > 0:
                await asyncio.sleep(min(wait, 2 * _TICK_SECONDS))
                continue
            await self.window.take(self.lane.id)
            now = time.monotonic()
            if now > self.lease.valid_until:
                self.closing.set()
            if self.closing.is_set() or not self.queue or self.queue[0][1] > now:
                self.window.give_back(self.lane.id)
                continue
            parcel, _ = self.queue.popleft()
            self.in_flight[parcel[0].id] = now
            try:
                answers = await send(parcel)
            except asyncio.CancelledError:
                self.window.give_back(self.lane.id)
                raise
            del self.in_flight[parcel[0].id]
            self.answers.append(answers)
            if isinstance(answers[-1][1], Throttled | Broken):
                self.closing.set()
            if self._should_record():
                self.changed.set()

    def _should_record(self) -> bool:
        return len(self.answers) >= self.window.size // 2 or (
            bool(self.answers)
            and ((not self.in_flight and not self.queue) or not self.window.has_room(self.lane.id))
        )

    def _wants_more(self) -> bool:
        if self.closing.is_set() or len(self.queue) > self.claim_size // 2:
            return False
        # While slow sends keep the session open, what has come due since need not wait for them.
        recheck = self.in_flight and time.monotonic() - self.claimed_at > 2 * _TICK_SECONDS
        return not self.exhausted or (bool(recheck) and not self.queue)

    async def _tend(self) -> None:
        if not (self._should_record() or self._wants_more()):
            self.changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await self.changed.wait()
        now = time.monotonic()
        stuck = any(now - began > 1 for began in self.in_flight.values())
        if self.runtime.stopping.is_set() or (now - self.began > _SESSION_SECONDS and not stuck):
            self.closing.set()
        claim = self._wants_more()
        renewal_due = self.lease.valid_until - now < LEASE_SECONDS * 0.75
        if not (claim or self.answers or renewal_due or (self.closing.is_set() and self.queue)):
            return
        answers = self.answers[:]
        try:
            async with self.runtime.transaction(self.lane.project_id, by_index=True) as tx:
                claimed = await self.keep_books(tx, list(chain(*answers)), claim)
        except Exception as error:
            # The answers are kept until the database takes them, or they would be sent again.
            self.in_doubt = True
            self.closing.set()
            if isinstance(error, UNAVAILABLE):
                log.warning("cannot record sends yet", error=repr(error))
                await asyncio.sleep(0.5)
            elif self.tell_listeners:
                log.exception("recording sends failed; trying without the listeners")
                self.tell_listeners = False
            else:
                raise
            return
        # Not before the commit: what is sent under a claim that is rolled back repeats unmarked.
        self.queue += claimed
        del self.answers[: len(answers)]
        self.window.give_back(self.lane.id, len(answers))

    async def keep_books(self, tx: Tx, answers: Answers, claim: bool) -> list[Booked]:
        """Records the answers, and returns what it has claimed."""
        lease = self.lease
        claimed: list[Booked] = []
        if not await lease.renew(tx):
            self.closing.set()
        results = [judge(delivery, answer, lease.provider, tx.now) for delivery, answer in answers]
        await self._note_trouble(tx, [answer for _, answer in answers])
        if self.closing.is_set():
            await lease.release(tx, [one.id for parcel, _ in self.queue for one in parcel])
            self.queue.clear()
        elif claim:
            claimed, stopped = await self._claim(tx)
            results += stopped
        await record(tx, lease.id, results, self.tell_listeners)
        await unpack_refused(tx, answers)
        if not self.lane.urgent:
            self.to_wake |= tx.to_wake | {d.execution_id for d, _ in answers if d.execution_id}
            tx.to_wake = set()
            if time.monotonic() - self.woke_at > _WAKE_SECONDS:
                tx.to_wake, self.to_wake, self.woke_at = self.to_wake, set(), time.monotonic()
        return claimed

    async def _note_trouble(self, tx: Tx, answers: list[Outcome]) -> None:
        if self.lease.troubled and any(isinstance(answer, Sent | Rejected) for answer in answers):
            await self.lease.clear_trouble(tx)
            # The next job takes a full share of the connections.
            self.closing.set()
        for answer in answers:
            if isinstance(answer, Throttled | Broken):
                await self.lease.hold(tx, answer)
                break

    async def _claim(self, tx: Tx) -> tuple[list[Booked], list[Result]]:
        """Takes about what can be sent in a moment, so that the gates' word is still fresh."""
        pace = time.monotonic() - self.claimed_at
        size = self.claim_size * 2 if pace < 0.25 else self.claim_size // 2
        self.claim_size = min(max(size, self.lease.connections), self.lease.largest_claim)
        claimed = await self.lease.claim(tx, self.claim_size)
        self.claimed_at, self.exhausted = time.monotonic(), not claimed
        passed, stopped = await pass_gates(tx, claimed)
        self.contents |= await load_contents(tx, passed)
        parcels = await pack(tx, passed, self.lease.provider.batch_size)
        return list(zip(parcels, await self.lease.book(tx, parcels), strict=True)), stopped
