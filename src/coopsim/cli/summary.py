"""The main measures of a run, as a table for the terminal."""

import math
import shutil
import sys
from typing import TYPE_CHECKING

from coopsim.cli.columns import lined_up, setting_text, total_width
from coopsim.cli.terminal import say, show
from coopsim.measure_names import STOP_MEASURES, gene_names, own_measures, type_names

if TYPE_CHECKING:
    from coopsim.public_results import Results

WIDEST = 120


def show_summary(results: "Results") -> None:
    from coopsim.results.stops import stop_note

    summary = results.summary
    columns = [[axis, *map(setting_text, summary[axis].astype(object))] for axis in results.axes]
    for name in _main_measures(results.measures):
        if summary[name].notna().any():
            ends = summary[f"{name}_low"], summary[f"{name}_high"]
            columns.append([name, *map(with_interval, summary[name], *ends)])
    room = min(WIDEST, shutil.get_terminal_size().columns) if sys.stdout.isatty() else WIDEST
    while len(columns) > len(results.axes) + 2 and total_width(columns) > room:
        columns.pop()
    show(lined_up(columns))
    if results.has_intervals:
        say("Means after burn-in, with 95% intervals across replicates.")
    else:
        say("Means after burn-in. Intervals need two or more replicates.")
    if note := stop_note(results):
        say(note)


def with_interval(mean: float, low: float, high: float) -> str:
    """`mean ± reach`, or `mean [low, high]` where the two sides differ."""
    from coopsim.results.intervals import is_centered

    if math.isnan(mean):
        return "-"
    reach = high - mean
    if not math.isnan(reach) and not is_centered(mean, low, high):
        decimals = _decimals(min(max(reach, mean - low), 0.1))
        return f"{mean:z.{decimals}f} [{low:z.{decimals}f}, {high:z.{decimals}f}]"
    if 0 < abs(mean) < 1e-3 or abs(mean) >= 1e9:
        return f"{mean:.2e}" if math.isnan(reach) else f"{mean:.2e} ± {reach:.1e}"
    decimals = min(4, _decimals(reach)) if reach > 0 else 3
    return f"{mean:.3f}" if math.isnan(reach) else f"{mean:.{decimals}f} ± {reach:.{decimals}f}"


def _decimals(reach: float) -> int:
    """Enough to show its first two digits."""
    return max(0, 1 - math.floor(math.log10(reach)))


def _main_measures(measures: list[str]) -> list[str]:
    """The most telling first, since the last are dropped where they do not fit."""
    from coopsim.results.choices import play_measures

    shares = [f"{name}.share" for name in type_names(measures)]
    own = own_measures(measures)
    network = [name for name in ("clustering", "path_length", "largest_component") if name in measures]
    names = [
        "payoff",
        *play_measures(measures),
        *(name for name in STOP_MEASURES if name in measures),
        *(name for name in own if name in measures),
        *(shares if len(shares) > 1 else ()),
        *network,
        *gene_names(measures),
        *(column for columns in own.values() for column in columns if column not in own),
    ]
    return [name for name in names if name in measures] or measures  # `output` may have left them out.
