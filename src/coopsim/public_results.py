"""The results that users get: the tables, with the methods that draw them.

The figures read the tables, so this class stands above both. It imports the figures only when they are
needed, because matplotlib is slow to load.
"""

import os
from typing import TYPE_CHECKING

from coopsim.results import ResultTables
from coopsim.results.loading import open_folder

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Results(ResultTables):
    """Made by `run` and `load`. Each table is a pandas DataFrame, read when it is first used."""

    def plot(self, measure: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """The figure that suits the experiment. `coopsim.viz` has the others."""
        from coopsim.viz import plot

        return plot(self, measure, ax=ax)

    def _repr_html_(self) -> str:
        from coopsim.viz.report.notebook import results_html

        return results_html(self)


def load(folder: str | os.PathLike[str]) -> Results:
    """Open the results in a folder, finished or not. `.missing` lists the runs that it still lacks."""
    return open_folder(folder, Results)
