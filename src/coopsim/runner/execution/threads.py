"""Play tasks on this machine."""

import queue
import threading
from collections.abc import Generator
from typing import TYPE_CHECKING

from coopsim.runner.execution.messages import Event
from coopsim.runner.execution.play import play
from coopsim.runner.execution.task_queue import TaskQueue
from coopsim.runner.waiting import WAKE_SECONDS, next_in

if TYPE_CHECKING:
    from coopsim.engine import Batch


def on_threads(tasks: TaskQueue, checkpoints: bool) -> Generator[Event, None, None]:
    """The tasks' events as they happen. Closing this stops the work.

    Even one worker is a daemon thread, so that the caller hears Ctrl-C during a kernel or a compilation.
    """
    workers = tasks.busy_workers
    events: queue.Queue[Event | BaseException | None] = queue.Queue(2 * workers)
    closed = threading.Event()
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
            while not closed.is_set() and (task := tasks.take()):
                all(map(send, play(task, checkpoints, started)))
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
            if (event := next_in(events)) is None:
                busy -= 1
            else:
                yield event
            del event
    finally:
        closed.set()
        for batch in list(running.values()):
            batch.stop()
