"""Play one task. Threads and cluster workers both do it this way."""

import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from coopsim.errors import BatchError, CoopsimError, RunError
from coopsim.runner.execution.batches import Job, Task
from coopsim.runner.execution.chunks import next_chunk
from coopsim.runner.execution.events import BatchFailed, BatchFinished, Checkpoint, Event, Progress
from coopsim.runner.execution.recording import Recording
from coopsim.runner.planning.fingerprints import cell_fingerprints

if TYPE_CHECKING:
    from coopsim.engine import Batch

CHECKPOINT_SECONDS = 5.0
_CHECKPOINT_BYTES_A_SECOND = 1e7  # large checkpoints come less often, so that they cost a few percent
_ROUNDS_IN_FIRST_CHUNK = 5e6


def play(
    task: Task, checkpoints: bool, started: Callable[["Batch"], None] = lambda batch: None
) -> Iterator[Event]:
    """Progress about ten times a second, perhaps checkpoints, and at last BatchFinished or BatchFailed."""
    try:
        yield from _play(task, checkpoints, started)
    except Exception as error:
        runs = [job.id for job in task.jobs]
        culprit = runs[error.index] if isinstance(error, BatchError) else None
        cause = str(error) if isinstance(error, CoopsimError) else repr(error)
        if isinstance(error, MemoryError):
            cause = "out of memory; use fewer workers or a smaller population"
        traceback.clear_frames(error.__traceback__)  # The frames hold the batch's arrays.
        yield BatchFailed(runs, culprit, cause, error)


def _batch_of(task: Task) -> "Batch":
    """Refuse a rule that has changed since planning, as one that reads a file or a global may have."""
    from coopsim import engine

    with engine.tracing_once():
        for cell in {id(job.cell): job.cell for job in task.jobs}.values():
            for kind, *_ in set(cell_fingerprints(cell.experiment)) - set(cell.fingerprints):
                raise RunError(f"your rule {kind!r} has changed since the experiment began to run")
        runs = [engine.Run(job.cell.experiment, job.replicate) for job in task.jobs]
        return engine.Batch(runs, threads=task.threads)


def _play(task: Task, checkpoints: bool, started: Callable[["Batch"], None]) -> Iterator[Event]:
    jobs, experiment = task.jobs, task.jobs[0].cell.experiment
    batch, recording = _batch_of(task), Recording(jobs)
    started(batch)
    if task.checkpoint:
        batch.restore(task.checkpoint.pop("state"))
        recording.restore(task.checkpoint)

    rounds = sum(job.cell.rounds for job in jobs) / experiment.generations
    chunk = max(1, int(_ROUNDS_IN_FIRST_CHUNK / rounds))
    state_bytes = sum(job.cell.engine_bytes for job in jobs)
    checkpoint_due = _next_checkpoint_time(state_bytes)
    for pause in sorted({*(generation + 1 for generation in experiment.snapshots), experiment.generations}):
        while batch.generation < pause and not _has_ended(batch):
            count, before = min(chunk, pause - batch.generation), time.monotonic()
            left = experiment.generations - batch.generation
            generations, measures = batch.advance(count)
            now = time.monotonic()
            chunk = next_chunk(count, now - before)
            recording.add_measures(generations, measures)
            if batch.generation == pause:
                recording.add_snapshot(batch)
            # The generations that a stop has saved count as done.
            yield Progress((left if _has_ended(batch) else count) * rounds)
            if checkpoints and now >= checkpoint_due and not _has_ended(batch):
                yield _checkpoint(jobs, batch, recording)
                checkpoint_due = _next_checkpoint_time(max(state_bytes, recording.series_bytes))
    yield BatchFinished(recording.records(batch), max(batch.isolated(index) for index in range(len(jobs))))


def _has_ended(batch: "Batch") -> bool:
    is_at_limit = batch.generation == batch.runs[0].experiment.generations
    return is_at_limit or not np.isnan(batch.stopped_at()).any()


def _checkpoint(jobs: Sequence[Job], batch: "Batch", recording: Recording) -> Checkpoint:
    state = {name: array.copy() for name, array in batch.state().items()}
    played = batch.generation / jobs[0].cell.experiment.generations
    return Checkpoint([job.id for job in jobs], played, {"state": state, **recording.saved()})


def _next_checkpoint_time(size: int) -> float:
    return time.monotonic() + max(CHECKPOINT_SECONDS, size / _CHECKPOINT_BYTES_A_SECOND)
