"""Play tasks on this machine."""

import queue
import threading
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, TypeVar

from coopsim.runner.waiting import WAKE_SECONDS, next_in

if TYPE_CHECKING:
    from coopsim.engine import Batch

Task = TypeVar("Task")
Event = TypeVar("Event")

Started = Callable[["Batch"], None]
"""Told of each batch before it is played, so that it can be stopped."""


def on_threads(
    play: Callable[[Task, Started], Iterator[Event]],
    tasks: Iterator[Task],
    workers: int,
    meanwhile: Callable[[], None] = lambda: None,
) -> Generator[Event, None, None]:
    """The tasks' events as they happen. Closing this stops the work.

    Even one worker is a daemon thread, so that the caller hears Ctrl-C during a kernel or a compilation.
    """
    events: queue.Queue[Event | BaseException | None] = queue.Queue(2 * workers)
    closed, taking = threading.Event(), threading.Lock()
    running: dict[int, Batch] = {}

    def send(event: Event | BaseException | None) -> bool:
        while not closed.is_set():
            try:
                events.put(event, timeout=WAKE_SECONDS)
                return True
            except queue.Full:
                continue
        return False

    def work(worker: int) -> None:
        def started(batch: "Batch") -> None:
            running[worker] = batch
            if closed.is_set():
                batch.stop()

        try:
            while not closed.is_set():
                with taking:
                    task = next(tasks, None)
                if task is None:
                    break
                all(map(send, play(task, started)))
                running.pop(worker, None)
            send(None)
        except BaseException as error:
            running.pop(worker, None)
            send(error)

    try:
        for worker in range(workers):
            threading.Thread(target=work, args=[worker], name=f"coopsim-{worker}", daemon=True).start()
        busy = workers
        while busy:
            if (event := next_in(events, meanwhile)) is None:
                busy -= 1
            else:
                yield event
            del event
    finally:
        closed.set()
        for batch in list(running.values()):
            batch.stop()
