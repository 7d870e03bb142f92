"""The tables that a run gives, and the folder that holds them."""

from coopsim.results.result_tables import ResultTables
from coopsim.results.spreadsheet import to_csv

__all__ = ["ResultTables", "to_csv"]
