"""Run an experiment: read the arguments, plan, open a keeper for the results, and play."""

import os
from typing import TYPE_CHECKING

from coopsim.experiment import Experiment
from coopsim.public_results import Results
from coopsim.runner.enough import first_look, next_look, shortfall
from coopsim.runner.execution.cluster import connected
from coopsim.runner.execution.work import play_missing_runs
from coopsim.runner.folder.lifecycle import keeping_in_folder, write_report_of
from coopsim.runner.memory import keeping_in_memory
from coopsim.runner.planning.arguments import as_experiment, as_folder, with_burn_in, with_seed
from coopsim.runner.planning.budget import check_room_to_start
from coopsim.runner.planning.plan import ExperimentPlan, plan_experiment
from coopsim.runner.planning.ulimits import keep_arrow_small
from coopsim.runner.progress import Display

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
        If it has shorter runs of the experiment, they go on from where they ended.
    workers: how many threads; by default, one for each core that this process may use.
    client, scheduler: a Dask client, or the address of a Dask scheduler, whose workers do the playing.
    overwrite: replace the results in `out`, once the new run has something to save.
    progress: by default, notices and on a terminal a bar. True always shows the bar, and False nothing.
    report: whether to write report.html in `out`.

    If some runs fail, the others finish, and then RunError is raised. Its `results` has the finished runs.
    """
    keep_arrow_small()
    check_room_to_start()
    experiment, folder = as_experiment(experiment), as_folder(out)
    display, resumed = Display(progress), None if overwrite else folder
    experiment = with_burn_in(with_seed(experiment, resumed), resumed, display.notice)
    with connected(client, scheduler, experiment, workers) as cluster:
        plan = plan_experiment(experiment, workers, on_disk=folder is not None, remote=cluster is not None)
        look: ExperimentPlan | None = first_look(plan)
        keeper, is_growing = None, look is not plan
        while look:  # There is only one, unless `replicates` asks for a precision.
            plan = look
            if folder is None:
                keeping = keeping_in_memory(plan, keeper)
            else:
                replaces = overwrite and keeper is None
                keeping = keeping_in_folder(
                    folder, plan, display.notice, overwrite=replaces, is_growing=is_growing
                )
            with keeping as keeper:
                play_missing_runs(plan, keeper, cluster, display)
            look = next_look(plan, results := keeper.results())
    if text := shortfall(plan, results):
        display.notice(text)
    if folder and report:
        write_report_of(folder, display.notice)
    return results
