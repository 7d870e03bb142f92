"""Play one task. Threads and cluster workers both do it this way."""

import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from coopsim.errors import BatchError, CoopsimError, RunError
from coopsim.results.records import Block, Record, RunId
from coopsim.runner.batches import Job, Task
from coopsim.runner.fingerprints import cell_fingerprints

if TYPE_CHECKING:
    from coopsim.engine import Batch

CHECKPOINT_SECONDS = 5.0
_CHECKPOINT_BYTES_A_SECOND = 1e7  # large checkpoints come less often, so that they cost a few percent
_CHUNK_SECONDS = 0.1
_ROUNDS_IN_FIRST_CHUNK = 5e6


@dataclass(frozen=True)
class Progress:
    rounds: float


@dataclass(frozen=True)
class Checkpoint:
    runs: list[RunId]
    played: float
    """The fraction of the generations."""
    content: dict[str, Any]


@dataclass(frozen=True)
class Finished:
    records: dict[RunId, Record]
    isolated: int
    """The most isolated nodes in any of the runs."""


@dataclass(frozen=True)
class Failed:
    """The end of a batch, of which no run has finished."""

    runs: list[RunId]
    culprit: RunId | None
    """The run at fault, if the engine can tell."""
    cause: str
    error: Exception | None


Event = Progress | Checkpoint | Finished | Failed


def play(
    task: Task, checkpoints: bool, started: Callable[["Batch"], None] = lambda batch: None
) -> Iterator[Event]:
    """Progress about ten times a second, perhaps checkpoints, and at last Finished or Failed."""
    try:
        yield from _play(task, checkpoints, started)
    except Exception as error:
        runs = [job.id for job in task.jobs]
        culprit = runs[error.index] if isinstance(error, BatchError) else None
        cause = str(error) if isinstance(error, CoopsimError) else repr(error)
        if isinstance(error, MemoryError):
            cause = "out of memory; use fewer workers or a smaller population"
        traceback.clear_frames(error.__traceback__)  # they hold the batch's arrays
        yield Failed(runs, culprit, cause, error)


def _batch_of(task: Task) -> "Batch":
    """A rule that reads a file or a global may have become another model since the first batch."""
    from coopsim import engine

    with engine.tracing_once():
        for cell in {id(job.cell): job.cell for job in task.jobs}.values():
            for kind, *_ in set(cell_fingerprints(cell.experiment)) - cell.fingerprints:
                raise RunError(f"your rule {kind!r} has changed since the experiment began to run")
        runs = [engine.Run(job.cell.experiment, job.replicate) for job in task.jobs]
        return engine.Batch(runs, threads=task.threads)


def _play(task: Task, checkpoints: bool, started: Callable[["Batch"], None]) -> Iterator[Event]:
    jobs, experiment = task.jobs, task.jobs[0].cell.experiment
    batch = _batch_of(task)
    started(batch)
    series: list[Block] = []
    stages: list[list[Record]] = []
    if task.checkpoint:
        batch.restore(task.checkpoint.pop("state"))
        series, stages = [task.checkpoint["series"]], task.checkpoint["stages"]

    rounds = sum(job.cell.rounds for job in jobs) / experiment.generations
    chunk = max(1, int(_ROUNDS_IN_FIRST_CHUNK / rounds))
    interval = max(
        CHECKPOINT_SECONDS, sum(job.cell.engine_bytes for job in jobs) / _CHECKPOINT_BYTES_A_SECOND
    )
    due = time.monotonic() + interval
    for stop in sorted({*(generation + 1 for generation in experiment.snapshots), experiment.generations}):
        while batch.generation < stop:
            step, before = min(chunk, stop - batch.generation), time.monotonic()
            generations, measures = batch.advance(step)
            now = time.monotonic()
            chunk = max(1, min(8 * step, int(step * _CHUNK_SECONDS / max(now - before, 1e-6))))
            if len(generations) or not series:
                series.append({"generation": generations, "measures": measures.swapaxes(0, 1)})
            if batch.generation == stop:
                stages.append([_stage(batch, index, job) for index, job in enumerate(jobs)])
            yield Progress(step * rounds)
            if checkpoints and now >= due and batch.generation < experiment.generations:
                series = [_joined(series)]
                state = {name: array.copy() for name, array in batch.state().items()}
                content = {"state": state, "series": series[0], "stages": list(stages)}
                yield Checkpoint([job.id for job in jobs], batch.generation / experiment.generations, content)
                del content, state
                due = time.monotonic() + max(
                    interval, series[0]["measures"].nbytes / _CHECKPOINT_BYTES_A_SECOND
                )

    recorded, means = _joined(series), batch.means()
    records = {
        job.id: {
            "series": {"generation": recorded["generation"], "measures": recorded["measures"][:, index]},
            "agents": _joined([stage[index]["agents"] for stage in stages]),
            "networks": _joined([stage[index]["networks"] for stage in stages]),
            "replicates": {"measures": means[index : index + 1]},
        }
        for index, job in enumerate(jobs)
    }
    yield Finished(records, max(batch.isolated(index) for index in range(len(jobs))))


def _stage(batch: "Batch", index: int, job: Job) -> Record:
    """A run's agents and network in the generation just played."""
    experiment, generation = job.cell.experiment, batch.generation - 1
    is_last = batch.generation == experiment.generations
    agents = batch.agents(index)
    if job.cell.labels is not None:
        agents["node"] = job.cell.labels[agents["node"]]
    links: Block = {}
    if job.cell.stored.fixed_network is None and (is_last or experiment.relinking):
        network = batch.network(index)
        if network is not None:
            links = {"source": network.edges[:, 0], "target": network.edges[:, 1]}
            if network.weights is not None:
                links["weight"] = network.weights
            links["generation"] = np.broadcast_to(generation, len(network.edges))
    return {
        "agents": {"generation": np.broadcast_to(generation, len(agents["node"])), **agents},
        "networks": links,
    }


def _joined(blocks: list[Block]) -> Block:
    blocks = [block for block in blocks if block] or [{}]
    if len(blocks) == 1:
        return blocks[0]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
