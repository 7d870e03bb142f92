"""Run an experiment."""

import os
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coopsim.errors import ExperimentError, RunError
from coopsim.experiment import Experiment
from coopsim.experiment.model import draw_seed
from coopsim.results import Results
from coopsim.results import folder as layout
from coopsim.results.records import RunId, StoredCell
from coopsim.runner.budget import as_experiment, check_room_to_start, fit_machine
from coopsim.runner.cells import PlannedCell, plan_cells
from coopsim.runner.cluster import connected
from coopsim.runner.files import claimed
from coopsim.runner.inputs import Inputs
from coopsim.runner.memory import Memory
from coopsim.runner.output import Output
from coopsim.runner.progress import Display
from coopsim.runner.provenance import make_provenance
from coopsim.runner.reporting import add_report
from coopsim.runner.ulimits import keep_arrow_small
from coopsim.runner.work import Work

if TYPE_CHECKING:
    from distributed import Client


def run(
    experiment: Experiment | str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    client: "Client | None" = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool | None = None,
    report: bool = True,
) -> Results:
    """Play every replicate of every cell of an experiment, or of the one in a file.

    out: a folder that takes the results as they come. If it has some of them, only the rest are played.
    workers: how many threads; by default, one for each core that this process may use.
    client, scheduler: a Dask client, or the address of a Dask scheduler, whose workers do the playing.
    overwrite: replace the results in `out`, once the new run has something to save.
    progress: by default, notices and on a terminal a bar. True always shows the bar, and False nothing.
    report: whether to write report.html in `out`.

    If some runs fail, the others finish, and then RunError is raised. Its `results` has the finished runs.
    """
    keep_arrow_small()
    check_room_to_start()
    experiment = as_experiment(experiment)
    folder = None if out is None else _as_folder(out)
    if experiment.seed is None:
        experiment = Experiment(**vars(experiment) | {"seed": _seed_for(None if overwrite else folder)})
    with connected(client, scheduler, experiment, workers) as cluster:
        cells = plan_cells(experiment)
        estimate = fit_machine(cells, workers, on_disk=folder is not None, remote=cluster is not None)
        work = Work(cluster, estimate.workers, Display(progress))
        if folder is None:
            return _run_in_memory(experiment, cells, work)
        with claimed(folder):
            results = _run_into(folder, experiment, cells, work, overwrite)
            if report:
                add_report(folder, work.display)
            return results


def _as_folder(out: str | os.PathLike[str]) -> Path:
    if not isinstance(out, str | os.PathLike) or not os.fspath(out):
        raise ExperimentError(f"out must be the path of a folder, not {out!r}")
    return Path(out).expanduser()


def _seed_for(folder: Path | None) -> int:
    if folder is not None and os.path.isfile(folder / layout.PLAN):  # noqa: PTH113 (this one never raises)
        return layout.read_provenance(folder)["seed"]
    return draw_seed()


def _run_in_memory(experiment: Experiment, cells: Sequence[PlannedCell], work: Work) -> Results:
    memory = Memory()
    provenance, started = make_provenance(experiment, Inputs(experiment).hashes), time.monotonic()

    def results() -> Results:
        provenance["seconds"] = round(time.monotonic() - started, 3)
        return _results(experiment, cells, memory.finished, memory.sources, provenance)

    try:
        work.do(cells, memory)
    except RunError as error:
        error.results = results()
        raise
    return results()


def _run_into(
    folder: Path, experiment: Experiment, cells: Sequence[PlannedCell], work: Work, overwrite: bool
) -> Results:
    output = None

    def kept() -> str:
        if output is None:
            return "No run was started."
        if output.holds_old_results:
            return f"The earlier results in {folder} are untouched."
        runs = [run for cell in output.cells for run in cell.stored.runs]
        checkpoints = ", with checkpoints of those under way" if output.checkpoints.saved else ""
        saved = len(output.finished.intersection(runs))
        return f"{saved:,} of {len(runs):,} runs are saved in {folder}{checkpoints}."

    def how_to_go_on() -> str:
        has_overwritten = overwrite and output is not None and not output.holds_old_results
        return f"To go on, run the same command again{', without overwrite' if has_overwritten else ''}."

    def results(output: Output) -> Results:
        return _results(experiment, output.cells, output.finished, folder.absolute(), output.provenance)

    try:
        output = Output(folder, experiment, cells, overwrite, work.display.notice)
        if output.holds_more:
            work.display.notice(
                f"{folder} is for a larger experiment, and its files stay so; this is a part of it"
            )
        if all(output.finished.issuperset(cell.stored.runs) for cell in output.cells):
            work.display.notice(f"every run is already done in {folder}")
        else:
            with output.receiving():
                work.do(output.cells, output)
        output.finish()
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"{kept()} {how_to_go_on()}") from None
    except OSError as error:
        raise RunError(
            f"cannot write to {folder}: {error.strerror or error}. {kept()} Make room or mend the fault. "
            f"{how_to_go_on()}"
        ) from error
    except RunError as error:
        failure = RunError(f"{error}\n{kept()}")
        failure.results = output and results(output)
        raise failure from error.__cause__
    return results(output)


def _results(
    experiment: Experiment,
    cells: Sequence[PlannedCell],
    finished: set[RunId],
    store: Any,
    provenance: dict[str, Any],
) -> Results:
    populations: dict[str, Any] = {cell.stored.key: cell.experiment.population for cell in cells}
    stored = [cell.stored for cell in cells]
    # No lambdas, so that results can be sent between processes.
    return Results(
        stored,
        finished,
        store,
        provenance,
        partial(as_experiment, experiment),
        partial(_of_cell, populations),
    )


def _of_cell(populations: dict[str, Any], cell: StoredCell) -> Any:
    return populations[cell.key]
