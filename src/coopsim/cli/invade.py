"""`coopsim invade`"""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from coopsim.cli.columns import lined_up, setting_text
from coopsim.cli.options import File, Overwrite, Rules, Scheduler, Settings, Workers, read_experiment
from coopsim.cli.terminal import say, show
from coopsim.errors import ExperimentError

if TYPE_CHECKING:
    from coopsim.contests import Invasion
    from coopsim.experiment import Experiment

_WHO = "a type in the file, or a strategy such as defector"


def invade(
    file: File,
    mutant: Annotated[str, typer.Option("--mutant", metavar="NAME", help=f"Who invades: {_WHO}.")],
    resident: Annotated[
        str | None,
        typer.Option(
            "--resident",
            metavar="NAME",
            help=f"Who is invaded: {_WHO}, or a folder of evolved agents. By default, the file's other type.",
        ),
    ] = None,
    runs: Annotated[int, typer.Option("--runs", metavar="N", help="Attempts in each cell.")] = 1000,
    max_generations: Annotated[
        int, typer.Option("--max-generations", metavar="N", help="Report a run as unfinished after so many.")
    ] = 10_000,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="DIR", help="Save the runs in this folder, and go on from those it has."
        ),
    ] = None,
    overwrite: Overwrite = False,
    settings: Settings = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    rules: Rules = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print every column, as CSV.")] = False,
) -> None:
    """Measure the chance and time for one mutant to take over."""
    experiment = read_experiment(file, settings, rules)

    from coopsim.contests import invasion
    from coopsim.results import to_csv

    resident = resident or _other_type(experiment, mutant)
    result = invasion(
        experiment,
        mutant=mutant,
        resident=resident,
        runs=runs,
        max_generations=max_generations,
        out=out,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    show(to_csv(result.summary).replace("\r\n", "\n").rstrip("\n") if csv else _as_text(result))
    say(
        f"{mutant} among {resident}: {runs:,} runs{' in each cell' * bool(result.axes)}, seed {result.seed}. "
        "Brackets hold 95% intervals, and times are in generations."
    )


def _other_type(experiment: "Experiment", mutant: str) -> str:
    from coopsim.contests.entrants import find_agent

    cells = [cell.experiment for cell in experiment.cells()]
    find_agent("mutant", mutant, cells[0])
    others = list(dict.fromkeys(name for cell in cells for name in cell.agents if name != mutant))
    if len(others) != 1:
        choices = (
            f"the file's other types are {', '.join(others)}" if others else "the file has no other type"
        )
        raise ExperimentError(f"--resident is needed, since {choices}")
    return others[0]


def _as_text(result: "Invasion") -> str:
    headings = [
        "chance to take over",
        "neutral",
        "selection",
        "time to take over",
        "fixed",
        "extinct",
        "unfinished",
    ]
    rows = [[*result.axes, *headings]]
    for row in result.summary.to_dict("records"):
        at_least = ">=" * (row["unfinished"] > 0)
        rows.append(
            [
                *(setting_text(row[axis]) for axis in result.axes),
                _with_interval(row, "probability", at_least),
                _number(row["neutral"]),
                row["selection"],
                _with_interval(row, "fixation_time", at_least),
                *(f"{row[name]:,}" for name in headings[-3:]),
            ]
        )
    return lined_up(list(zip(*rows, strict=True)))


def _with_interval(row: dict[Any, float], name: str, at_least: str) -> str:
    if math.isnan(row[name]):
        return "-"
    interval = f" [{_number(row[f'{name}_low'])}, {_number(row[f'{name}_high'])}]"
    return f"{at_least}{_number(row[name])}{'' if math.isnan(row[f'{name}_low']) else interval}"


def _number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
