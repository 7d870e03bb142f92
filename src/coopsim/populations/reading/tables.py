"""Tables of text: which layout one has, and the quick way through long lists of numbers."""

import io
import re
from collections.abc import Hashable

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.keys import Keys
from coopsim.populations.reading.doubts import check_not_metis
from coopsim.populations.reading.edge_table import read_edge_numbers, read_edge_rows
from coopsim.populations.reading.labels import numbered
from coopsim.populations.reading.layout import FileLayout
from coopsim.populations.reading.matrix_table import read_matrix_rows
from coopsim.populations.reading.networkx_lists import (
    is_networkx_list,
    read_multiline_lists,
    read_networkx_list,
)
from coopsim.populations.reading.rows import (
    FileRow,
    cells_of,
    find_delimiter,
    first_lines,
    is_number,
    made_up_names,
    split_rows,
)
from coopsim.populations.records import Records, check_node_count

_LONG_TABLE = 20_000  # characters


def read_table(text: str, keys: Keys, delimiter: str | None = None) -> Records:
    lines = first_lines(text)
    if lines and is_networkx_list(lines[0]) and not keys.names_ends:
        return read_networkx_list(text)
    if keys.format == "adjacency_list" and any(re.match(r"\S+ \{", line) for line in lines):
        return read_multiline_lists(text)
    comments = re.findall(r"(?m)^[ \t]*[#%]+(.*)", text[: text.find(lines[0]) if lines else None])
    delimiter = delimiter or find_delimiter(text)
    remark = cells_of(comments[-1], delimiter) if comments else []
    if konect := comments and re.match(r"\s*(sym|asym|bip)\b", comments[0]):
        stated = {"format": "edge_list"} | ({} if keys.names_ends else {"source": 1, "target": 2})
        records = _read_layout(text, delimiter, remark, keys.model_copy(update=stated))
        records.unexplained = ()
        _apply_konect_header(records, konect[1], comments[1] if len(comments) > 1 else "")
        return records
    records = _read_layout(text, delimiter, remark, keys)
    if snap := re.search(r"Nodes: (\d{1,18})\s+Edges: (\d{1,18})", " ".join(comments)):
        if int(snap[1]) != len(records.labels):
            records.notes.append(f"the header counts {snap[1]} nodes, but edges name {len(records.labels)}")
        _note_missing_edges(records, int(snap[2]))
    return records


def _read_layout(text: str, delimiter: str, remark: list[str], keys: Keys) -> Records:
    is_open = keys.format in (None, "csv", "xlsx") and not keys.names_ends
    if keys.format in ("adjacency_list", "adjacency_matrix"):
        keys.refuse_ends(f"an {keys.format.replace('_', ' ')}")
    elif len(text) > _LONG_TABLE and (records := _read_numbers(text, delimiter, remark, keys)):
        return records
    rows = split_rows(text, delimiter)
    if not rows:
        raise ExperimentError("it has no edges")
    if keys.format == "adjacency_list":
        return _read_adjacency_lists(rows)
    _name_the_row_names(rows, text)
    if is_open:
        check_not_metis(rows)
    records = (
        read_matrix_rows(rows, delimiter, keys) if is_open or keys.format == "adjacency_matrix" else None
    )
    if records is None and keys.format == "adjacency_matrix":
        raise ExperimentError(
            f"an adjacency matrix must be a square of numbers with no label twice, but this has {len(rows)} "
            f"rows, and {len(rows[-1].cells)} cells in the last"
        )
    if records is None:
        return read_edge_rows(FileLayout(rows, remark, delimiter, keys), keys)
    return records


def _name_the_row_names(rows: list[FileRow], text: str) -> None:
    """R's write.table starts each row with its name, in quotation marks, and has no cell above these."""
    header, *body = rows
    is_from_r = re.match(r'\s*".*\n\s*"', text) or (header.cells[0] == "V1" and made_up_names(header.cells))
    is_short = is_from_r and all(len(row.cells) == len(header.cells) + 1 for row in body)
    if is_short and 0 < len(body) == len({row.cells[0] for row in body}):
        header.cells.insert(0, "")


def _read_numbers(text: str, delimiter: str, remark: list[str], keys: Keys) -> Records | None:
    """A long, regular list of numbers, without a Python object for each. None for any other table."""
    rows = split_rows(text[: text.rfind("\n", 0, _LONG_TABLE) + 1], delimiter)
    if len(rows) < 100 or len(rows[-1].cells) > 20 or not all(map(is_number, rows[-1].cells)):
        return None
    _name_the_row_names(rows, text)
    layout = FileLayout(rows, remark, delimiter, keys)
    body = "\n" + text.split("\n", (layout.body or rows)[0].line - 1)[-1]
    # 007 is a code and not the node 7, and between semicolons 1.200 may be 1200.
    has_codes = any(re.search(re.escape(mark) + r"0\d", body) for mark in {"\n", " ", "\t", delimiter})
    if has_codes or (delimiter == ";" and re.search(r"\.\d{3}\b", body)):
        return None
    try:
        file = io.BytesIO(body.encode())
        table = np.loadtxt(file, delimiter=delimiter.strip() or None, comments=None, ndmin=2)
    except ValueError:
        return None
    return read_edge_numbers(table, layout, keys)


def _read_adjacency_lists(rows: list[FileRow]) -> Records:
    lists = [[cell for cell in row.cells if cell] for row in rows if not row.cells[0].startswith("#")]
    records = numbered([name for names in lists for name in names])
    lengths = np.array([len(names) for names in lists], np.int64)
    starts = np.cumsum(lengths) - lengths
    nodes = records.ends
    records.ends = np.column_stack([np.repeat(nodes[starts], lengths - 1), np.delete(nodes, starts)])
    return records


def _apply_konect_header(records: Records, kind: str, counts: str) -> None:
    """KONECT numbers nodes from 1, each side of a bipartite network apart, and may count edges and nodes."""
    records.directed = kind == "asym"
    ids = np.array(records.labels)
    if ids.dtype.kind != "i" or ids.min() < 1:
        if kind == "bip":
            raise ExperimentError("a bipartite KONECT file must number the nodes of each side from 1")
        return
    is_complete = (records.ends >= 0).all(axis=1, keepdims=True)
    ends = np.where(is_complete, ids[records.ends] - 1, -1)
    declared = [int(word) for word in counts.split()] if re.fullmatch(r"(\s+\d{1,18}){3}\s*", counts) else []
    left, right = np.maximum(ends.max(axis=0) + 1, declared[1:] or 0).tolist()
    if declared:
        _note_missing_edges(records, declared[0])
    if kind == "bip":
        check_node_count(left + right)
        labels: list[Hashable] = [f"left {node + 1}" for node in range(left)]
        records.labels = labels + [f"right {node + 1}" for node in range(right)]
        records.ends = ends + np.array([0, left]) * is_complete
    elif declared and max(left, right) == max(declared[1:]):
        records.labels, records.ends = range(1, max(left, right) + 1), ends


def _note_missing_edges(records: Records, declared: int) -> None:
    if len(records.ends) < declared:
        records.notes.append(f"the header counts {declared} edges, but only {len(records.ends)} are listed")
