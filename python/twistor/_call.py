"""How every function reaches the library."""

import json
import operator
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Literal

from . import _native

Engine = Literal["iss", "rtl", "golden", "board"]
Stats = dict[str, Any]


def call(function: Callable[..., Any], engine: Engine, port: str | None, *arguments: object) -> tuple[Any, Stats]:
    """Runs a function of the binding on a thread of its own, so that this one can take Ctrl-C meanwhile."""
    native = _native.Call(engine, os.fsencode(port or ""))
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
