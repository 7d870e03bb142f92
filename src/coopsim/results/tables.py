"""Put runs' rows together into one table, whose order and types do not depend on where the rows lie."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from coopsim.errors import RunError
from coopsim.results.records import Block, RunId, Shape, StoredCell, TableSource, axis_names, measure_names

_VALUES_AT_ONCE = 2**20
_RUNS_AT_ONCE = 1000
_VALUE_LISTS = pa.large_list(pa.float64())

COLUMNS: dict[str, dict[str, Any]] = {
    "replicates": {},
    "series": {"generation": pa.int64()},
    "agents": {
        "generation": pa.int64(),
        "node": pa.int64(),
        "type": pa.large_string(),
        "degree": pa.int64(),
        "payoff": pa.float64(),
        "cooperation": pa.float64(),
        "innate_strategy": pa.large_string(),
        "learned_strategy": pa.large_string(),
        "innate": _VALUE_LISTS,
        "learned": _VALUE_LISTS,
    },
    "networks": {"generation": pa.int64(), "source": pa.int64(), "target": pa.int64()},
}
"""The columns that come first, where a table has them. All others are floats, or lists of them."""


class RunRows(NamedTuple):
    cell: int
    run: RunId
    source: TableSource
    shape: Shape


class Assembly:
    """One table, read a piece at a time, in the order of cells and then of replicates."""

    def __init__(
        self, name: str, cells: Sequence[StoredCell], runs: Sequence[RunId], sources: Sequence[TableSource]
    ) -> None:
        self._cells = cells
        self._settings = settings_table(cells)
        numbers = {cell.key: number for number, cell in enumerate(cells)}
        self.entries = [_locate(name, numbers[run.cell], run, sources) for run in runs]
        self._columns = self._find_columns(name)
        self.schema = pa.schema([*self._settings.schema, ("replicate", pa.int64()), *self._columns])

    def whole(self) -> pa.Table:
        return pa.concat_tables([self.schema.empty_table(), *self.pieces()])

    def pieces(self) -> Iterator[pa.Table]:
        entries, values = [], 0
        for entry in self.entries:
            if entry.shape.rows:
                entries.append(entry)
                values += entry.shape.rows * sum(width for _, width in entry.shape.widths)
            if values >= _VALUES_AT_ONCE or len(entries) == _RUNS_AT_ONCE:
                yield self._piece(entries)
                entries, values = [], 0
        if entries:
            yield self._piece(entries)

    def _find_columns(self, name: str) -> pa.Schema:
        widths = {pair for layout in {entry.shape.widths for entry in self.entries} for pair in layout}
        found, lists = {column for column, _ in widths}, {column for column, width in widths if width > 1}
        types = {column: kind for column, kind in COLUMNS[name].items() if column in found or not found}
        if "node" in types and any(cell.text_labels for cell in self._cells):
            types["node"] = pa.large_string()
        others = measure_names(self._cells) if name in ("replicates", "series") else sorted(found - {*types})
        return pa.schema(
            types | {column: _VALUE_LISTS if column in lists else pa.float64() for column in others}
        )

    def _piece(self, entries: list[RunRows]) -> pa.Table:
        def likeness(entry: RunRows) -> tuple[Any, ...]:
            cell = self._cells[entry.cell]
            return id(entry.source), entry.shape.widths, cell.measures, cell.text_labels

        parts = []
        for _, group in groupby(entries, likeness):
            alike = list(group)
            rows = alike[0].source.read([entry.run for entry in alike])
            if not isinstance(rows, pa.Table):
                rows = _from_blocks(rows, self._cells[alike[0].cell].measures)
            parts.append(_conform(rows, self._columns))
        counts = [entry.shape.rows for entry in entries]
        cells = pa.array(np.repeat([entry.cell for entry in entries], counts))
        replicates = np.repeat([entry.run.replicate for entry in entries], counts)
        settings = [column.take(cells) for column in self._settings.columns]
        return pa.table([*settings, replicates, *pa.concat_tables(parts).columns], schema=self.schema)


def settings_table(cells: Sequence[StoredCell]) -> pa.Table:
    """A row for each cell and a column for each axis."""
    return pa.table({axis: _axis([cell.settings.get(axis) for cell in cells]) for axis in axis_names(cells)})


def _axis(values: list[Any]) -> pa.Array:
    kinds = {type(value) for value in values if value is not None}
    if kinds == {bool} or (kinds == {int} and all(abs(value or 0) < 2**63 for value in values)):
        return pa.array(values)
    if kinds <= {int, float}:
        return pa.array([value if value is None else float(value) for value in values], pa.float64())
    return pa.array(values, pa.large_string())


def _locate(table: str, cell: int, run: RunId, sources: Sequence[TableSource]) -> RunRows:
    for source in sources:
        if run in source.runs:
            return RunRows(cell, run, source, source.shape(run))
    raise RunError(f"the {table} of these results are no longer in their folder: it was moved or changed")


def _from_blocks(blocks: Sequence[Block], measures: Sequence[str]) -> pa.Table:
    columns: dict[str, Any] = {}
    for name in blocks[0]:
        values = np.concatenate([block[name] for block in blocks]) if len(blocks) > 1 else blocks[0][name]
        if name == "measures":
            columns |= dict(zip(measures, np.ascontiguousarray(values.T), strict=True))
        elif values.ndim == 2:
            columns[name] = _without_padding(values)
        elif values.dtype.kind in "OUT":
            columns[name] = pa.array(values.astype(object, copy=False), pa.large_string())
        else:
            columns[name] = values
    return pa.table(columns)


def _without_padding(values: np.ndarray) -> pa.Array:
    real = ~np.isnan(values)
    offsets = np.concatenate([[0], np.cumsum(real.sum(axis=1))])
    return pa.LargeListArray.from_arrays(offsets, values.ravel() if real.all() else values[real])


def _conform(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    present = dict(zip(rows.column_names, rows.columns, strict=True))
    columns = [
        present[field.name].cast(field.type) if field.name in present else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)
