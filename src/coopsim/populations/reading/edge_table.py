"""A table with an edge in each row."""

from typing import Any

import numpy as np

from coopsim.populations.columns import unexplained
from coopsim.populations.keys import Keys
from coopsim.populations.reading.doubts import IF_EDGES, check_edges, check_rows
from coopsim.populations.reading.labels import interleaved, numbered
from coopsim.populations.reading.layout import FileLayout
from coopsim.populations.reading.rows import FileRow, with_decimal_points
from coopsim.populations.records import MISSING, Records, numbers


def read_edge_rows(layout: FileLayout, keys: Keys) -> Records:
    rows = _without_comments(layout, keys)
    check_rows(rows, layout, keys)
    columns = [[row.cells[i] if i < len(row.cells) else "" for row in rows] for i in range(len(layout.names))]
    return _records(rows, columns, layout, keys)


def read_edge_numbers(table: np.ndarray, layout: FileLayout, keys: Keys) -> Records | None:
    """For a table whose rows are all numbers. None if its nodes have to be read as text."""
    if table.shape[1] != len(layout.names):
        return None
    ids = table[:, layout.ends]
    if not ((np.abs(ids) < 2**53).all() and (ids == np.floor(ids)).all()):
        return None
    columns = [column.astype(np.int64) if i in layout.ends else column for i, column in enumerate(table.T)]
    return _records(layout.body, columns, layout, keys)


def _without_comments(layout: FileLayout, keys: Keys) -> list[FileRow]:
    """A row that starts with # is a comment among numbers. Among names it may be an edge."""
    plain = [row for row in layout.body if not row.is_marked]
    if len(plain) == len(layout.body) or (plain and all(map(layout.has_whole_ends, plain))):
        return plain
    if not layout.header and keys.format != "edge_list":
        marked = next(row for row in layout.body if row.is_marked)
        raise marked.fault("could be a comment or an edge", f"remove it or, {IF_EDGES}")
    return layout.body


def _records(rows: list[FileRow], columns: list[Any], layout: FileLayout, keys: Keys) -> Records:
    names = interleaved([columns[end] for end in layout.ends])
    records = numbered(names, MISSING if keys.missing == "drop" else ())
    records.ends, records.notes = records.ends.reshape(-1, 2), layout.notes
    if not rows:
        return records
    check_edges(records, rows, columns, layout, keys)
    for position, (name, cells) in enumerate(zip(layout.names, columns, strict=True)):
        if name and position not in layout.ends:
            is_text = not isinstance(cells, np.ndarray)
            records.attributes[name] = with_decimal_points(cells, layout.delimiter) if is_text else cells
    if not layout.is_bare:
        records.unexplained = unexplained(records.attributes)
    elif "weight" in records.attributes and _could_be_times(numbers(records.attributes["weight"])):
        records.unexplained = ["weight"]
    records.directed = any("Directed" in list(records.attributes[name]) for name in records.find("type"))
    has_names = any(isinstance(label, str) for label in records.labels[:1])
    records.revised |= layout.revised or (layout.is_bare and bool(layout.header) and has_names)
    return records


def _could_be_times(values: np.ndarray) -> bool:
    """In a list of (node, node, time), the first contacts may be at time 0."""
    return bool(values.min() == 0 and values.max() > 1 and (values == np.floor(values)).all())
