"""The file that takes each run as it finishes, until all are there and the tables can be written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from coopsim.results.frames import read_frame, scan_frames, write_frame
from coopsim.results.reading import reading
from coopsim.results.records import TABLES, Block, Record, RunId, Shape


def append_run(file: IO[bytes], run: RunId, record: Record) -> None:
    """A frame for each table. The run counts only if all of them are sound."""
    for table in TABLES:
        write_frame(file, [table, run, Shape.of(record[table])], record[table])


@dataclass(frozen=True)
class JournalSource:
    file: IO[bytes]
    runs: dict[RunId, tuple[int, Shape]] = field(default_factory=dict)

    def shape(self, run: RunId) -> Shape:
        return self.runs[run][1]

    def read(self, runs: Sequence[RunId]) -> list[Block]:
        with reading(Path(self.file.name)):
            return [read_frame(self.file, self.runs[run][0]) for run in runs]


def scan_journal(file: IO[bytes]) -> tuple[dict[str, JournalSource], int]:
    """Each table's source, and the position at which the last whole run ends."""
    sources = {table: JournalSource(file) for table in TABLES}
    shared: dict[Any, Any] = {}
    pending: dict[str, tuple[int, Shape]] = {}
    run, sound = RunId("", -1), 0
    for (table, (cell, replicate), (rows, widths)), start, end in scan_frames(file):
        if RunId(cell, replicate) != run or table == TABLES[0]:
            run, pending = RunId(shared.setdefault(cell, cell), replicate), {}
        shape = Shape(rows, tuple(map(tuple, widths)))
        pending[table] = start, shared.setdefault(shape, shape)
        if len(pending) == len(TABLES):
            for name, place in pending.items():
                sources[name].runs[run] = place
            sound = end
    return sources, sound
