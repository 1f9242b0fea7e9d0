"""How every function reaches the library."""

import contextlib
import json
import operator
import os
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, Literal

from . import _native

EngineName = Literal["iss", "rtl", "golden", "board"]
Stats = dict[str, Any]

# By their ports. A second owner of a board's memory would overwrite what a pipeline keeps there.
_BOARDS: weakref.WeakValueDictionary[str | None, Any] = weakref.WeakValueDictionary()


class Session(contextlib.AbstractContextManager["Session"]):
    """Keeps one device, with its program and a pipeline's arrays, for all calls that are given it as their `engine`."""

    def __init__(self, engine: EngineName = "iss", port: str | None = None) -> None:
        self.engine = engine
        self._native = _native.Session(engine, os.fsencode(port or ""))
        if engine == "board":
            self._native = _BOARDS.setdefault(port, self._native)
        self._states: weakref.WeakSet[Any] = weakref.WeakSet()  # whose values may be on the device

    def close(self) -> None:
        """Lets go of the device, and so of a board's port. A `State` is fetched first."""
        try:
            for state in list(self._states):
                state._leave(self)
        finally:
            self._native = None

    def __exit__(self, *exception: object) -> None:
        self.close()


Engine = EngineName | Session

# While a pipeline calls its stages one by one, they all use this.
PINNED: ContextVar[Session | None] = ContextVar("PINNED", default=None)


def session_of(engine: Engine, port: str | None) -> Session:
    if pinned := PINNED.get():
        return pinned
    if not isinstance(engine, Session):
        return Session(engine, port)
    if port or engine._native is None:
        raise ValueError("a session has its own port" if port else "the session is closed")
    return engine


def call(function: Callable[..., Any], engine: Engine, port: str | None, *arguments: object) -> tuple[Any, Stats]:
    """Runs a function of the binding on a thread of its own, so that this one can take Ctrl-C meanwhile."""
    native = _native.Call(session_of(engine, port)._native)
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(function(native, *arguments))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return outcome.result(), json.loads(native.stats())
    finally:
        native.cancel()


def whole(name: str, value: int, least: int = 0, most: int = 2**31 - 1) -> int:
    """An argument that the library takes as a 32-bit number."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be in {least}..{most}, but is {number}")
    return number


def picklable(wrapper: object, function: Callable[..., Any]) -> Callable[..., Any]:
    """pickle finds a function by its name, which a decorator has given to `wrapper`."""
    with contextlib.suppress(AttributeError, KeyError):
        if operator.attrgetter(function.__qualname__)(sys.modules[function.__module__]) is wrapper:
            function.__qualname__ += ".__wrapped__"
    return function
