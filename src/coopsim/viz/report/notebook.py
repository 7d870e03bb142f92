"""Results as a notebook shows them."""

from coopsim.markup import notebook_html
from coopsim.results import ResultTables
from coopsim.viz.report.tables import SummaryTable
from coopsim.wording import counted

_MOST_ROWS = 20


def results_html(results: ResultTables) -> str:
    heading = f"Results: {counted(len(results.cells), 'cell')}, {counted(len(results.replicates), 'run')}"
    if missing := len(results.missing):
        heading += f", {missing:,} missing"
    return notebook_html(heading, table=SummaryTable.of(results, _MOST_ROWS))
