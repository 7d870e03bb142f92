"""What a worker is given to play, and what it reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from coopsim.results.records import Record
from coopsim.results.spans import Span
from coopsim.runner.execution.batches import Job


@dataclass(frozen=True)
class Task:
    """Runs that are played together."""

    jobs: Sequence[Job]
    threads: int
    keeps_last_state: bool
    saved: dict[str, Any] | None = None
    """What to go on from: the engine's `state`, and for each job the `records` so far."""


@dataclass(frozen=True)
class Progress:
    rounds: float


@dataclass(frozen=True)
class Checkpoint:
    runs: tuple[Span, ...]
    generation: int
    """How many have been played."""
    saved: dict[str, Any]


@dataclass(frozen=True)
class LastState:
    """The state of some runs before their last generation, from which longer runs can go on.

    A run's last generation is always recorded and measured. A longer run must therefore play it anew.
    """

    runs: list[Span]
    state: dict[str, np.ndarray]


@dataclass(frozen=True)
class BatchFinished:
    runs: tuple[Span, ...]
    records: dict[Span, Record]
    last_state: LastState | None
    isolated: int
    """The most isolated nodes in any of the runs."""


@dataclass(frozen=True)
class BatchFailed:
    """A batch has ended in an error, and none of its runs has finished."""

    runs: tuple[Span, ...]
    culprit: Span | None
    """The run at fault, if the engine can tell."""
    cause: str
    error: Exception | None


Event = Progress | Checkpoint | BatchFinished | BatchFailed
