"""Read the experiment and the folder that a caller names."""

import os
from pathlib import Path

from coopsim.errors import ExperimentError
from coopsim.experiment import Experiment
from coopsim.experiment.model import draw_seed
from coopsim.results.folder import PLAN, read_provenance


def as_experiment(experiment: Experiment | str | os.PathLike[str]) -> Experiment:
    if isinstance(experiment, str | os.PathLike):
        return Experiment.from_file(experiment)
    if not isinstance(experiment, Experiment):
        raise ExperimentError(f"expected an Experiment or the path of one, not {type(experiment).__name__}")
    return experiment


def as_folder(out: str | os.PathLike[str] | None) -> Path | None:
    if out is None:
        return None
    if not isinstance(out, str | os.PathLike) or not os.fspath(out):
        raise ExperimentError(f"out must be the path of a folder, not {out!r}")
    return Path(out).expanduser()


def with_seed(experiment: Experiment, resumed: Path | None) -> Experiment:
    """An experiment that has no seed takes that of the folder which it resumes, or else draws one."""
    if experiment.seed is not None:
        return experiment
    # Unlike Path.is_file, os.path.isfile never raises.
    if resumed is not None and os.path.isfile(resumed / PLAN):  # noqa: PTH113
        seed = read_provenance(resumed)["seed"]
    else:
        seed = draw_seed()
    return Experiment(**vars(experiment) | {"seed": seed})
