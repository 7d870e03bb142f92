"""Divide runs into batches that keep every worker equally busy."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from coopsim.runner.execution.messages import Job
from coopsim.runner.planning.cells import PlannedCell

_AGENTS_WORTH_THREADS = 20_000


def rounds_per_run(job: Job) -> int:
    return math.ceil(job.cell.rounds * (1 - job.since / job.cell.experiment.generations))


def divide(jobs: Iterable[Job], workers: int) -> list[list[Job]]:
    """Batches, in the order in which to start them.

    The runs are laid in a line and cut into one equal stretch of work for each worker. Workers still take
    whatever batch is next, so a poor estimate of the work costs little.
    """
    alike: dict[Hashable, list[Job]] = defaultdict(list)
    for job in jobs:
        alike[job.cell.batch_key, job.since].append(job)
    total = sum(job.span.size * rounds_per_run(job) for members in alike.values() for job in members)
    shares: dict[tuple[int, int], list[Job]] = defaultdict(list)
    position = 0
    for group, members in enumerate(alike.values()):
        for job in members:
            for worker, part in _by_worker(job, position, total, workers):
                shares[worker, group].append(part)
            position += job.span.size * rounds_per_run(job)
    starts: list[tuple[int, list[Job]]] = []
    busy: dict[int, int] = defaultdict(int)
    for (worker, _), share in shares.items():
        for batch in _even_batches(share):
            starts.append((busy[worker], batch))
            busy[worker] += sum(job.span.size * rounds_per_run(job) for job in batch)
    return [batch for _, batch in sorted(starts, key=lambda start: start[0])]


def threads_for(cell: PlannedCell, batches: int, workers: int) -> int:
    """Workers that would have no batch help with the large runs."""
    large = cell.experiment.population.node_count >= _AGENTS_WORTH_THREADS
    return max(1, workers // batches) if large else 1


def single_runs(jobs: Iterable[Job]) -> list[Job]:
    return [_part(job, n, n + 1) for job in jobs for n in job.span.replicates]


def merged(jobs: Iterable[Job]) -> list[Job]:
    """The same runs of one batch, in the fewest jobs."""
    longest: list[Job] = []
    for job in jobs:
        if longest and longest[-1].cell is job.cell and longest[-1].span.stop == job.span.start:
            longest[-1] = _part(job, longest[-1].span.start, job.span.stop)
        else:
            longest.append(job)
    return longest


def _part(job: Job, start: int, stop: int) -> Job:
    return Job(job.cell, job.span.part(start, stop), job.since)


def _by_worker(job: Job, position: int, total: int, workers: int) -> Iterator[tuple[int, Job]]:
    """A run goes to the worker in whose stretch of the line its middle lies."""
    rounds, replicates = rounds_per_run(job), job.span.replicates

    def worker_of(replicate: int) -> int:
        return (2 * position + (2 * (replicate - job.span.start) + 1) * rounds) * workers // (2 * total)

    while replicates:
        worker = worker_of(replicates[0])
        count = bisect_right(replicates, worker, key=worker_of)
        yield worker, _part(job, replicates.start, replicates.start + count)
        replicates = replicates[count:]


def _even_batches(jobs: Sequence[Job]) -> list[list[Job]]:
    runs = sum(job.span.size for job in jobs)
    count = math.ceil(runs / min(job.cell.batch_size for job in jobs))
    batches: list[list[Job]] = [[]]
    placed = 0
    for job in jobs:
        _, start, stop = job.span
        while start < stop:
            if room := len(batches) * runs // count - placed:
                taken = min(room, stop - start)
                batches[-1].append(_part(job, start, start + taken))
                start, placed = start + taken, placed + taken
            else:
                batches.append([])
    return batches
