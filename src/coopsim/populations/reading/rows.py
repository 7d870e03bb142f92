"""From the text of a table to its rows and cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from coopsim.errors import ExperimentError
from coopsim.populations.columns import end_columns

MOST_TITLE_ROWS = 10
WIDEST_BARE_LIST = 4  # two ends, a weight and a time
_DELIMITERS = "\t;,| "
_SAMPLE_LINES = 200
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+|inf)(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,]\d{3})+")


class FileRow(NamedTuple):
    line: int
    cells: list[str]
    """With single, ordinary spaces, and without the empty ones at the end."""

    def __str__(self) -> str:
        return f"line {self.line} ({', '.join(self.cells)[:60]!r})"

    @property
    def is_marked(self) -> bool:
        return self.cells[0].startswith(("#", "%"))

    def fault(self, cause: str, remedy: str) -> ExperimentError:
        return ExperimentError(f"{self} {cause}; {remedy}")


def first_lines(text: str) -> list[str]:
    """The first lines that are neither blank nor comments."""
    found = re.finditer(r"(?m)^(?![ \t]*[#%]).*\w.*", text)
    return [line[0] for line in islice(found, _SAMPLE_LINES)]


def find_delimiter(text: str) -> str:
    """A space stands for any run of spaces and tabs."""
    lines = first_lines(text)
    for delimiter in _DELIMITERS:
        if any(end_columns(cells_of(line, delimiter)) for line in lines[:MOST_TITLE_ROWS]):
            return delimiter
    numbers = [line.strip() for line in lines if re.match(r"\s*\d+\s+\d+(\s|$)", line)]
    # Tabs alone stay tabs: labels may hold spaces, and a matrix may have empty cells.
    if 2 * len(numbers) > len(lines) and any(" " in line for line in numbers):
        return " "
    for delimiter in _DELIMITERS:
        if 2 * sum(len(cells_of(line, delimiter)) > 1 for line in lines) > len(lines):
            return delimiter
    return max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in lines))


def cells_of(line: str, delimiter: str) -> list[str]:
    return next(_split([line[: csv.field_size_limit()]], delimiter), FileRow(0, [])).cells


def split_rows(text: str, delimiter: str) -> list[FileRow]:
    """Without blank rows, or comments that no node's name could be mistaken for."""
    text = re.sub(r"(?m)^[ \t]*[#%]([ \t#%=-].*)?$", "", text)
    return list(_split([*text.split("\n"), ""], delimiter))


def _split(lines: Sequence[str], delimiter: str) -> Iterator[FileRow]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # A stray quotation mark would swallow the edges below it.
            if reader.line_num > line:
                raise csv.Error("a quotation mark is not closed on its line")
            cells = [" ".join(cell.split()) for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield FileRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ExperimentError(f"line {line}: {error}") from error


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def made_up_names(cells: Sequence[str]) -> bool:
    """Whether these are what R or pandas calls columns or rows that have no names."""
    series = (("", 0), ("", 1), ("V", 1), ("X", 1))
    return any(all(cell == f"{stem}{n}" for n, cell in enumerate(cells, start)) for stem, start in series)


def with_decimal_points(cells: Sequence[str], delimiter: str) -> Sequence[str]:
    """0,5 as 0.5. If every mark could separate thousands, the cells are left to be refused as numbers."""
    commas, points = ([cell for cell in cells if mark in cell] for mark in ",.")
    if commas and not points and not all(map(_THOUSANDS.fullmatch, commas)):
        return [cell.replace(",", ".") for cell in cells]
    # Spreadsheets separate cells by semicolons where the point separates thousands.
    if delimiter == ";" and points and all(map(_THOUSANDS.fullmatch, points)):
        return [f"{cell} (or {cell.replace('.', '')}?)" if "." in cell else cell for cell in cells]
    return cells
