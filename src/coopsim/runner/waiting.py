"""Wait for other threads in a way that Ctrl-C can interrupt."""

import queue
import threading
from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")

WAKE_SECONDS = 0.1
"""Windows does not interrupt a wait for Ctrl-C, so no wait is longer than this."""


def next_in(items: "queue.Queue[Any]") -> Any:
    """The next item, raised if it is an exception."""
    while True:
        try:
            item = items.get(timeout=WAKE_SECONDS)
        except queue.Empty:
            continue
        if isinstance(item, BaseException):
            raise item
        return item


def interruptibly(function: Callable[[], Value]) -> Value:
    """Call it in a daemon thread. In the caller's own, a compilation would delay or swallow Ctrl-C."""
    outcome: queue.Queue[Any] = queue.Queue()

    def call() -> None:
        try:
            outcome.put(function())
        except BaseException as error:
            outcome.put(error)

    threading.Thread(target=call, name="coopsim-checks", daemon=True).start()
    return next_in(outcome)
