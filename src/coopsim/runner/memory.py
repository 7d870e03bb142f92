"""Keep finished runs in memory, for a run that has no folder."""

from coopsim.results.records import TABLES, MemorySource, Record, RunId
from coopsim.runner.play import Checkpoint


class Memory:
    checkpoints = None

    def __init__(self) -> None:
        self.finished: set[RunId] = set()
        self.sources = {table: MemorySource({}) for table in TABLES}

    def add(self, records: dict[RunId, Record]) -> None:
        for table, source in self.sources.items():
            source.runs.update((run, record[table]) for run, record in records.items())
        self.finished.update(records)

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        """A cluster sends them, but nothing could go on from one that is only in memory."""
