"""Where the edges of a table start, and what its columns hold."""

from itertools import chain

from coopsim.populations.columns import choose_ends, end_columns
from coopsim.populations.keys import Keys
from coopsim.populations.reading.labels import is_whole
from coopsim.populations.reading.rows import MOST_TITLE_ROWS, FileRow, is_number, made_up_names


class FileLayout:
    """The first rows of a regular table are enough to find it."""

    def __init__(self, rows: list[FileRow], remark: list[str], delimiter: str, keys: Keys) -> None:
        """`remark` is the last comment above the rows, which may be the header."""
        self.delimiter, self.is_commented = delimiter, bool(remark)
        titles, self.header, start = _find_header(rows, remark, keys)
        repeated = rows[start - 1].cells if self.header and start else None
        self.body = [row for row in rows[start:] if row.cells != repeated or is_number(row.cells[0])]
        self.notes = [f"{row} skipped as a title" for row in titles]

        first = int(self.header[:1] == [""])  # a column of row names
        self.is_bare = made_up_names(self.header[first:])
        """Whether the columns have no names, or only those that R or pandas made up."""
        self.is_guess = not keys.names_ends and not end_columns(self.header, is_header=True)
        """Whether only their place speaks for the columns of the ends."""
        width = max(2, max((len(row.cells) for row in self.body), default=0))
        self.names = list(self.header) or [f"column {number + 1}" for number in range(width)]
        come_first = self.is_bare or keys.format == "edge_list"
        self.ends = choose_ends(self.names, keys, [] if self.is_bare else self.notes, come_first)
        has_third = self.is_bare and self.ends == (first, first + 1) and len(self.names) > first + 2
        if has_third and self.names[first + 2] not in (keys.weight, *keys.relations):
            self.names[first + 2] = "weight"
        is_series = end_columns(rows[0].cells[:2]) and not end_columns(rows[0].cells)
        self.revised = not end_columns(self.header) and bool(
            first or self.ends != (0, 1) or (self.header and has_third) or is_series
        )
        """Whether format 1 found other columns, or none."""

    def has_whole_ends(self, row: FileRow) -> bool:
        return len(row.cells) > max(self.ends) and all(is_whole(row.cells[end]) for end in self.ends)


def _find_header(rows: list[FileRow], remark: list[str], keys: Keys) -> tuple[list[FileRow], list[str], int]:
    """The titles, the header's names if there is one, and the position of the first edge."""
    top = rows[:MOST_TITLE_ROWS]
    wanted = {name.casefold() for name in (keys.source, keys.target) if isinstance(name, str)}
    headers = [[cell.lstrip("#%") for cell in row.cells] for row in top]
    asked = (n for n, names in enumerate(headers) if wanted and wanted <= set(map(str.casefold, names)))
    plain = (n for n in range(len(top)) if _is_header(n, rows))
    if (position := next(chain(asked, plain), None)) is not None:
        return top[:position], headers[position], position + 1
    width = len(rows[len(rows) // 2].cells)
    if len(remark) == width and (wanted or end_columns(remark)):
        return [], remark, 0

    # A title or a header has words where the rows below have numbers.
    later = rows[min(MOST_TITLE_ROWS, len(rows) // 2) :][:100]
    numeric = [i for i in range(width) if all(i < len(r.cells) and is_number(r.cells[i]) for r in later)]
    start = 0
    for row in top[: len(rows) - 1]:
        first_number = [row.cells[i] for i in numeric if i < len(row.cells)][:1]
        if len(row.cells) > 1 and all(map(is_number, first_number)):
            break
        start += 1
    if start and len(top[start - 1].cells) == width > 1 and not top[start - 1].is_marked:
        return top[: start - 1], top[start - 1].cells, start
    first, *others = rows[start:]
    if others and not (numeric or keys.format == "edge_list" or _come_back(first.cells[:2], others)):
        source, target, *_ = (*first.cells, "")
        raise first.fault(
            "could be a header or an edge",
            f'for a header set source = "{source}" and target = "{target}", for an edge format = "edge_list"',
        )
    return [row for row in top[:start] if not row.is_marked], [], start


def _is_header(position: int, rows: list[FileRow]) -> bool:
    cells = rows[position].cells
    if position == 0 and len(cells) > 2 and not cells[0]:
        return True
    ends = end_columns(cells) or (len(cells) > 1 and made_up_names(cells) and (0, 1))
    if not ends:
        return False
    names = [cells[column] for column in ends]
    if position == 0 and {name.casefold() for name in names} in ({"source", "target"}, {"from", "to"}):
        return True
    if cells[0] == "0":  # what pandas writes is plainly a header only above names
        return position == 0 < len(rows) - 1 and not any(
            is_number(cell) for row in rows[1:] for cell in row.cells[:2]
        )
    # node1 and node2 may be a header or two nodes. Nodes come back, or have numbers beside them.
    return not any(map(is_number, cells)) and not _come_back(names, [r for r in rows if r.cells != cells])


def _come_back(names: list[str], rows: list[FileRow]) -> bool:
    wanted = set(names)
    return any(not wanted.isdisjoint(row.cells) for row in rows)
