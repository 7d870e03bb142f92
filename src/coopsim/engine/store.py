"""The memory of a batch. All that is here follows from the declarations, and names no variable."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np

from coopsim.engine.plan import Plan
from coopsim.engine.setup import Setup
from coopsim.engine.variables import Variable, declared
from coopsim.engine.views import batch_struct, run_struct
from coopsim.experiment import Experiment
from coopsim.native.checking import IS_CHECKED, WRITABLE
from coopsim.native.numba_compat import compiler_lock

CACHE_LINE = 64  # bytes
_WITH_TEMPORARIES = 1.1  # Filling a variable takes a little more for a moment.

Chosen = int | slice | np.ndarray


@lru_cache(maxsize=64)
def variables_of(plan: Plan) -> tuple[Variable, ...]:
    return tuple(variable for variable in declared().values() if variable.when(plan))


def _filled(plan: Plan, scope: str) -> list[Variable]:
    return [variable for variable in variables_of(plan) if variable.value and variable.scope == scope]


def estimate_bytes(setup: Setup) -> tuple[int, int]:
    """The memory that a batch will use, and that which it will reserve."""
    used = reserved = setup.runs * run_struct().dtype.itemsize
    for variable in variables_of(setup.plan):
        if variable.length is not None:
            row_bytes = _dtype(variable).itemsize * (setup.setting(variable.width) if variable.width else 1)
            rows = _row_count(variable, setup)
            used += row_bytes * (min(rows, variable.used(setup)) if variable.used else rows)
            reserved += row_bytes * rows
    return int(used), int(reserved * _WITH_TEMPORARIES)


def _dtype(variable: Variable) -> np.dtype:
    return np.dtype(variable.item) if isinstance(variable.item, str) else variable.item.dtype


def _row_count(variable: Variable, setup: Setup) -> int:
    copies = setup.runs if variable.scope == "run" else 1
    return copies * setup.size(variable.length) + setup.size(variable.extra)


class Store:
    """`store[name]` is a variable's own memory, with the run as its first index if each run has one."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.plan = setup, setup.plan
        self._records = {"batch": batch_struct().array(1), "run": run_struct().array(setup.runs)}
        self.address: int = self._records["batch"].ctypes.data
        self._arrays: dict[str, np.ndarray] = {}
        self._attached: dict[str, np.ndarray] = {}  # Each holds an array for each run, to keep it alive.
        self.permissions = np.full(len(declared()), WRITABLE)
        """In the checked mode, what the current phase may do with each variable."""
        self._records["run"]["batch"] = self.address
        for variable in variables_of(self.plan):
            if variable.length is not None and not variable.is_attached:
                self._allocate(variable)
            if variable.start:
                self[variable.name][...] = variable.start
        for variable in declared().values():
            if variable.otherwise in self._arrays and variable.name not in self._arrays:
                self._share(variable, variable.otherwise)
        with compiler_lock:  # Otherwise each of several threads would trace the same kernels.
            for variable in _filled(self.plan, "batch"):
                self.set(variable.name, setup.setting(variable.name))
        self._fill_runs(_filled(self.plan, "run"))

    @property
    def run_addresses(self) -> np.ndarray:
        return _row_addresses(self._records["run"])

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self._arrays:
            return self._arrays[name]
        return self._records[declared()[name].scope][name]

    def number(self, name: str) -> int:
        """One of the batch's whole numbers."""
        return int(self[name][0])

    def change_to(self, setup: Setup) -> None:
        """Take the settings of another period of the store's one cell, which has the same plan."""
        [before], [after], earlier, self.setup = self.setup.cells, setup.cells, self.setup, setup
        for variable in _filled(self.plan, "batch") if IS_CHECKED else ():
            assert np.array_equal(setup.setting(variable.name), earlier.setting(variable.name)), variable.name
        differs = cache(lambda key: key(before) != key(after))
        self._fill_runs(variable for variable in _filled(self.plan, "run") if differs(variable.depends_on))

    def _fill_runs(self, variables: Iterable[Variable]) -> None:
        groups = cache(self.group_cells)
        for variable in variables:
            for cell, runs in groups(variable.depends_on):
                self.set(variable.name, variable.value(cell, self.plan), runs)  # type: ignore[misc]

    def group_cells(self, key: Callable[[Experiment], Hashable]) -> list[tuple[Experiment, np.ndarray]]:
        """For each key, one cell that has it, and the runs of all that do."""
        cells = self.setup.cells
        firsts: dict[Hashable, int] = {}
        first_of_cell = [firsts.setdefault(key(cell), number) for number, cell in enumerate(cells)]
        first_of_run = np.array(first_of_cell)[self.setup.cell_of_run]
        return [(cells[first], np.flatnonzero(first_of_run == first)) for first in firsts.values()]

    def set(self, name: str, value: Any, runs: Chosen = slice(None)) -> None:
        """The value is copied in, or attached if so declared. An attached number gets the array's address."""
        variable = declared()[name]
        if isinstance(runs, np.ndarray) and len(runs) == 1:
            runs = int(runs[0])  # Far quicker as an index, where each of many runs has its own network.
        if variable.is_attached:
            value = np.ascontiguousarray(value, _dtype(variable) if variable.length is not None else None)
            self._keep(variable, value, runs)
            self._point(variable, value.ctypes.data, value.nbytes, runs)
        else:
            self[name][runs] = value

    def attach_rows(self, name: str, array: np.ndarray) -> None:
        """Give each run its own row of an array."""
        variable = declared()[name]
        self._keep(variable, array, slice(None))
        self._point(variable, _row_addresses(array), array[0].nbytes)

    def attached(self, name: str, run: int) -> np.ndarray:
        return self._attached[name][run]

    def state(self) -> dict[str, np.ndarray]:
        """All that changes from generation to generation. The arrays are the store's own, not copies."""
        return dict(self._saved())

    def _saved(self) -> Iterator[tuple[str, np.ndarray]]:
        for variable in variables_of(self.plan):
            if variable.role != "state" or not variable.is_saved(self.plan):
                continue
            if variable.is_attached:
                for run, array in enumerate(self._attached[variable.name]):
                    yield f"{variable.name}.{run}", array
            else:
                yield variable.name, self[variable.name]

    def _keep(self, variable: Variable, array: np.ndarray, runs: Chosen) -> None:
        if variable.name not in self._attached:
            self._attached[variable.name] = np.empty(len(self._records[variable.scope]), object)
        if isinstance(runs, int):
            self._attached[variable.name][runs] = array
            return
        box = np.empty((), object)  # Otherwise the array's items would be shared out among the runs.
        box[()] = array
        self._attached[variable.name][runs] = box

    def _allocate(self, variable: Variable) -> None:
        width = (self.setup.setting(variable.width),) if variable.width else ()
        self._place(variable, _aligned((_row_count(variable, self.setup), *width), _dtype(variable)))

    def _share(self, variable: Variable, owner: str) -> None:
        whole = self._arrays[owner if variable.scope == "batch" else f"all_{owner}"]
        self._place(variable, whole.view(_dtype(variable)))

    def _place(self, variable: Variable, whole: np.ndarray) -> None:
        name = variable.name
        if variable.scope == "batch":
            self._arrays[name] = whole
            self._point(variable, whole.ctypes.data, whole.nbytes)
            return
        runs, length = self.setup.runs, self.setup.size(variable.length)
        by_run = whole[: runs * length].reshape(runs, length, *whole.shape[1:])
        self._arrays[name], self._arrays[f"all_{name}"] = by_run, whole
        self._point(variable, _row_addresses(by_run), by_run[0].nbytes)
        self._point(variable, whole.ctypes.data, whole.nbytes, is_whole=True)

    def _point(
        self,
        variable: Variable,
        address: Any,
        size: int,
        runs: Chosen = slice(None),
        *,
        is_whole: bool = False,
    ) -> None:
        records = self._records["batch" if is_whole else variable.scope]
        field = f"all_{variable.name}" if is_whole else variable.name
        records[field][runs] = address
        if variable.width:
            records[f"{field}.width"][runs] = self.setup.setting(variable.width)
        if IS_CHECKED and variable.length is not None:
            records[f"{field}.bytes"][runs] = size
            permission = _row_addresses(self.permissions)[list(declared()).index(variable.name)]
            records[f"{field}.permission"][runs] = permission


def _row_addresses(array: np.ndarray) -> np.ndarray:
    return array.ctypes.data + np.arange(len(array)) * array.strides[0]


def _aligned(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros that start at a cache line. Pages that are never touched take no memory."""
    size = dtype.itemsize * shape[0] * (shape[1] if len(shape) > 1 else 1)
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)
