"""Storing a connector's callbacks. Those that come while a commit is under way share the next."""

import asyncio
from dataclasses import dataclass, field
from uuid import UUID

from starlette.requests import Request

from rumbo.db.runtime import UNAVAILABLE, Runtime, retrying_deadlocks
from rumbo.delivery.callbacks import take_notices
from rumbo.delivery.connectors import find_connector, provider_of
from rumbo.errors import NotFound, Refusal
from rumbo.providers.base import Provider
from rumbo.providers.callbacks import Callback, Receipt
from rumbo.web.access import runtime_of

_LARGEST_GROUP = 200
_GATHER_SECONDS = 0.005


@dataclass(slots=True)
class _Call:
    request: Request
    body: bytes
    answer: asyncio.Future[Receipt | Exception] = field(default_factory=asyncio.Future)


class _Inlet:
    """Exists for as long as callbacks keep coming to one connector."""

    def __init__(self, runtime: Runtime, project: UUID, key: str) -> None:
        self.runtime, self.project, self.key = runtime, project, key
        self.waiting: list[_Call] = []
        self.task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        try:
            while group := self.waiting[:_LARGEST_GROUP]:
                del self.waiting[: len(group)]
                await self._answer(group)
                await asyncio.sleep(_GATHER_SECONDS)
        finally:
            del self.runtime.shared(_Inlets)[self.project, self.key]
            for call in self.waiting:
                call.answer.cancel()

    async def _answer(self, group: list[_Call]) -> None:
        try:
            answers = await retrying_deadlocks(lambda: self._store(group))
        except Exception as error:
            if len(group) > 1 and not isinstance(error, (NotFound, *UNAVAILABLE)):
                # One callback's fault must not cost the others.
                for call in group:
                    await self._answer([call])
                return
            answers = [error] * len(group)
        for call, answer in zip(group, answers, strict=True):
            call.answer.set_result(answer)

    async def _store(self, group: list[_Call]) -> list[Receipt | Exception]:
        async with self.runtime.transaction(self.project, by_index=True) as tx:
            connector = await find_connector(tx, self.key)
            provider = provider_of(tx, connector)
            if provider is None or not provider.calls_back:
                raise NotFound(f"The connector '{self.key}' takes no callbacks.")
            answers = [_read(provider, call) for call in group]
            notices = [n for one in answers if isinstance(one, Receipt) for n in one.notices]
            await take_notices(tx, connector, notices)
        return answers


class _Inlets(dict[tuple[UUID, str], _Inlet]):
    """By project and connector key."""


async def store_callback(request: Request, project: UUID, key: str) -> Receipt:
    """Returns once what it held is committed."""
    runtime, call = runtime_of(request), _Call(request, await request.body())
    inlets = runtime.shared(_Inlets)
    if (project, key) not in inlets:
        inlets[project, key] = _Inlet(runtime, project, key)
    inlets[project, key].waiting.append(call)
    answer = await asyncio.shield(call.answer)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _read(provider: Provider, call: _Call) -> Receipt | Exception:
    request = call.request
    query = request.scope["query_string"].decode(errors="replace")
    url = f"{provider.inbound_url}?{query}" if query else str(provider.inbound_url)
    try:
        return provider.receive(
            Callback(request.method, url, request.query_params, request.headers, call.body)
        )
    except Refusal as refusal:
        return refusal
    except (ValueError, LookupError, TypeError, AttributeError):
        return Refusal(f"This is not what {provider.label} sends.")
