"""What an experiment says, as plain data that needs none of its users' rules."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from coopsim.experiment.sample import sampled_values
from coopsim.experiment.words import shown_settings
from coopsim.results import ResultTables
from coopsim.results.folder import read_plan
from coopsim.wording import is_absent


class CellSettings:
    """Looks up a cell's value of any dotted key."""

    def __init__(self, results: ResultTables) -> None:
        self._results = results
        self._plan = read_plan(results.folder) if results.folder else None
        self.description: dict[str, Any] = (
            self._plan.description if self._plan else shown_settings(results.experiment)
        )
        self.sampled = sampled_values(self.description.get("sample", {}))
        self.cells: list[dict[Any, Any]] = results.cells.to_dict("records") or [{}]
        """Each cell's value on each axis."""

    def value(self, cell: int, key: str) -> Any:
        """None if the cell has no such key."""
        shown = self.cells[cell]
        cases = {axis: named[shown[axis]] for axis, named in self.description.get("cases", {}).items()}
        layers = [self.description, *cases.values()]
        swept = {
            axis: self._swept(shown, axis, values)
            for sweep in (*(layer.get("sweep", {}) for layer in layers), self.sampled)
            for axis, values in sweep.items()
            if _leads_to(axis, key) and not is_absent(shown.get(axis))
        }
        # Within a layer, a whole table comes before the keys that edit it.
        edits = [
            (place, layer[place])
            for layer in (*layers, swept)
            for place in sorted(layer)
            if _leads_to(place, key)
        ]
        if not edits:
            return None
        place, value = edits[-1]
        for part in key.split(".")[place.count(".") + 1 :]:
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def burn_in(self, cell: int) -> int:
        given = self.value(cell, "burn_in")
        return int(self.value(cell, "generations") // 2 if given is None or given is False else given)

    def _swept(self, shown: Mapping[str, Any], axis: str, values: list[Any]) -> Any:
        """A column shows a table or a gene as a label. The labels first appear in the order of the values."""
        if shown[axis] in values:
            return shown[axis]
        cases = {} if axis in self.sampled else self.description.get("cases", {})
        alike = (cell for cell in self._all_cells if all(cell[name] == shown[name] for name in cases))
        return dict(zip(dict.fromkeys(cell[axis] for cell in alike), values, strict=False)).get(shown[axis])

    @cached_property
    def _all_cells(self) -> list[dict[str, Any]]:
        return [
            cell.settings for cell in (self._plan.cells if self._plan else self._results.experiment.cells())
        ]


def _leads_to(place: str, key: str) -> bool:
    return key == place or key.startswith(f"{place}.")
