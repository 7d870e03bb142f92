"""Play the runs of an invasion on threads, until one type is left in each."""

import math
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing

import numpy as np

from coopsim import engine
from coopsim.contests.components import within_largest_component
from coopsim.errors import RunError
from coopsim.experiment import Cell
from coopsim.populations import NetworkPopulation
from coopsim.runner.execution.threads import Started, on_threads
from coopsim.runner.planning.budget import fit_machine
from coopsim.runner.planning.cells import plan_cells
from coopsim.runner.progress import Display

# Most mutants die out at once, so it takes far more runs than in an experiment to keep the lanes full.
_MOST_RUNS_IN_A_BATCH = 2048
_MOST_BYTES_IN_A_BATCH = 2**25


class Trials:
    """Runs are numbered through all cells. Each has a winning type or -1, a time, and a number of agents."""

    def __init__(self, cells: Sequence[Cell], runs: int, workers: int | None) -> None:
        self.cells, self.runs = cells, runs
        self.winners, self.sizes = np.full((2, len(cells) * runs), -1, np.int32)
        self.times = np.full(len(cells) * runs, np.nan)
        self._planned = [plan_cells(cell.experiment)[0] for cell in cells]
        # The estimate counts a run for each cell, so it is given enough of them to occupy the workers.
        largest = max(self._planned, key=lambda cell: cell.engine_bytes)
        self._workers = fit_machine([largest] * min(len(self.times), 1024), workers, on_disk=True).workers
        self._stopped = threading.Event()
        self._playing: dict[int, engine.Batch] = {}

    def play(self, display: Display) -> None:
        shown = 0

        def show_progress() -> None:
            nonlocal shown
            more = max(0, self._ended() - shown)
            advance(more, more)
            shown += more

        events = on_threads(self._play_share, self._shares(), self._workers, show_progress)
        try:
            with display.bar(len(self.times), len(self.times), 0) as advance, closing(events):
                for _ in events:
                    show_progress()
        finally:
            self._stopped.set()

    def _ended(self) -> int:
        stored = np.count_nonzero(self.sizes > 0)
        return int(
            stored + sum(np.isfinite(batch.stopped_at()).sum() for batch in list(self._playing.values()))
        )

    def _shares(self) -> Iterator[np.ndarray]:
        """Numbers of runs that can be played together. Cells share batches, to fill the lanes."""
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for index, planned in enumerate(self._planned):
            alike[planned.batch_key].append(index)
        for members in alike.values():
            run_bytes = max(self._planned[index].engine_bytes for index in members)
            size = max(1, min(_MOST_RUNS_IN_A_BATCH, _MOST_BYTES_IN_A_BATCH // run_bytes))
            numbers = (np.array(members)[:, None] * self.runs + np.arange(self.runs)).ravel()
            count = math.ceil(len(numbers) / size / self._workers) * self._workers
            yield from np.array_split(numbers, min(count, len(numbers)))

    def _play_share(self, numbers: np.ndarray, started: Started) -> Iterator[int]:
        """Yields each batch's size once played. Random networks' largest parts may need several batches."""
        batches: dict[Hashable, tuple[list[int], list[engine.Run]]] = defaultdict(lambda: ([], []))
        for index in np.unique(numbers // self.runs).tolist():
            planned, replicates = self._planned[index], numbers[numbers // self.runs == index] % self.runs
            cell = planned.experiment
            is_random = isinstance(cell.population, NetworkPopulation) and cell.population.is_random
            for alike in replicates.reshape((-1, 1) if is_random else (1, -1)).tolist():
                if self._stopped.is_set():
                    return
                own = within_largest_component(cell, alike[0]) if is_random else cell
                places, runs = batches[None if own is cell else engine.batch_key(own)]
                places += [index * self.runs + replicate for replicate in alike]
                runs += [engine.Run(own, replicate) for replicate in alike]
        for places, runs in batches.values():
            self._play_batch(np.array(places), runs, started)
            yield len(runs)

    def _play_batch(self, numbers: np.ndarray, runs: list[engine.Run], started: Started) -> None:
        batch = self._playing[threading.get_ident()] = engine.Batch(runs, is_measured=False)
        started(batch)
        try:
            batch.advance(runs[0].experiment.generations)
        except RunError as error:
            cells = [str(self.cells[index]) for index in np.unique(numbers // self.runs)]
            where = f" (with {' or with '.join(cells[:3])}{' or others' * (len(cells) > 3)})"
            raise RunError(f"{error}{where if cells[0] else ''}") from None
        finally:
            del self._playing[threading.get_ident()]
        times = self.times[numbers] = batch.stopped_at()
        self.winners[numbers] = np.where(np.isnan(times), -1, batch.counts().argmax(axis=1))
        self.sizes[numbers] = runs[0].experiment.population.node_count
