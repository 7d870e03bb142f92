"""Keep finished runs in memory, for an experiment that has no folder."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from coopsim.errors import RunError
from coopsim.public_results import Results
from coopsim.results.records import TABLES, MemorySource, Record, RunId
from coopsim.runner.execution.events import Checkpoint
from coopsim.runner.execution.keeper import Keeper
from coopsim.runner.planning.plan import ExperimentPlan


@contextmanager
def keeping_in_memory(plan: ExperimentPlan) -> Iterator[Keeper]:
    """A RunError that ends the block gets the runs that had finished."""
    keeper = MemoryKeeper(plan)
    try:
        yield keeper
    except RunError as error:
        error.results = keeper.results()
        raise


class MemoryKeeper:
    checkpoints = None

    def __init__(self, plan: ExperimentPlan) -> None:
        self._plan, self._started = plan, time.monotonic()
        self._sources = {table: MemorySource({}) for table in TABLES}
        self.finished: set[RunId] = set()

    def add(self, records: dict[RunId, Record]) -> None:
        for table, source in self._sources.items():
            source.runs.update((run, record[table]) for run, record in records.items())
        self.finished.update(records)

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        """A cluster sends checkpoints, but nothing could resume from one that is only in memory."""

    def results(self) -> Results:
        seconds = round(time.monotonic() - self._started, 3)
        return self._plan.results(self.finished, self._sources, self._plan.provenance | {"seconds": seconds})
