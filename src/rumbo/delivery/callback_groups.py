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

_Inlet = tuple[UUID, str]
"""A project and the key of its connector."""


@dataclass(slots=True)
class _Call:
    request: Request
    body: bytes
    answer: asyncio.Future[Receipt | Exception] = field(default_factory=asyncio.Future)


class _Queues(dict[_Inlet, tuple[list[_Call], asyncio.Task[None]]]):
    """The calls that wait at each busy inlet, and the task that stores them."""


async def store_callback(request: Request, project: UUID, key: str) -> Receipt:
    """Returns once what it held is committed."""
    runtime, call = runtime_of(request), _Call(request, await request.body())
    queues, inlet = runtime.shared(_Queues), (project, key)
    if inlet not in queues:
        queues[inlet] = [], asyncio.create_task(_drain(runtime, inlet))
    queues[inlet][0].append(call)
    answer = await asyncio.shield(call.answer)
    if isinstance(answer, Exception):
        raise answer
    return answer


async def _drain(runtime: Runtime, inlet: _Inlet) -> None:
    queues = runtime.shared(_Queues)
    waiting, _ = queues[inlet]
    try:
        while group := waiting[:_LARGEST_GROUP]:
            del waiting[: len(group)]
            await _answer(runtime, inlet, group)
    finally:
        del queues[inlet]


async def _answer(runtime: Runtime, inlet: _Inlet, group: list[_Call]) -> None:
    try:
        answers = await retrying_deadlocks(lambda: _store(runtime, inlet, group))
    except Exception as error:
        if len(group) > 1 and not isinstance(error, (NotFound, *UNAVAILABLE)):
            # One callback's fault must not cost the others.
            for call in group:
                await _answer(runtime, inlet, [call])
            return
        answers = [error] * len(group)
    for call, answer in zip(group, answers, strict=True):
        call.answer.set_result(answer)


async def _store(runtime: Runtime, inlet: _Inlet, group: list[_Call]) -> list[Receipt | Exception]:
    project, key = inlet
    async with runtime.transaction(project, by_index=True) as tx:
        connector = await find_connector(tx, key)
        provider = provider_of(tx, connector)
        if provider is None or not provider.calls_back:
            raise NotFound(f"The connector '{key}' takes no callbacks.")
        answers = [_read(provider, call) for call in group]
        notices = [n for one in answers if isinstance(one, Receipt) for n in one.notices]
        await take_notices(tx, connector, notices)
    return answers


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
