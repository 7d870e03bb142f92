"""Read the experiment and the folder that a caller names."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from coopsim.errors import ExperimentError
from coopsim.experiment import Experiment
from coopsim.experiment.model import draw_seed
from coopsim.results.folder import PLAN, has_work, read_plan, read_provenance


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
    seed = stored_seed(resumed)
    return Experiment(**vars(experiment) | {"seed": draw_seed() if seed is None else seed})


def stored_seed(folder: Path | None) -> int | None:
    return read_provenance(folder)["seed"] if folder and _has_plan(folder) else None


def stored_burn_in(folder: Path | None) -> int | None:
    return _stored_description(folder).get("burn_in")


def with_burn_in(experiment: Experiment, resumed: Path | None, notice: Callable[[str], None]) -> Experiment:
    """With no `burn_in`, an experiment takes that of the folder whose runs it lengthens or has lengthened."""
    if experiment.burn_in is not None or not (stored := _stored_description(resumed)):
        return experiment
    burn_in, lengths = stored.get("burn_in"), {cell.experiment.generations for cell in experiment.cells()}
    if burn_in is None or min(lengths) < stored["generations"] or {n // 2 for n in lengths} == {burn_in}:
        return experiment
    notice(f"burn_in stays {burn_in:,}, as in {resumed}")
    return Experiment(**vars(experiment) | {"burn_in": burn_in})


def _stored_description(folder: Path | None) -> dict[str, Any]:
    return read_plan(folder).description if folder and _has_plan(folder) and has_work(folder) else {}


def _has_plan(folder: Path) -> bool:
    return os.path.isfile(folder / PLAN)  # noqa: PTH113 (unlike Path.is_file, it never raises)
