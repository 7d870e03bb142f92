"""Fit a task to the largest parts of its runs' networks. Parts of different sizes cannot share a batch."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from coopsim.runner.execution.messages import Job


def in_largest_parts(jobs: Sequence[Job]) -> list[list[Job]]:
    """The same runs in batches, each with the cell that it plays."""
    from coopsim import engine

    batches: dict[Hashable, list[Job]] = defaultdict(list)
    keys: dict[int, Hashable] = {}
    with engine.tracing_once():
        for job in chain.from_iterable(map(_by_part, jobs)):
            if id(cell := job.cell.experiment) not in keys:
                keys[id(cell)] = engine.batch_key(cell)
            batches[keys[id(cell)]].append(job)
    return list(batches.values())


def _by_part(job: Job) -> Iterator[Job]:
    from coopsim.runner.planning.components import largest_parts

    whole, start = job.cell, job.span.start
    for _, alike in groupby(largest_parts(whole.experiment, job.span.replicates), lambda p: id(p[0])):
        (experiment, kept), *others = alike
        cell = whole
        if kept is not None:
            labels = np.asarray(kept, np.int64) if whole.labels is None else whole.labels[kept]
            cell = whole._replace(experiment=experiment, labels=labels)
        yield Job(cell, job.span.part(start, start := start + 1 + len(others)))
