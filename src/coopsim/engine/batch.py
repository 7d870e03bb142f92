"""Runs that are played together, so that their matches fill the vector lanes."""

from collections.abc import Mapping, Sequence

import numpy as np

from coopsim.engine.breeds import row_words
from coopsim.engine.census import census
from coopsim.engine.linking import kernels_for, stages_for
from coopsim.engine.networks import Networks
from coopsim.engine.numbers import write_cell
from coopsim.engine.plan import Run, plan_of
from coopsim.engine.stages.births import found
from coopsim.engine.stages.generations import advance, run_stage
from coopsim.engine.stages.structures import Fault, Stopped
from coopsim.engine.tabulation import tabulate
from coopsim.engine.team import Team
from coopsim.engine.workspace import Workspace
from coopsim.errors import BatchError
from coopsim.native.jit import stage
from coopsim.populations import Network
from coopsim.tracing.inspection import is_users, place
from coopsim.tracing.traced_agent import FAULTS


class Batch:
    """Runs with equal `batch_key`. No result depends on the batch, the lanes, the threads or the steps.

    With `until_fixation`, nothing is measured, and a run stops once only one type is left.
    """

    def __init__(
        self, runs: Sequence[Run], lanes: int | None = None, threads: int = 1, *, until_fixation: bool = False
    ) -> None:
        self.runs = list(runs)
        cells = list({id(run.experiment): run.experiment for run in runs}.values())
        numbers = {id(cell): number for number, cell in enumerate(cells)}
        cell_of_run = np.array([numbers[id(run.experiment)] for run in runs])
        plan = self.plan = plan_of(cells[0])
        space = self.workspace = Workspace(
            plan, cells, cell_of_run, max(row_words(cell, plan) for cell in cells)
        )

        templates = np.zeros((len(cells), len(plan.programs), space.row_words), np.int32)
        for number, cell in enumerate(cells):
            write_cell(space, cell, np.flatnonzero(cell_of_run == number), templates[number])
        space.runs["replicate"] = [run.replicate for run in runs]
        self._networks = None if plan.is_pool else Networks(space, runs)

        one_game = bool((space.settings == space.settings[0]).all())
        kernels = kernels_for(plan, lanes, one_game, space.rows.nbytes // 2)
        self._team = Team(threads, space.address) if threads > 1 else None
        space.set(**stages_for(plan), **kernels, split=self._team.address if self._team else 0)
        space.set(until_fixation=until_fixation)
        self._advance = stage(advance)
        if plan.is_tabled:
            tabulate(space, cells, templates, cell_of_run, kernels)
        run_stage(stage(found), space.address, 0, len(runs))

    @property
    def generation(self) -> int:
        """How many generations have been played."""
        return self.workspace.get("generation")

    def advance(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Play up to `count` generations. Gives those recorded, and measures by run, record and column."""
        plan, space, start = self.plan, self.workspace, self.generation
        stop = min(start + count, plan.generations)
        recorded = np.arange(start + -start % plan.record_every, stop, plan.record_every)
        if start < stop == plan.generations and (stop - 1) % plan.record_every:
            recorded = np.append(recorded, stop - 1)
        if space.get("until_fixation"):
            recorded = recorded[:0]
        records = np.empty((len(self.runs), len(recorded), len(plan.measures)))
        space.runs["records"] = records.ctypes.data + np.arange(len(records)) * records.strides[0]
        try:
            run_stage(self._advance, space.address, start, stop)
        except Stopped:
            raise
        except Exception as error:
            raise self._blame(error) from None
        return recorded, records

    def _blame(self, error: Exception) -> BatchError:
        agent = self.workspace.get("faulty_agent")
        index = int(self.workspace.homes[agent] if isinstance(error, Fault) else agent // self.plan.size)
        cell, replicate = self.runs[index]
        when = f"replicate {replicate}, generation {self.generation}"
        if isinstance(error, Fault):
            name = list(cell.agents)[self.workspace.all_types[agent]]
            return BatchError(f"agents.{name} failed in {when}: {FAULTS[self.workspace.get('fault')]}", index)
        # Compiled code keeps no traceback, so name every function that could have raised.
        suspects = [formula for formula in (self.plan.turn, self.plan.group_payoff) if formula]
        suspects = [formula for formula in suspects if is_users(formula.function.__module__)] or suspects
        owners = " or ".join(formula.owner for formula in suspects)
        places = "".join(place(formula.function.__code__) for formula in suspects)
        return BatchError(f"the rule {owners} failed in {when}: it raised {error!r}{places}", index)

    def stop(self) -> None:
        """From any thread: make `advance` raise `Stopped` soon."""
        self.workspace.set(stopped=True)

    def means(self) -> np.ndarray:
        """By run and measure, over the generations after burn-in in which the measure was defined."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.workspace.sums / self.workspace.terms)

    def fixation(self) -> tuple[np.ndarray, np.ndarray]:
        """For each run, the type that took over and after how many generations; -1 and NaN if none has."""
        times = self.workspace.runs["settled_after"]
        return np.where(times < 0, -1, self.workspace.types[:, 0]), np.where(times < 0, np.nan, times)

    def agents(self, index: int) -> dict[str, np.ndarray]:
        """Columns that describe one run's agents, as the latest generation left them."""
        columns = census(self.workspace, index, self.runs[index].experiment)
        return columns | ({"degree": self._networks.degrees(index)} if self._networks else {})

    def network(self, index: int) -> Network | None:
        return self._networks.network(index) if self._networks else None

    def isolated(self, index: int) -> int:
        return int(np.count_nonzero(self._networks.degrees(index) == 0)) if self._networks else 0

    def state(self) -> dict[str, np.ndarray]:
        """All that changes from generation to generation. The arrays are the batch's own, not copies."""
        space = self.workspace
        arrays = {
            name: getattr(space, name)
            for name in ("types", "earners", "counts", "fitnesses", "sums", "terms")
        }
        return arrays | {
            "generation": space.shared["generation"],
            "settled_after": space.runs["settled_after"],
            "rows": space.rows[: len(space.rows) // 2],
            "latest": space.latest,
            **(self._networks.changing if self._networks else {}),
        }

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Go on from the state of another batch of the same runs."""
        for name, array in self.state().items():
            array[...] = state[name]
        if self._networks and self.plan.relinks:
            self._networks.link()
