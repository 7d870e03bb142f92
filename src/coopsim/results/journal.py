"""The file that takes runs as they finish, until all are there and the tables can be written."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from coopsim.results.extents import (
    Extent,
    MemorySource,
    TableIndex,
    counts_from_json,
    counts_to_json,
    starts_of,
    widths_of,
)
from coopsim.results.frames import read_frame, scan_frames, write_frame
from coopsim.results.reading import reading
from coopsim.results.records import TABLES, Block, Record
from coopsim.results.spans import Span


def append_runs(file: IO[bytes], span: Span, record: Record) -> None:
    """A frame for each table. The runs count only if all of them are sound."""
    for table in TABLES:
        counts, block = record[table]
        write_frame(file, [table, [span.cell, span.start], [counts_to_json(counts), widths_of(block)]], block)


@dataclass(frozen=True, eq=False)
class _FrameSource:
    read_frame: Callable[[int], Block]
    position: int

    def read(self, start: int, stop: int) -> Block:
        return MemorySource(self.read_frame(self.position)).read(start, stop)


def scan_journal(file: IO[bytes]) -> tuple[dict[str, TableIndex], int]:
    """Each table's index, and the position at which the last whole span of runs ends."""

    @lru_cache(maxsize=1)  # A large frame is read a piece at a time.
    def read(position: int) -> Block:
        with reading(Path(file.name)):
            return read_frame(file, position)

    indexes = {table: TableIndex() for table in TABLES}
    pending: dict[str, Extent] = {}
    span, sound = Span("", 0, 0), 0
    for (table, (cell, first), (counts, widths)), start, end in scan_frames(file):
        counts = counts_from_json(counts)
        if (own := Span(cell, first, first + len(counts))) != span or table == TABLES[0]:
            span, pending = own, {}
        pending[table] = Extent(span, _FrameSource(read, start), starts_of(counts), tuple(map(tuple, widths)))
        if len(pending) == len(TABLES):
            for name, extent in pending.items():
                indexes[name].add(extent)
            sound = end
    return indexes, sound
