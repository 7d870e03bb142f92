"""Which columns of a table hold the two ends of an edge."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.keys import Column, Keys
from coopsim.populations.ties import STRENGTHS

_END_NAMES = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("source", "destination"),
    ("origin", "destination"),
    ("sender", "receiver"),
    ("ego", "alter"),
    ("1", "2"),
    ("a", "b"),
    ("u", "v"),
    ("i", "j"),
)
_NODE = re.compile(r"numeric|node|vertex|actor|person|user|name|nid|id")
_THIRD_NAMES = {"2": "3", "b": "c"}


class DoubtfulOrder(ExperimentError):
    """Nothing says that a table's rows are edges with their ends first, and its content speaks against it."""


def end_columns(names: Sequence[str], is_header: bool = False) -> tuple[int, int] | None:
    """Where a row names the two ends: Source and Target, FromNodeId and ToNodeId, node_1 and node_2..."""
    words = [re.sub(r"[\W_]", "", name.casefold()) for name in names]
    # A letter or digit alone is as likely to be a node, unless the row is known to be a header.
    words = [word if len(word) > 1 or (is_header and word in "ijuv") else "" for word in words]
    for spelling in (words, [_NODE.sub("", word) for word in words]):
        for first, second in _END_NAMES:
            # id1, id2, id3 and so on are the nodes of a matrix.
            if first in spelling and second in spelling and _THIRD_NAMES.get(second) not in spelling:
                return spelling.index(first), spelling.index(second)
    return None


def choose_ends(names: Sequence[str], keys: Keys, notes: list[str], come_first: bool) -> tuple[int, int]:
    """The columns that the keys or the header name, or else the first two if no others could be ends."""
    if keys.names_ends:
        source, target = _column(names, "source", keys.source), _column(names, "target", keys.target)
        if source == target:
            raise ExperimentError("source and target must be different columns")
        return source, target
    ends = end_columns(names, is_header=True)
    first = int(names[:1] == [""])  # R and pandas leave the column of row names without a name
    own = [name.casefold() for name in names[first:]]
    only_two = own[2:3] in ([], ["count"], *([name] for name in STRENGTHS)) and own[:1] != ["id"]
    if ends is None and len(own) > 1 and (come_first or only_two):
        ends = first, first + 1
    if ends is None:
        raise ExperimentError(
            f"its header ({', '.join(names)[:100]}) does not say which columns are an edge's ends; "
            "if it lists edges, set source and target to the names of those columns"
        )
    a, b = (names[column] for column in ends)
    if {a.casefold(), b.casefold()} not in ({"source", "target"}, {"from", "to"}):
        notes.append(f"columns {a!r} and {b!r} taken as the edges' ends")
    return ends


def _column(names: Sequence[str], key: str, column: Column) -> int:
    folded = [name.casefold() for name in names]
    if column is None:
        raise ExperimentError(f"source and target go together; set {key} too")
    if isinstance(column, int) and 1 <= column <= len(names):
        return column - 1
    if isinstance(column, str) and column.casefold() in folded:
        return names.index(column) if column in names else folded.index(column.casefold())
    raise ExperimentError(
        f"{key} = {column!r} is no column; give a number from 1 to {len(names)}, "
        f"or one of the names {', '.join(map(repr, names[:10]))}"
    )


def unexplained(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.casefold() not in STRENGTHS]


def check_bare_ends(cells: np.ndarray, first_column: int = 1) -> None:
    """Refuse three unnamed columns whose last two look as much like nodes as the first two do.

    `cells` has the same number wherever the table has the same value.
    """
    a, b, c = (np.bincount(column + 1, minlength=cells.max(initial=0) + 2) > 0 for column in cells.T)
    if a.sum() < 2 or c.sum() < 2:
        return
    # The two ends of edges draw on the same nodes, and in one row they nearly always differ.
    shared_first, shared_last = (a & b).sum() / (a | b).sum(), (b & c).sum() / (b | c).sum()
    loops_first, loops_last = (cells[:, :2] == cells[:, 1:]).mean(axis=0)
    looks_alike = shared_last >= shared_first / (2 if loops_first > loops_last else 1)
    counts_rows = a.sum() == len(cells) > max(4, b.sum())
    if loops_last <= 0.01 and (looks_alike or counts_rows):
        one, two, three = range(first_column, first_column + 3)
        raise DoubtfulOrder(
            "its rows could be contacts (time, node, node) or edges (node, node, weight); for contacts "
            f"set source = {two} and target = {three}, for edges source = {one} and target = {two}"
        )
