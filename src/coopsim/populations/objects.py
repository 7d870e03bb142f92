"""The edges of other libraries' objects."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.columns import check_bare_ends, choose_ends, end_columns, unexplained
from coopsim.populations.keys import Keys
from coopsim.populations.records import Records, check_node_count


def records_of(source: Any, keys: Keys) -> Records:
    if _is_a(source, "pandas", "DataFrame"):
        return _from_frame(source, keys)
    keys.refuse_ends("a graph or a matrix")
    if _is_a(source, "networkx", "Graph"):
        return from_graph(source)
    is_sparse = _is_a(source, "scipy.sparse", "sparray") or _is_a(source, "scipy.sparse", "spmatrix")
    if is_sparse or isinstance(source, np.ndarray):
        return from_matrix(source, keys)
    raise ExperimentError(
        "expected a population such as SmallWorld() or NetworkFile(path), a networkx graph, an adjacency "
        f"matrix or a pandas table of edges, not {type(source).__name__}"
    )


def _is_a(source: Any, module: str, name: str) -> bool:
    # An object cannot come from a library that nobody has imported.
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], name))


def _plain(label: Any) -> Hashable:
    if isinstance(label, np.generic):
        return label.item()
    return tuple(map(_plain, label)) if isinstance(label, tuple) else label


def from_graph(graph: Any) -> Records:
    numbers = {label: number for number, label in enumerate(graph)}
    ends = np.fromiter((numbers[end] for edge in graph.edges() for end in edge), np.int32).reshape(-1, 2)
    data = [values for _, _, values in graph.edges(data=True)]
    names = dict.fromkeys(name for values in data for name in values)
    attributes = {str(name): [values.get(name) for values in data] for name in names}
    return Records([_plain(label) for label in graph], ends, attributes, graph.is_directed())


def from_matrix(matrix: Any, keys: Keys, labels: Sequence[Hashable] | None = None) -> Records:
    """A record for each entry other than 0. The two triangles of a symmetric matrix are not duplicates."""
    from scipy import sparse

    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ExperimentError(f"an adjacency matrix must be square, not {' x '.join(map(str, matrix.shape))}")
    if matrix.dtype.kind not in "biuf":
        raise ExperimentError(f"an adjacency matrix must hold real numbers, not {matrix.dtype}")
    check_node_count(matrix.shape[0])
    labels = range(matrix.shape[0]) if labels is None else labels
    rows = sparse.csr_array(matrix.astype(np.float64))
    rows.sum_duplicates()
    notes: list[str] = []
    if np.isnan(rows.data).any():
        rows = _with_gaps_filled(rows, labels, keys, notes)
    rows.eliminate_zeros()
    directed = bool((rows != rows.T).nnz)
    entries = (rows if directed else sparse.triu(rows)).tocoo()
    ends = np.column_stack([entries.row, entries.col])
    return Records(labels, ends, {"weight": entries.data}, directed, notes)


def _with_gaps_filled(rows: Any, labels: Sequence[Hashable], keys: Keys, notes: list[str]) -> Any:
    """In a matrix that is otherwise symmetric, a missing entry is the one across the diagonal."""
    gaps, known = rows.copy(), rows.copy()
    gaps.data, known.data = np.isnan(rows.data) * 1.0, np.where(np.isnan(rows.data), 0, rows.data)
    filled = (known + known.T.multiply(gaps)).tocsr()
    is_symmetric = not (filled != filled.T).nnz
    still_open = gaps.multiply(gaps.T) if is_symmetric else gaps
    pairs = [(a, b) for a, b in zip(*still_open.nonzero(), strict=True) if a != b]
    if pairs and keys.missing != "drop":
        a, b = (labels[node] for node in pairs[0])
        raise ExperimentError(
            f"the entry for the edge from {a!r} to {b!r} is missing; "
            'set missing = "drop" if that means no tie'
        )
    if pairs:
        notes.append("missing entries taken as no tie")
    elif gaps.sum() > gaps.trace():
        notes.append("missing entries taken from across the diagonal")
    return filled.sorted_indices() if is_symmetric else known


def _from_frame(frame: Any, keys: Keys) -> Records:
    import pandas as pd

    names = [str(name) for name in frame.columns]
    is_bare = list(frame.columns) == list(range(len(names)))
    may_be_matrix = len(names) > 1 and not keys.names_ends and not end_columns(names)
    if may_be_matrix and len(frame) == len(names) and set(frame.index) == set(frame.columns):
        if len(names) <= 3 and is_bare:
            raise ExperimentError(
                "this table could be edges or an adjacency matrix; name its columns source and target, "
                "or pass table.to_numpy() for a matrix"
            )
        return from_matrix(frame[frame.index].to_numpy(), keys, [_plain(label) for label in frame.index])
    notes: list[str] = []
    columns = choose_ends(names, keys, notes, is_bare and len(names) in (2, 3))
    cells = np.column_stack([frame.iloc[:, column].to_numpy(object) for column in columns])
    codes, labels = pd.factorize(cells.ravel())
    if len(missing := np.flatnonzero(codes < 0)) and keys.missing != "drop":
        raise ExperimentError(
            f"row {frame.index[missing[0] // 2]} of the table lacks a source or a target; "
            'missing="drop" leaves such rows out'
        )
    if is_bare and not keys.names_ends and len(names) == 3 and frame.dtypes.iloc[1] == frame.dtypes.iloc[2]:
        check_bare_ends(pd.factorize(frame.to_numpy(object).ravel())[0].reshape(-1, 3))
    attributes = {name: frame.iloc[:, i].to_numpy() for i, name in enumerate(names) if i not in columns}
    labels = [_plain(label) for label in labels]
    return Records(labels, codes.reshape(-1, 2), attributes, notes=notes, unexplained=unexplained(attributes))
