"""Divide runs into batches that keep every worker equally busy."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from coopsim.results.records import RunId
from coopsim.runner.planning.cells import PlannedCell

_AGENTS_WORTH_THREADS = 20_000


@dataclass(frozen=True)
class Job:
    """One run that is still to do."""

    cell: PlannedCell
    replicate: int

    @property
    def id(self) -> RunId:
        return RunId(self.cell.stored.key, self.replicate)


@dataclass(frozen=True)
class Task:
    """Runs that are played together, from the start or from a checkpoint."""

    jobs: Sequence[Job]
    threads: int = 1
    checkpoint: dict[str, Any] | None = None


def divide(jobs: Sequence[Job], workers: int) -> list[list[Job]]:
    """Batches, in the order in which to start them.

    The runs are laid in a line and cut into one equal stretch of work for each worker. Workers still take
    whatever batch is next, so a poor estimate of the work costs little.
    """
    alike: dict[Hashable, list[Job]] = defaultdict(list)
    for _, group_of_cell in groupby(jobs, lambda job: id(job.cell)):
        of_cell = list(group_of_cell)
        alike[of_cell[0].cell.batch_key] += of_cell
    stretch = sum(job.cell.rounds for job in jobs) / workers
    line, position = [], 0
    for group, members in enumerate(alike.values()):
        for job in members:
            line.append((int((position + job.cell.rounds / 2) / stretch), group, job))
            position += job.cell.rounds
    starts: list[tuple[int, list[Job]]] = []
    busy: dict[int, int] = defaultdict(int)
    for (worker, _), places in groupby(line, lambda place: place[:2]):
        for batch in _even_batches([job for *_, job in places]):
            starts.append((busy[worker], batch))
            busy[worker] += sum(job.cell.rounds for job in batch)
    return [batch for _, batch in sorted(starts, key=lambda start: start[0])]


def threads_for(batch: Sequence[Job], batches: int, workers: int) -> int:
    """Workers that would have no batch help with the large runs."""
    large = batch[0].cell.experiment.population.node_count >= _AGENTS_WORTH_THREADS
    return max(1, workers // batches) if large else 1


def _even_batches(jobs: list[Job]) -> Iterator[list[Job]]:
    count = math.ceil(len(jobs) / min(job.cell.batch_size for job in jobs))
    for index in range(count):
        yield jobs[index * len(jobs) // count : (index + 1) * len(jobs) // count]
