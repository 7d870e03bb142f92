"""Every combination of an experiment's cases and swept values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from coopsim.errors import ExperimentError
from coopsim.experiment.axes import MOST_CELLS, check_sample, settings_of, sweeps_of
from coopsim.experiment.axis_checks import check_axes
from coopsim.experiment.contradictions import LAST_UNCHECKED_FORMAT
from coopsim.experiment.labels import is_plain, labels
from coopsim.experiment.periods import check_not_overruled
from coopsim.experiment.replicates import Precision, count_of_cell
from coopsim.experiment.sample import CASES, SAMPLE, keys_of_sample, points_of
from coopsim.experiment.settings import by_first_part, path_of, table_after
from coopsim.mistakes import mistake

if TYPE_CHECKING:
    from coopsim.experiment.model import Experiment

Layer = Mapping[str, Any]
"""Settings that are made together: those of a case, or one value from each axis of a sweep."""


@dataclass(frozen=True)
class Cell:
    """One combination of cases and swept values."""

    settings: dict[str, Any]
    """The cell's value in each axis's column: a plain scalar, short text, or None where it has none."""
    experiment: "Experiment"
    """What to run, with every default filled in, and no sweep or cases."""
    precision: Precision | None = None
    """If there is one, it decides the replicates, and the experiment has the most that there may be."""

    def __str__(self) -> str:
        return _described(self.settings)


def expand(experiment: "Experiment") -> list[Cell]:
    """The cells, each checked. The last axis changes fastest."""
    check_sample(experiment)
    count = _count_cells(experiment)
    columns = _columns(experiment)
    builder = _Builder(experiment)
    cells: list[Cell] = []
    for names, layers, swept in _combinations(experiment):
        settings = dict.fromkeys((*names, *columns)) | names
        settings |= {key: columns[key][_identity(value)] for key, value in swept.items()}
        try:
            values = builder.build(layers)
            replicates = values.pop("replicates")
            own = experiment.as_cell(values | {"replicates": count_of_cell(replicates, len(cells), count)})
            cells.append(Cell(settings, own, replicates if isinstance(replicates, Precision) else None))
        except ExperimentError as error:
            if not settings:
                raise
            raise ExperimentError(f"{error}\n(in the cell {_described(settings)})") from None
    if experiment.format != LAST_UNCHECKED_FORMAT:
        check_axes(experiment, cells)
    return cells


def _described(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{column} = {value}" for column, value in settings.items() if value is not None)


def _count_cells(experiment: "Experiment") -> int:
    def size(sweep: Mapping[str, Any]) -> int:
        return prod(map(len, sweep.values()))

    count = size(experiment.sweep) * sum(
        prod(sum(size(case.get("sweep", {})) for _, case in cases) for cases in _cases_at(experiment, point))
        for point in points_of(experiment.sample)
    )
    if count > MOST_CELLS:
        raise mistake("sweep", f"it makes {count:,} cells, and the limit is {MOST_CELLS:,}; split the study")
    return count


def _identity(value: Any) -> Any:
    return isinstance(value, bool), value  # in Python, true equals 1


def _columns(experiment: "Experiment") -> dict[str, dict[Any, Any]]:
    """For each swept key, what its column shows for each value."""
    columns: dict[str, dict[Any, Any]] = {}
    for sweep in sweeps_of(experiment):
        for key, values in sweep.items():
            columns.setdefault(key, {}).update((_identity(value), value) for value in values)
    for key, column in columns.items():
        if key in experiment.cases:
            raise mistake(f"cases.{key}", f"the sweep of {key} has a column of this name; rename the axis")
        values = tuple(column.values())
        if key == "population.path":  # shown by name alone, whether given as text or as a path
            values = tuple(PurePath(value) if isinstance(value, str) else value for value in values)
        if not is_plain(values):
            columns[key] = dict(zip(column, labels(values), strict=True))
    return columns


def _cases_at(experiment: "Experiment", point: Mapping[str, Any]) -> list[list[tuple[str, Any]]]:
    """For each axis, its named cases: all of them, or the one that this point of the sample has."""
    return [
        [(name, case) for name, case in named.items() if point.get(CASES + axis, name) == name]
        for axis, named in experiment.cases.items()
    ]


def _combinations(experiment: "Experiment") -> Iterator[tuple[dict[str, Any], list[Layer], dict[str, Any]]]:
    for number, point in enumerate(points_of(experiment.sample)):
        sampled = {key: (value,) for key, value in keys_of_sample(point).items()}
        for chosen in product(*_cases_at(experiment, point)):
            names: dict[str, Any] = {SAMPLE: number} if point else {}
            names |= {axis: name for axis, (name, _) in zip(experiment.cases, chosen, strict=True)}
            layers = [settings_of(case) for _, case in chosen]
            axes: dict[str, Any] = {}
            for sweep in (*(case.get("sweep", {}) for _, case in chosen), sampled, experiment.sweep):
                if twice := sorted(axes.keys() & sweep.keys()):
                    problem = "both swept and sampled" if twice[0] in sampled else "swept twice"
                    raise mistake(twice[0], f"is {problem} where {_described(names)}; keep one of the two")
                axes |= sweep
            for values in product(*axes.values()):
                swept = dict(zip(axes, values, strict=True))
                yield names, [*layers, swept], swept


class _Builder:
    """Makes the tables of cells. Each distinct table is built once and then shared."""

    def __init__(self, experiment: "Experiment") -> None:
        self.experiment = experiment
        self.built: dict[Any, Any] = {}

    def build(self, layers: list[Layer]) -> dict[str, Any]:
        groups = [by_first_part({path_of(key): value for key, value in layer.items()}) for layer in layers]
        values = {}
        for name, value in vars(self.experiment).items():
            if name not in ("sweep", "cases", "sample"):
                edits = [group[name] for group in groups if name in group]
                # By identity, since 1, 1.0 and true are equal but not equally valid.
                key = name, *(tuple((path, id(item)) for path, item in edit.items()) for edit in edits)
                if key not in self.built:
                    self.built[key] = table_after(name, value, edits)
                values[name] = self.built[key]
        check_not_overruled(values["schedule"], (key for layer in layers for key in layer))
        return values
