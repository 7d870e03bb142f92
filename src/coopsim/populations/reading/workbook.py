"""A sheet of an Excel workbook, as the text of a table."""

import csv
import io

from coopsim.errors import ExperimentError
from coopsim.populations.keys import Keys
from coopsim.populations.reading.libraries import reading_as
from coopsim.populations.reading.tables import read_table
from coopsim.populations.records import Records


def read_workbook(data: bytes, keys: Keys) -> Records:
    import openpyxl

    sheets = {}
    with reading_as("an Excel workbook"):
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs declare a wrong size, which would cut the table short
            cells = [
                ["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in sheet.values
            ]
            if any(map(any, cells)):
                sheets[sheet.title] = cells
    chosen = [list(sheets)[position] for position in keys.choose("sheet", [[title] for title in sheets])]
    if len(chosen) != 1:
        raise ExperimentError("relation must name one of its sheets" if chosen else "it has no edges")
    rows = sheets[chosen[0]]
    margin = min(next(i for i, cell in enumerate(row) if cell) for row in rows if any(row))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(row[margin:] for row in rows)
    records = read_table(text.getvalue(), keys, delimiter=",")
    records.chosen = chosen
    return records
