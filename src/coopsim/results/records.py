"""What a finished run leaves behind, and the places that hold it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa

TABLES = ("series", "agents", "networks", "replicates")

Block = dict[str, np.ndarray]
"""One run's rows of one table, by column. "measures" is a matrix with a column for each of the cell's."""
Record = dict[str, Block]
"""A block for each of TABLES."""


class RunId(NamedTuple):
    cell: str
    """The cell's key."""
    replicate: int


@dataclass(frozen=True)
class StoredCell:
    """What the tables need to know of a cell, so that reading them needs no experiment."""

    key: str
    settings: dict[str, Any]
    replicates: int
    measures: Sequence[str]
    text_labels: bool
    """Whether some node's label is not a whole number."""
    fixed_network: dict[str, Any] | None = None
    """The population's table if its network is the same in every run, and so is not stored with each."""
    bounds: Mapping[str, Sequence[float]] | None = None
    """The least and the most that each measure but the shares can be. Format 1 has none, and so keeps t."""
    constants: Sequence[str] = ()
    """The measures that the experiment proves to be the same in every run."""
    constants_at_start: Sequence[str] = ()
    """The others that are so in generation 0."""
    strategies_evolve: bool = False
    """Whether genes decide innate strategies and can spread, so that a strategy can fixate."""

    @property
    def runs(self) -> list[RunId]:
        return [RunId(self.key, replicate) for replicate in range(self.replicates)]


def measure_names(cells: Sequence[StoredCell]) -> list[str]:
    return list(dict.fromkeys(name for cell in cells for name in cell.measures))


def axis_names(cells: Sequence[StoredCell]) -> list[str]:
    return list(dict.fromkeys(name for cell in cells for name in cell.settings))


class Shape(NamedTuple):
    rows: int
    widths: tuple[tuple[str, int], ...]
    """Each column's name, and how many values it has in a row."""

    @classmethod
    def of(cls, block: Block) -> "Shape":
        rows = len(next(iter(block.values()), ()))
        return cls(rows, tuple((name, a.shape[1] if a.ndim > 1 else 1) for name, a in block.items()))


class TableSource(Protocol):
    """Holds one table's rows for some runs."""

    @property
    def runs(self) -> Collection[RunId]: ...

    def shape(self, run: RunId) -> Shape: ...

    def read(self, runs: Sequence[RunId]) -> "Sequence[Block] | pa.Table":
        """A block for each run, or all of their rows as they stand in a finished table."""


@dataclass(frozen=True)
class MemorySource:
    runs: dict[RunId, Block]

    def shape(self, run: RunId) -> Shape:
        return Shape.of(self.runs[run])

    def read(self, runs: Sequence[RunId]) -> list[Block]:
        return [self.runs[run] for run in runs]
