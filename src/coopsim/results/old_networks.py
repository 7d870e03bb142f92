"""A folder of format 1 has copies of its network files, and these must give the networks that were played."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from coopsim.errors import ExperimentError
from coopsim.results.records import StoredCell
from coopsim.results.result_tables import ResultTables
from coopsim.results.spans import RunSet

if TYPE_CHECKING:
    from coopsim.experiment import Experiment
    from coopsim.populations import NetworkFile

Read = TypeVar("Read")


class PlayedNetworks:
    """Reads the files as format 1 did, and compares each network with the agents that were stored."""

    def __init__(self, folder: Path, results: ResultTables, cells: list[StoredCell], runs: RunSet) -> None:
        self._folder, self._results = Path(os.path.normpath(folder)), results
        self._numbers = {cell.key: number for number, cell in enumerate(cells)}
        self._finished = {self._numbers[span.cell]: span.start for span in runs if span.cell in self._numbers}
        """A finished replicate for each cell that has one."""

    def population(self, cell: StoredCell, table: dict[str, Any]) -> "NetworkFile":
        from coopsim.populations import NetworkFile

        def read(keys: dict[str, Any]) -> NetworkFile:
            given = {key: value for key, value in table.items() if key != "kind"}
            given["old_reading"] = True
            population = NetworkFile(**given | keys)
            self._check(population, self._numbers[cell.key], is_fixed=True)
            return population

        return self._first_that_fits(read)

    def experiment(self, file: Path) -> "Experiment":
        from coopsim.experiment import Experiment
        from coopsim.populations import NetworkFile

        def read(keys: dict[str, Any]) -> Experiment:
            experiment = Experiment.from_file(file, {f"population.{key}": keys[key] for key in keys})
            distinct = {
                (id(population.cleaned), own.relinking is None): (population, number)
                for number, own in enumerate(cell.experiment for cell in experiment.cells())
                if isinstance(population := own.population, NetworkFile) and number in self._finished
            }
            for (_, is_fixed), (population, number) in distinct.items():
                self._check(population, number, is_fixed)
            return experiment

        return self._first_that_fits(read)

    def _first_that_fits(self, read: Callable[[dict[str, Any]], Read]) -> Read:
        from coopsim.populations.migration import FIRST_TWO_COLUMNS

        try:
            return read({})
        except ExperimentError as error:
            copies = [self._folder / name for name in self._results.provenance["inputs"]]
            if not any(f"{copy}: " in str(error) and copy.is_file() for copy in copies):
                raise
            # Format 1 took the first two columns of many a table. Only stored agents can confirm that.
            if len(self._finished) == len(self._results.cells):
                with suppress(ExperimentError):
                    return read(FIRST_TWO_COLUMNS)
            raise ExperimentError(
                f"the network that was played cannot be rebuilt from its copy in {self._folder}. The tables "
                f"still open, but the file was probably misread when they were made.\n{error}"
            ) from None

    def _check(self, population: "NetworkFile", cell: int, is_fixed: bool) -> None:
        agents = self._results.agents_of(cell, self._finished[cell])
        is_same = list(map(str, agents["node"])) == list(map(str, population.labels))
        if not is_same or (is_fixed and (agents["degree"] != population.cleaned.network.degrees).any()):
            raise ExperimentError(
                f"{population.path}: its nodes or degrees are not those of the stored agents"
            )
