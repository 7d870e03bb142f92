"""Keep finished runs in memory, for an experiment that has no folder."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from coopsim.errors import RunError
from coopsim.public_results import Results
from coopsim.results.extents import Extent, TableIndex
from coopsim.results.records import TABLES
from coopsim.runner.execution.events import BatchFinished, Checkpoint
from coopsim.runner.execution.keeper import Keeper
from coopsim.runner.planning.plan import ExperimentPlan


@contextmanager
def keeping_in_memory(plan: ExperimentPlan, earlier: Keeper | None) -> Iterator[Keeper]:
    """A RunError that ends the block gets the runs that had finished. `earlier` has some of the plan's."""
    keeper = earlier if isinstance(earlier, MemoryKeeper) else MemoryKeeper(plan)
    keeper.plan = plan
    try:
        yield keeper
    except RunError as error:
        error.results = keeper.results()
        raise


class MemoryKeeper:
    saved = None

    def __init__(self, plan: ExperimentPlan) -> None:
        self.plan, self._started = plan, time.monotonic()
        self._tables = {table: TableIndex() for table in TABLES}
        self.finished = self._tables["replicates"].runs

    def add(self, event: BatchFinished) -> None:
        for span, record in event.records.items():
            for table, rows in record.items():
                self._tables[table].add(Extent.in_memory(span, rows))

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        """A cluster sends checkpoints, but nothing could resume from one that is only in memory."""

    def results(self) -> Results:
        seconds = round(time.monotonic() - self._started, 3)
        return self.plan.results(self.finished, self._tables, self.plan.provenance | {"seconds": seconds})
