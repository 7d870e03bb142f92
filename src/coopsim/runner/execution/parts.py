"""Fit a task to the largest parts of its runs' networks. Parts of different sizes cannot share a batch."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from coopsim.populations import Network
from coopsim.runner.execution.messages import Job

Networks = dict[tuple[int, int], Network]


def in_largest_parts(jobs: Sequence[Job]) -> tuple[list[list[Job]], Networks]:
    """The same runs in batches, each with the cell that it plays; and the networks that were drawn."""
    from coopsim import engine

    batches: dict[Hashable, list[Job]] = defaultdict(list)
    keys: dict[int, Hashable] = {}
    built: Networks = {}
    with engine.tracing_once():
        for job in chain.from_iterable(_by_part(whole, built) for whole in jobs):
            if id(cell := job.cell.experiment) not in keys:
                keys[id(cell)] = engine.batch_key(cell)
            batches[keys[id(cell)]].append(job)
    return list(batches.values()), built


def _by_part(job: Job, built: Networks) -> Iterator[Job]:
    from coopsim.runner.planning.components import largest_parts

    whole, start = job.cell, job.span.start
    for _, alike in groupby(largest_parts(whole.experiment, job.span.replicates), lambda p: id(p.cell)):
        parts, cell = list(alike), whole
        experiment, _, kept = parts[0]
        built |= {(id(experiment), number): part.network for number, part in enumerate(parts, start)}
        if kept is not None:
            labels = np.asarray(kept, np.int64) if whole.labels is None else whole.labels[kept]
            cell = whole._replace(experiment=experiment, labels=labels)
        yield Job(cell, job.span.part(start, start := start + len(parts)))
