"""What passes between a keeper and the workers: the work to do, and the events of doing it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from coopsim.results.records import Record
from coopsim.results.spans import RunSet, Span
from coopsim.runner.planning.cells import PlannedCell

Saved = dict[str, Any]
"""What a batch goes on from: the engine's `state`, and for each job the `records` so far."""


class Job(NamedTuple):
    """Replicates of one cell that are still to do."""

    cell: PlannedCell
    span: Span
    since: int = 0
    """The first generation to play. Above 0, the runs go on from shorter ones or from a checkpoint."""


class Work(NamedTuple):
    """What a keeper lacks."""

    jobs: list[Job]
    resumed: list[list[Job]]
    """The batches that go on from checkpoints."""
    finished: RunSet
    read: Callable[[Sequence[Job]], Saved | None] | None
    """Gives any thread what a batch in a folder goes on from. With None, it starts at generation 0."""


class Task(NamedTuple):
    """Jobs that are played together."""

    jobs: Sequence[Job]
    threads: int
    keeps_last_state: bool
    saved: Saved | None


class Progress(NamedTuple):
    rounds: float


class Checkpoint(NamedTuple):
    runs: tuple[Span, ...]
    generation: int
    """How many have been played."""
    saved: Saved


class LastState(NamedTuple):
    """The state of some runs before their last generation, from which longer runs can go on.

    A run's last generation is always recorded and measured. A longer run must therefore play it anew.
    """

    runs: list[Span]
    state: dict[str, np.ndarray]


class BatchFinished(NamedTuple):
    runs: tuple[Span, ...]
    records: dict[Span, Record]
    last_state: LastState | None
    isolated: int
    """The most isolated nodes in any of the runs."""


class BatchFailed(NamedTuple):
    """A batch has ended in an error, and none of its runs has finished."""

    runs: tuple[Span, ...]
    culprit: Span | None
    """The run at fault, if the engine can tell."""
    cause: str
    error: Exception | None


Event = Progress | Checkpoint | BatchFinished | BatchFailed
