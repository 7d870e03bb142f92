"""Other kinds of table can pass for a list of edges. These checks refuse them, and name what settles it."""

from typing import Any

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.columns import DoubtfulOrder, check_bare_ends
from coopsim.populations.keys import Keys
from coopsim.populations.reading.labels import interleaved, is_whole, numbered
from coopsim.populations.reading.layout import FileLayout
from coopsim.populations.reading.rows import WIDEST_BARE_LIST, FileRow, is_number, made_up_names
from coopsim.populations.records import MISSING, Records, numbers

IF_EDGES = 'if every row is an edge, set format = "edge_list"'
_IF_LISTS = 'set format = "adjacency_list" if each row is a node and its neighbours'
_IF_NO_EDGE = 'set missing = "drop" if such a row is no edge'
_NUMBER_THE_ENDS = "give the ends' columns by number, as in source = 2 and target = 3 for (time, node, node)"
_SAMPLE_ROWS = 20_000


def check_rows(rows: list[FileRow], layout: FileLayout, keys: Keys) -> None:
    (source, target), header = layout.ends, layout.header
    width = len(rows[len(rows) // 2].cells) if rows else 0
    # A name with a space in it shifts the columns, which a number cannot do.
    may_be_ragged = (
        header
        or not layout.is_guess
        or (keys.format == "edge_list" and all(map(layout.has_whole_ends, rows)))
    )
    for row in rows:
        cells = row.cells
        if header and len(cells) > len(header):
            remedy = "put names in quotation marks, or name every column"
            raise row.fault(f"has more cells than the header's {len(header)}", remedy)
        ends = (cells[source], cells[target]) if len(cells) > source and len(cells) > target else ("", "")
        if ends[0] in MISSING or ends[1] in MISSING:
            if keys.missing == "drop":
                continue
            if "" in ends:
                raise row.fault("lacks an end", _IF_NO_EDGE if header else f"{_IF_LISTS}, or {_IF_NO_EDGE}")
            if keys.missing is None:
                remedy = f'{_IF_NO_EDGE}, or missing = "keep" if that is a name'
                raise row.fault("has an end that may be missing", remedy)
        if len(cells) != width and not may_be_ragged:
            remedy = f"{_IF_LISTS}, or source = 1 and target = 2 if it starts with the ends of one edge"
            raise row.fault(f"has {len(cells)} cells where others have {width}", remedy)


def check_edges(
    records: Records, rows: list[FileRow], columns: list[Any], layout: FileLayout, keys: Keys
) -> None:
    """`rows` may be only the first ones, if all are numbers."""
    is_named = np.zeros(records.ends.shape, bool)
    if records.labels and isinstance(records.labels[0], str):
        is_named = np.array([not is_whole(str(label)) for label in records.labels] + [False])[records.ends]
    first, own = layout.ends[0], columns[layout.ends[0] :]
    if keys.format != "edge_list":
        strange = np.flatnonzero(is_named.any(axis=1))
        if 0 < len(strange) <= len(is_named) / 4:
            remedy = f"remove it or, {IF_EDGES}"
            raise rows[strange[0]].fault("has a name where other rows number their nodes", remedy)
        if layout.is_bare and layout.is_guess and len(own) > 2:
            if len(own) > WIDEST_BARE_LIST or (len(rows) > 1 and set(records.labels[:3]) <= {0, 1}):
                raise ExperimentError(
                    f"its {len(is_named)} rows of {len(own)} cells do not say which columns are an edge's "
                    f"ends, and an adjacency matrix must be square; {_NUMBER_THE_ENDS}"
                )
            if len(strange) and not layout.header and not is_number(rows[0].cells[2]):
                raise rows[0].fault("has more than two names", _NUMBER_THE_ENDS)
        if not layout.header and len(records.ends) > 1:
            _check_first_row(rows[0], records, layout)
    if layout.is_guess and (layout.is_bare or keys.format == "edge_list") and len(own) > 2:
        _check_for_contacts(own[:3], first + 1)
    if layout.is_guess and _lists_nodes(records, is_named, rows, layout):
        raise DoubtfulOrder(
            f"{rows[0]} could describe a node, as in a table of nodes; give a table of edges, or "
            f"set source = {first + 1} and target = {first + 2} if these columns are the two ends"
        )


def _lists_nodes(records: Records, is_named: np.ndarray, rows: list[FileRow], layout: FileLayout) -> bool:
    has_number_beside_name = is_named.all(axis=0).any() and not is_named.any(axis=0).all()
    has_named_rows = layout.ends[0] == 1 and not is_whole(rows[0].cells[0])
    if has_number_beside_name or has_named_rows or layout.is_bare:
        return bool(has_number_beside_name or has_named_rows)
    # Under an unknown header, the first column has each value once and the second has none of them.
    firsts, seconds = records.ends.T
    return len(np.unique(firsts)) == len(firsts) > 2 and not np.isin(seconds, firsts).any()


def _check_first_row(row: FileRow, records: Records, layout: FileLayout) -> None:
    (a, b), others = records.ends[0], records.ends[1:]
    if len(others) > 4 and row.cells[-1] == str(len(others)) and a >= others.max():
        raise row.fault("looks like the numbers of nodes and edges", f"remove it or, {IF_EDGES}")
    if row.cells[0] == "0" and made_up_names(row.cells) and not layout.is_commented:
        # pandas writes commas. Between other marks, it takes a node 0 that never comes back to raise a doubt.
        like_pandas = layout.delimiter == "," or (layout.delimiter != " " and a not in others)
        if like_pandas and (len(row.cells) > 2 or not (np.sort(others) == sorted((a, b))).all(axis=1).any()):
            raise DoubtfulOrder(
                f'{row} could be the header that pandas writes, or an edge; set source = "0" and '
                'target = "1" if it is a header, or format = "edge_list" if it is an edge'
            )


def _check_for_contacts(columns: list[Any], first_column: int) -> None:
    sample = [column[:: len(column) // _SAMPLE_ROWS + 1] for column in columns]
    second, third = (numbers(column) for column in sample[1:])
    if np.isnan(second).any() == np.isnan(third).any() and not np.nan_to_num(third % 1).any():
        check_bare_ends(numbered(interleaved(sample)).ends.reshape(-1, 3), first_column)


def check_not_metis(rows: list[FileRow]) -> None:
    """Its first row counts the nodes and the edges, and row n lists the neighbours of node n."""
    counts = [str(len(rows) - 1), f"{sum(len(row.cells) for row in rows[1:]) / 2:.0f}"]
    if (
        len(rows) > 2
        and rows[0].cells[:2] == counts
        and all(cell.isdecimal() for row in rows for cell in row.cells)
    ):
        pairs = {(str(node), cell) for node, row in enumerate(rows[1:], 1) for cell in row.cells}
        if all((b, a) in pairs for a, b in pairs):
            raise ExperimentError("it is a METIS file; save it as a list of edges")
