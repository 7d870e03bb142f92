"""An adjacency matrix as text, with labels above it, beside it, both or neither."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.columns import end_columns
from coopsim.populations.keys import Keys
from coopsim.populations.objects import from_matrix
from coopsim.populations.reading.labels import typed
from coopsim.populations.reading.rows import (
    MOST_TITLE_ROWS,
    WIDEST_BARE_LIST,
    FileRow,
    is_number,
    made_up_names,
    with_decimal_points,
)
from coopsim.populations.records import MISSING, Records, numbers


class _Square(NamedTuple):
    """A way to cut a table into labels and a square of entries."""

    corner: str | None
    above: list[str]
    beside: list[str]
    body: list[FileRow]
    cells: list[str]


def read_matrix_rows(rows: list[FileRow], delimiter: str, keys: Keys) -> Records | None:
    """None if the table is not a matrix."""
    for start, first in enumerate(rows[: min(MOST_TITLE_ROWS, len(rows) - 1)]):
        for top, side in ((1, 1), (0, 0), (1, 0), (0, 1)):
            square = _cut(first.cells if top else [], rows[start + top :], side)
            if square and (records := _read_square(square, delimiter, keys)):
                records.notes += [f"{row} skipped as a title" for row in rows[:start]]
                return records
        has_entries = len(first.cells) > 1 and all(map(is_number, first.cells[1:3]))
        if has_entries or end_columns(first.cells) or (len(first.cells) > 2 and not first.cells[0]):
            break
    return None


def _cut(header: list[str], body: list[FileRow], side: int) -> _Square | None:
    size = len(body)
    # Only labels on both sides show where rows that end in empty cells would have ended.
    widths = range(1, size + 2) if header and side else [size + side]
    if size < 2 or len(header) not in (0, size, size + side) or any(len(r.cells) not in widths for r in body):
        return None
    above, beside = header[-size:], [row.cells[0] for row in body] if side else []
    if any(len(set(labels)) < len(labels) or "" in labels for labels in (above, beside)):
        return None
    cells = [cell or "0" for row in body for cell in (row.cells + [""] * size)[side : side + size]]
    return _Square(header[0] if len(header) > size else None, above, beside, body, cells)


def _read_square(square: _Square, delimiter: str, keys: Keys) -> Records | None:
    corner, above, beside, body, cells = square
    size, is_stated = len(body), keys.format == "adjacency_matrix"
    columns = _columns_by_label(above, beside)
    if corner and is_number(corner):
        # The first row of any symmetric matrix equals its first column.
        if columns and size > WIDEST_BARE_LIST and made_up_names(above):
            raise ExperimentError("its first row could be labels or entries; if labels, empty its first cell")
        return None
    if not columns and ((above and beside and corner != "") or (end_columns(above) and not is_stated)):
        return None
    values = numbers(with_decimal_points(cells, delimiter)).reshape(size, size)[:, columns or slice(None)]
    unknown = np.isnan(values) & ~np.eye(size, dtype=bool)  # people write anything on the diagonal
    places = (row * size + (columns[column] if columns else column) for row, column in np.argwhere(unknown))
    words = [place for place in places if cells[place] not in MISSING]
    has_own_labels = bool(columns) and not is_number(above[0])
    if not is_stated and not (has_own_labels and corner == ""):
        is_narrow = size <= WIDEST_BARE_LIST
        if len(words) >= (1 if is_narrow else size):
            return None
        if is_narrow and not has_own_labels and not _is_narrow_matrix(values, square):
            return None
    if above and beside and not (columns or made_up_names(above) or made_up_names(beside)):
        odd = min(set(above) ^ set(beside))
        raise ExperimentError(f"a matrix's rows and columns must have the same labels, unlike {odd!r}")
    if words:
        raise body[words[0] // size].fault(f"has {cells[words[0]]!r}", "an entry must be a plain number")

    names = beside if columns or not above or (beside and made_up_names(above)) else above
    records = from_matrix(values, keys, typed(names) or None)
    records.revised = bool(unknown.any() or (not columns and above and (beside or end_columns(above[:2]))))
    return records


def _is_narrow_matrix(values: np.ndarray, square: _Square) -> bool:
    """Whether a square that is narrow enough to be a list of edges is a matrix."""
    size, labels = len(values), square.above or square.beside
    is_hollow, is_symmetric = not values.diagonal().any(), np.array_equal(values, values.T)
    if square.corner == "":
        is_matrix = not np.nan_to_num(values.diagonal()).any() or (is_symmetric and size > 2)
        is_doubtful = square.above == square.beside
    elif (
        labels and all(map(is_number, labels[1:])) and not (size > 2 and made_up_names(square.above or [""]))
    ):
        is_matrix, is_doubtful = False, is_hollow and is_symmetric
    else:
        is_matrix = is_hollow and (size > 2 or bool(labels))
        is_doubtful = size > 2 and (is_symmetric or bool(np.isin(values, (0, 1)).all()))
    if is_doubtful and not is_matrix:
        raise ExperimentError(
            'it could be a matrix or a list of edges; set format to "adjacency_matrix" or "edge_list"'
        )
    return is_matrix


def _columns_by_label(above: Sequence[str], beside: Sequence[str]) -> list[int]:
    """The column of each row's label, or nothing if the labels differ."""
    for spelled in (str, str.casefold, _as_r_names_a_column):
        columns = {spelled(label): column for column, label in enumerate(above)}
        if len(columns) == len(beside) and columns.keys() == set(map(spelled, beside)):
            return [columns[spelled(label)] for label in beside]
    return []


def _as_r_names_a_column(label: str) -> str:
    return re.sub(r"[^\w.]", ".", label if label[0].isalpha() else f"X{label}")
