"""How a feature takes part in one that lies below it, which must not import it."""

from collections.abc import Awaitable, Callable
from typing import Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class Hook(Generic[P, R]):
    def __init__(self) -> None:
        self._listeners: list[Callable[P, Awaitable[R]]] = []

    def listen(self, listener: Callable[P, Awaitable[R]]) -> Callable[P, Awaitable[R]]:
        self._listeners.append(listener)
        return listener

    async def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[R]:
        return [await listener(*args, **kwargs) for listener in self._listeners]
