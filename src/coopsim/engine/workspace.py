"""The arrays of a batch, and the structures that point into them."""

from typing import Any

import numpy as np

from coopsim.engine.breeds import CACHE_LINE_WORDS
from coopsim.engine.plan import Plan
from coopsim.engine.stages import structures
from coopsim.engine.stages.groups import SHARED_BENCH
from coopsim.engine.stages.measures import BANKS
from coopsim.engine.stages.pairs import LENGTH_CLASSES
from coopsim.engine.stages.structures import (
    BENCH_COLUMNS,
    LOOK_AHEAD,
    MOST_LANES,
    PAYOFFS,
    Birth,
    Outcome,
    Seat,
    Shared,
)
from coopsim.experiment import Experiment
from coopsim.populations import NetworkPopulation

CACHE_LINE = 4 * CACHE_LINE_WORDS  # bytes


def edge_count(cell: Experiment) -> int:
    return cell.population.edge_count if isinstance(cell.population, NetworkPopulation) else 0


def seats_at_once(cell: Experiment, plan: Plan) -> int:
    if plan.is_pool:
        return plan.size * (plan.group_size if plan.replays else 1)
    return max(2 * edge_count(cell) + plan.size * plan.is_grouped, 2 * plan.size)


class Workspace:
    """Arrays that a plan does not use are never touched, and so take no memory."""

    def __init__(self, plan: Plan, cells: list[Experiment], cell_of_run: np.ndarray, row_words: int) -> None:
        self.plan, self.row_words = plan, row_words
        self.shared, self.runs = Shared.array(1), structures.Run.array(len(cell_of_run))
        self.address: int = self.shared.ctypes.data
        self._kept: list[np.ndarray] = []
        self.prototypes = len(cells) * len(plan.programs)
        self.spare = max(len(self.runs) * plan.size, self.prototypes)
        self._make_agents()
        self._make_scratch(
            seats=max(sum(seats_at_once(cells[cell], plan) for cell in cell_of_run), 2 * self.spare),
            edges=max(map(edge_count, cells)),
        )
        self._make_measures()
        flags = "is_pool is_grouped is_asynchronous is_tabled is_expected is_weighted self_play"
        numbers = "size actions tally_size pairings group_size rounds generations record_every"
        self.set(**{name: getattr(plan, name) for name in f"{flags} {numbers}".split()})
        self.set(
            tracks_edges=plan.conditions.tracks_edges,
            keeps_pairs=plan.conditions.keeps_pairs,
            runs=self.runs,
            run_count=len(self.runs),
            spare=self.spare,
            type_count=len(plan.programs),
            program_count=len(plan.distinct_programs),
            programs=np.array(list(map(plan.distinct_programs.index, plan.programs)), np.int32),
        )
        self.runs["shared"], self.runs["size"], self.runs["settled_after"] = self.address, plan.size, -1
        self.runs["index"] = np.arange(len(self.runs))
        self.runs["first"] = self.runs["index"] * plan.size

    def keep(self, array: np.ndarray) -> int:
        """The array's address, good for as long as the workspace lives."""
        self._kept.append(array)
        return array.ctypes.data

    def set(self, **fields: Any) -> None:
        for name, value in fields.items():
            self.shared[name] = self.keep(value) if isinstance(value, np.ndarray) else value

    def get(self, name: str) -> int:
        return int(self.shared[name][0])

    def addresses(self, array: np.ndarray) -> np.ndarray:
        """Of each of the array's rows."""
        return self.keep(array) + np.arange(len(array)) * array.strides[0]

    def per_run(self, name: str, length: int, dtype: Any) -> np.ndarray:
        array = _aligned((len(self.runs), length), dtype)
        self.runs[name] = self.addresses(array)
        return array

    def _by_run(self, name: str, array: np.ndarray) -> np.ndarray:
        view = array[: len(self.runs) * self.plan.size].reshape(len(self.runs), -1, *array.shape[1:])
        self.runs[name] = self.addresses(view)
        return view

    def _make_agents(self) -> None:
        plan, size = self.plan, self.plan.size
        self.rows = _aligned(
            (2 * (self.prototypes if plan.is_tabled else self.spare), self.row_words), np.int32
        )
        self.all_types, self.all_tallies = (
            np.zeros(2 * self.spare, np.int32),
            _aligned((2 * self.spare, plan.tally_size), np.float64),
        )
        self.homes = np.zeros(self.spare, np.int32)
        if not plan.is_tabled:
            self.homes[:] = np.arange(self.spare, dtype=np.int32) // size
        self.settings = np.zeros((len(self.runs), PAYOFFS + 6 * plan.actions**2), np.int32)
        self.set(rows=self.rows, reals=self.rows, row_words=self.row_words, homes=self.homes)
        self.set(types=self.all_types, tallies=self.all_tallies, tally_words=2 * plan.tally_size)
        self.set(settings=self.settings, settings_words=self.settings.shape[1])
        self.types = self._by_run("types", self.all_types)
        self._by_run("tallies", self.all_tallies)
        self.latest = self._by_run(
            "latest", np.zeros((self.spare, plan.tally_size)) if plan.replays else self.all_tallies
        )
        keeps_earners = plan.is_asynchronous and not plan.is_expected
        self.earners = self._by_run(
            "earners", np.zeros(self.spare, np.int32) if keeps_earners else self.all_types
        )
        if plan.is_tabled and plan.is_asynchronous:
            self.per_run("outdated", size, np.int32)[:] = 1
        self.per_run("type_tallies", len(plan.programs) * plan.tally_size, np.float64)
        self.fitnesses = self.per_run("fitnesses", size, np.float64)
        self.counts = self.per_run("counts", len(plan.programs), np.int64)

    def _make_scratch(self, seats: int, edges: int) -> None:
        size, programs, meetings = self.plan.size, len(self.plan.distinct_programs), seats // 2 + 3
        lengths = dict.fromkeys(
            ("sides", "order", "unsorted", "keys"), seats + max(LOOK_AHEAD, programs * MOST_LANES)
        )
        lengths |= dict.fromkeys(("queue", "waves"), meetings) | dict.fromkeys(
            ("picked", "marks"), max(size, edges) + 1
        )
        lengths |= {"busy_until": 2 * self.spare}
        self.seats, self.control = _aligned((seats,), Seat.dtype), np.ones(1, np.int32)
        self.scratch = {name: np.zeros(length, np.int32) for name, length in lengths.items()}
        self.set(seats=self.seats, control=self.control, **self.scratch)
        self.set(
            weights=np.ones(meetings * self.plan.conditions.tracks_edges),
            paid=np.zeros(seats),
            numbers=np.zeros(2 * size + 3 * BANKS * len(self.plan.programs)),
        )
        if self.plan.is_grouped:
            self._make_bench(min(seats, SHARED_BENCH + size) + programs * MOST_LANES)
        self.set(group_starts=np.zeros(meetings, np.int64), wave_starts=np.zeros(meetings, np.int64))
        self.set(key_starts=np.zeros(programs**2 * LENGTH_CLASSES + 2, np.int64))
        leaves = self.runs["lottery_leaves"] = 1 << (size - 1).bit_length()
        # Runs take their turns one after another, and start each with no lottery and no champions.
        self.runs["lottery"] = self.keep(np.zeros(2 * leaves))
        self.runs["newly_outdated"] = self.keep(np.zeros(size + 1, np.int32))
        self.runs["ranks"] = self.keep(np.zeros(size, np.int64))
        self.runs["champions"] = self.keep(np.zeros(size, np.int32))
        for name in ("stream", "birth_stream", "meeting_stream"):
            self.per_run(name, 1, np.uint64)
        for name in ("compared", "is_compared"):
            self.per_run(name, size, np.int32)
        self.per_run("births", size, Birth.dtype)
        self.per_run("offers", 2, np.float64)
        self.per_run("group_offers", 2 * size, np.float64)

    def _make_bench(self, seats: int) -> None:
        lines = (
            seats // CACHE_LINE_WORDS + 1 | 1
        )  # an odd number, so that columns do not compete for the cache
        bench = _aligned((len(BENCH_COLUMNS) + 2 * self.row_words, lines * CACHE_LINE_WORDS), np.int32)
        self.set(bench=bench, bench_words=bench.shape[1], outcomes=Outcome.array(seats))

    def _make_measures(self) -> None:
        names = self.plan.measures
        self.sums, self.terms = (
            self.per_run("sums", len(names), np.float64),
            self.per_run("terms", len(names), np.int64),
        )
        strategies = names.index("innate.CCCC") if "innate.CCCC" in names else 0
        self.set(measures=np.zeros(len(names)), measure_count=len(names), strategy_column=strategies)
        cooperates = self.plan.programs[0].layout.cooperates
        self.set(
            cooperates=-1 if cooperates is None else cooperates,
            change_column=names.index("action_change_rate"),
            action_column=next(column for column, name in enumerate(names) if name.startswith("action.")),
        )


def _aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    length = int(np.prod(shape)) * np.dtype(dtype).itemsize
    spare = np.zeros(length + CACHE_LINE, np.uint8)
    return spare[-spare.ctypes.data % CACHE_LINE :][:length].view(dtype).reshape(shape)
