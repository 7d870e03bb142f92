"""An adjacency matrix as text, with labels above it, beside it, both or neither."""

import re
from collections.abc import Sequence

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.columns import end_columns
from coopsim.populations.keys import Keys
from coopsim.populations.objects import from_matrix
from coopsim.populations.reading.labels import typed
from coopsim.populations.reading.rows import (
    MOST_TITLE_ROWS,
    WIDEST_BARE_LIST,
    Row,
    is_number,
    made_up_names,
    with_decimal_points,
)
from coopsim.populations.records import MISSING, Records, numbers


def read_matrix_rows(rows: list[Row], delimiter: str, keys: Keys) -> Records | None:
    """None if the table is not a matrix."""
    for start, first in enumerate(rows[: min(MOST_TITLE_ROWS, len(rows) - 1)]):
        if end_columns(first.cells) and keys.format != "adjacency_matrix" and not _is_repeated(rows[start:]):
            return None
        for top, side in ((1, 1), (0, 0), (1, 0), (0, 1)):
            if records := _read_square(first if top else None, rows[start + top :], side, delimiter, keys):
                records.notes += [f"{row} skipped as a title" for row in rows[:start]]
                return records
        if len(first.cells) > 1 and all(map(is_number, first.cells[1:3])):
            break
    return None


def _is_repeated(rows: list[Row]) -> bool:
    """Whether the first row's last name also starts a row, as a label does."""
    return any(row.cells[0] == rows[0].cells[-1] and row.cells != rows[0].cells for row in rows)


def _read_square(
    header: Row | None, body: list[Row], side: int, delimiter: str, keys: Keys
) -> Records | None:
    size = len(body)
    # Only labels on both sides show where rows that end in empty cells would have ended.
    widths = range(1, size + 2) if header and side else [size + side]
    if size < 2 or any(len(row.cells) not in widths for row in body):
        return None
    if header and len(header.cells) not in (size, size + side):
        return None
    above, beside = header.cells[-size:] if header else [], [row.cells[0] for row in body] if side else []
    if any(len(set(labels)) < len(labels) or "" in labels for labels in (above, beside)):
        return None
    cells = [
        cell or "0" for row in body for cell in (row.cells + [""] * (size + side - len(row.cells)))[side:]
    ]
    values = numbers(with_decimal_points(cells, delimiter)).reshape(size, size)
    unknown = np.isnan(values) & ~np.eye(size, dtype=bool)  # people write anything on the diagonal
    text = [cell for cell in np.flatnonzero(unknown).tolist() if cells[cell] not in MISSING]

    columns = _columns_by_label(above, beside)
    corner = header.cells[0] if header and len(header.cells) > size else None
    if corner and is_number(corner):
        # The first row of any symmetric matrix equals its first column.
        if columns and size > WIDEST_BARE_LIST and made_up_names(above):
            raise ExperimentError(
                f"{header} could be labels or entries; if labels, leave its first cell empty"
            )
        return None
    is_plain = keys.format == "adjacency_matrix" or (columns and corner == "")
    if not is_plain and (len(text) >= size or (size <= WIDEST_BARE_LIST and not _is_no_list(values, text))):
        return None
    if not (is_plain or columns) and size + side <= 2:
        return None
    if above and beside and not (columns or made_up_names(above) or made_up_names(beside)):
        if corner != "":
            return None
        odd = min(set(above) ^ set(beside))
        raise ExperimentError(f"a matrix's rows and columns must have the same labels, unlike {odd!r}")
    if text:
        raise ExperimentError(f"{body[text[0] // size]} has {cells[text[0]]!r}, which is not a plain number")

    names = beside if columns or not above or (beside and made_up_names(above)) else above
    records = from_matrix(values[:, columns or slice(None)], keys, typed(names) or None)
    records.revised = bool(end_columns(above[:2])) and not beside
    return records


def _columns_by_label(above: Sequence[str], beside: Sequence[str]) -> list[int]:
    """The column of each row's label, or nothing if the labels differ."""
    for spelled in (str, str.casefold, _as_r_names_a_column):
        columns = {spelled(label): column for column, label in enumerate(above)}
        if len(columns) == len(beside) and columns.keys() == set(map(spelled, beside)):
            return [columns[spelled(label)] for label in beside]
    return []


def _as_r_names_a_column(label: str) -> str:
    return re.sub(r"[^\w.]", ".", label if label[0].isalpha() else f"X{label}")


def _is_no_list(values: np.ndarray, text: list[int]) -> bool:
    """A square that is narrow enough to be a list of edges is a matrix only if no node meets itself."""
    if text or not np.nan_to_num(values.diagonal()).any():
        return not text
    if len(values) > 2 and (np.isin(values, (0, 1)).all() or (values == values.T).all()):
        raise ExperimentError(
            'it could be a matrix or a list of edges; set format to "adjacency_matrix" or "edge_list"'
        )
    return False
