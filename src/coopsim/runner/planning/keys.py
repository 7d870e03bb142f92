"""The keys by which a folder knows its cells.

A key is a hash of all that decides a cell's runs, and so does not depend on the sweep around it. It ends with
the number of generations, so that the shorter forms of a cell can be found.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from coopsim.native.jit import digest
from coopsim.runner.planning.cells import PlannedCell


def with_lasting_keys(
    cells: Sequence[PlannedCell], descriptions: Iterable[dict[str, Any]]
) -> Iterator[PlannedCell]:
    seen: Counter[str] = Counter()
    for cell, description in zip(cells, descriptions, strict=True):
        for name in ("replicates", "generations", "snapshots"):
            del description[name]
        cell = cell._replace(model_hash=digest(json.dumps(description)))
        seen[key := key_at(cell, cell.experiment.generations)] += 1
        if seen[key] > 1:
            cell = cell._replace(model_hash=f"{cell.model_hash} {seen[key]}")
            key = key_at(cell, cell.experiment.generations)
        network = None if cell.stored.fixed_network is None else description["population"]
        yield cell._replace(stored=replace(cell.stored, key=key, fixed_network=network))


def key_at(cell: PlannedCell, generations: int) -> str:
    """The key that the cell would have if it ended after so many generations."""
    snapshots = [generation for generation in cell.experiment.snapshots if generation < generations - 1]
    return f"{digest(cell.model_hash, repr(snapshots))}-{generations}"


def generations_in(key: str) -> int:
    return int(key.rpartition("-")[2])
