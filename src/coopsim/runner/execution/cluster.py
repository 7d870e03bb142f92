"""Play tasks on the workers of a Dask cluster. They need no access to the caller's files."""

import logging
import pickle
import queue
import sys
import time
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

from coopsim.errors import ExperimentError, RunError
from coopsim.experiment import Experiment
from coopsim.experiment.own_measures import functions_of
from coopsim.runner.execution.messages import BatchFailed, Checkpoint, Event, Progress, Task
from coopsim.runner.execution.play import play
from coopsim.runner.execution.task_queue import TaskQueue
from coopsim.runner.planning.provenance import code_hashes, users_classes, users_rules
from coopsim.runner.progress import Display
from coopsim.runner.waiting import WAKE_SECONDS
from coopsim.tracing.inspection import is_users

_CONNECT_SECONDS = 3
_RECOUNT_SECONDS = 5
_LOST = "the scheduler has gone or has cancelled the work; when it is back, run the same command again"


@contextmanager
def connected(client: Any, scheduler: str | None, workers: int | None) -> Iterator["Cluster | None"]:
    """The cluster that the caller named, if any."""
    if client is not None and scheduler is not None:
        raise ExperimentError("give a client or a scheduler's address, not both")
    if client is None and scheduler is None:
        yield None
        return
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise ExperimentError("running on a cluster needs Dask: install coopsim's `dask` extra") from None
    if client is not None:
        if not isinstance(client, Client) or client.status != "running":
            raise ExperimentError(f"client must be a distributed.Client that is open, not {client!r}")
        yield Cluster(client, workers)
        return
    try:
        if not isinstance(scheduler, str) or not scheduler.strip():
            raise ValueError("it is empty")  # Dask would start a cluster of its own
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise ExperimentError(
            f"scheduler {scheduler!r} is not an address such as tcp://HOST:8786: {error}"
        ) from None
    except OSError:
        raise RunError(
            f"no Dask scheduler answered at {scheduler} within {_CONNECT_SECONDS} seconds; "
            "check the address, and that `dask scheduler` is running"
        ) from None
    try:
        yield Cluster(client, workers)
    finally:
        # Closing a client that has lost its scheduler logs a traceback.
        with suppress(OSError), silence_logging_cmgr(logging.CRITICAL):
            client.close(timeout=_CONNECT_SECONDS)


class Cluster:
    def __init__(self, client: Any, workers: int | None) -> None:
        self._client = client
        self._workers = workers

    def wait_for_workers(self, display: Display) -> int:
        """The number of threads to divide the work for."""
        if not self._threads():
            display.notice("the scheduler has no workers yet; waiting for one")
        while not (threads := self._threads()):
            time.sleep(WAKE_SECONDS)
        return self._workers or threads

    def play(self, tasks: TaskQueue, experiment: Experiment) -> Generator[Event, None, None]:
        """A task comes back at each checkpoint and is sent out again, so a lost worker loses little."""
        from distributed import KilledWorker

        done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        running: dict[Any, Task] = {}
        modules = _users_modules(experiment)

        def submit(task: Task) -> None:
            with warnings.catch_warnings():
                # Scattering instead, as Dask advises, would lose the task along with a worker.
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(play_slice, _packed(task, modules), code_hashes(), pure=False)
            running[future] = task._replace(saved=None)
            future.add_done_callback(done.put)

        recount = room = 0.0
        try:
            while True:
                if time.monotonic() >= recount:
                    # Two for each thread: one to play, and one that is there when it ends.
                    room, recount = 2 * max(1, self._threads()), time.monotonic() + _RECOUNT_SECONDS
                while len(running) < room and (task := tasks.take(wait=False)):
                    submit(task._replace(threads=1))
                if not running:
                    return
                try:
                    future = done.get(timeout=WAKE_SECONDS)
                except queue.Empty:
                    continue
                if future.status in ("pending", "lost"):
                    future.add_done_callback(done.put)
                    continue
                try:
                    rounds, event = future.result()
                except KilledWorker:
                    raise RunError(
                        "one run has brought down several workers; do they have enough memory?"
                    ) from None
                except CancelledError:
                    raise RunError(_LOST) from None
                except RunError:
                    raise
                except Exception as error:
                    raise RunError(f"the cluster failed: {type(error).__name__}: {error}") from error
                task = running.pop(future)
                future.release()
                yield Progress(rounds)
                yield event
                if isinstance(event, Checkpoint):
                    submit(task._replace(saved=event.saved))
        finally:
            for future in running:
                future.release()

    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except Exception as error:
            raise RunError(_LOST) from error


def _users_modules(experiment: Experiment) -> list[ModuleType]:
    names = {base.__module__ for rule in users_rules(experiment) for base in users_classes(rule)}
    functions = (getattr(function, "func", function) for function in functions_of(experiment).values())
    names |= {name for function in functions if is_users(name := getattr(function, "__module__", ""))}
    return [sys.modules[name] for name in sorted(names - {"__main__", None}) if name in sys.modules]


def _packed(task: Task, modules: list[ModuleType]) -> bytes:
    """The task, with the modules that hold users' rules: workers cannot import those."""
    import cloudpickle

    added = [
        module for module in modules if module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    ]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(task)
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


def play_slice(packed: bytes, code: dict[str, str]) -> tuple[float, Event]:
    """On a worker: play a task up to its next checkpoint or its end. Also gives the rounds played."""
    if code != code_hashes():
        raise RunError("a worker has another version of coopsim's code; install the same one everywhere")
    rounds = 0.0
    for event in play(pickle.loads(packed), checkpoints=True):
        if isinstance(event, BatchFailed):
            return rounds, event._replace(error=None)  # a user's exception may not survive the journey
        if not isinstance(event, Progress):
            return rounds, event
        rounds += event.rounds
    raise AssertionError("a task always ends with BatchFinished or BatchFailed")
