"""Divide runs into batches that keep every worker equally busy."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from coopsim.results.spans import Span
from coopsim.runner.planning.cells import PlannedCell

_AGENTS_WORTH_THREADS = 20_000


class Job(NamedTuple):
    """Replicates of one cell that are still to do, from `start` up to `stop`."""

    cell: PlannedCell
    start: int
    stop: int
    since: int = 0
    """The first generation to play. It is above 0 for runs that go on from shorter ones."""

    @property
    def span(self) -> Span:
        return Span(self.cell.stored.key, self.start, self.stop)

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def rounds_per_run(self) -> int:
        return math.ceil(self.cell.rounds * (1 - self.since / self.cell.experiment.generations))


def divide(jobs: Iterable[Job], workers: int) -> list[list[Job]]:
    """Batches, in the order in which to start them.

    The runs are laid in a line and cut into one equal stretch of work for each worker. Workers still take
    whatever batch is next, so a poor estimate of the work costs little.
    """
    alike: dict[Hashable, list[Job]] = defaultdict(list)
    for job in jobs:
        alike[job.cell.batch_key, job.since].append(job)
    total = sum(job.size * job.rounds_per_run for members in alike.values() for job in members)
    shares: dict[tuple[int, int], list[Job]] = defaultdict(list)
    position = 0
    for group, members in enumerate(alike.values()):
        for job in members:
            for worker, part in _by_worker(job, position, total, workers):
                shares[worker, group].append(part)
            position += job.size * job.rounds_per_run
    starts: list[tuple[int, list[Job]]] = []
    busy: dict[int, int] = defaultdict(int)
    for (worker, _), share in shares.items():
        for batch in _even_batches(share):
            starts.append((busy[worker], batch))
            busy[worker] += sum(job.size * job.rounds_per_run for job in batch)
    return [batch for _, batch in sorted(starts, key=lambda start: start[0])]


def threads_for(cell: PlannedCell, batches: int, workers: int) -> int:
    """Workers that would have no batch help with the large runs."""
    large = cell.experiment.population.node_count >= _AGENTS_WORTH_THREADS
    return max(1, workers // batches) if large else 1


def single_runs(jobs: Iterable[Job]) -> list[Job]:
    return [Job(job.cell, n, n + 1, job.since) for job in jobs for n in range(job.start, job.stop)]


def merged(jobs: Iterable[Job]) -> list[Job]:
    """The same runs of one batch, in the fewest jobs."""
    longest: list[Job] = []
    for job in jobs:
        if longest and longest[-1].cell is job.cell and longest[-1].stop == job.start:
            longest[-1] = longest[-1]._replace(stop=job.stop)
        else:
            longest.append(job)
    return longest


def _by_worker(job: Job, position: int, total: int, workers: int) -> Iterator[tuple[int, Job]]:
    """A run goes to the worker in whose stretch of the line its middle lies."""
    rounds, replicates = job.rounds_per_run, range(job.start, job.stop)

    def worker_of(replicate: int) -> int:
        return (2 * position + (2 * (replicate - job.start) + 1) * rounds) * workers // (2 * total)

    while replicates:
        worker = worker_of(replicates[0])
        count = bisect_right(replicates, worker, key=worker_of)
        yield worker, Job(job.cell, replicates.start, replicates.start + count, job.since)
        replicates = replicates[count:]


def _even_batches(jobs: Sequence[Job]) -> list[list[Job]]:
    runs = sum(job.size for job in jobs)
    count = math.ceil(runs / min(job.cell.batch_size for job in jobs))
    batches: list[list[Job]] = [[]]
    placed = 0
    for cell, start, stop, since in jobs:
        while start < stop:
            if room := len(batches) * runs // count - placed:
                taken = min(room, stop - start)
                batches[-1].append(Job(cell, start, start + taken, since))
                start, placed = start + taken, placed + taken
            else:
                batches.append([])
    return batches
