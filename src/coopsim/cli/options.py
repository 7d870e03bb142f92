"""Arguments that several commands share, and the experiment that they describe."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coopsim import catalog
from coopsim.cli.rules import loaded_rules
from coopsim.errors import ExperimentError

if TYPE_CHECKING:
    from coopsim.experiment import Experiment

File = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="An experiment in TOML, or the name of a catalog entry.", show_default=False
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Give a key this value in every cell, as in match.noise=0.01. Repeatable.",
    ),
]
Rules = Annotated[
    list[Path] | None,
    typer.Option(
        "--rules", metavar="FILE.py", help="Run this Python file first, for the rules it defines. Repeatable."
    ),
]
Workers = Annotated[
    int | None, typer.Option("--workers", metavar="N", help="Threads to use; by default, one for each core.")
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the results in the folder.")]


def read_experiment(file: Path, settings: list[str] | None, rules: list[Path] | None) -> "Experiment":
    from coopsim.experiment import Experiment, read_toml
    from coopsim.experiment.files import read_setting

    overrides = dict(map(read_setting, settings or ()))
    data = read_toml(_file_or_entry(file))
    with loaded_rules(rules or ()):
        try:
            return Experiment.from_dict(data, overrides, folder=file.parent)
        except ExperimentError as error:
            lines = [f"in {file}, with --set:" if overrides else f"in {file}:", *str(error).split("\n")]
            lines += [
                f"To try several values, write --set 'sweep.{key}=[...]'"
                for key in overrides
                if any(line.startswith(f"{key}:") and line.endswith("not a list") for line in lines)
            ]
            raise ExperimentError("\n  ".join(lines)) from None


def _file_or_entry(file: Path) -> Path:
    """A file of that name comes first. A bare word that is no file is taken for an entry's name."""
    if os.path.isfile(file) or file.suffix or len(file.parts) != 1:  # noqa: PTH113 (this one never raises)
        return file
    try:
        return catalog.find(file.name).path
    except ExperimentError as error:
        if os.path.lexists(file):
            return file
        raise ExperimentError(f"there is no file {file}, and {error}") from None
