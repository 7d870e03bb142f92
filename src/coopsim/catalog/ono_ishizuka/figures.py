"""The paper's four figures."""

from collections.abc import Iterator, Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coopsim.catalog.drawing import Plate, curves, dodge, label_axes, mark_level, mark_values, panels
from coopsim.catalog.ono_ishizuka.claims import CHANGE, DISCOUNT, NAMES, NOISE, OFF, ON, RATE, REWIRING
from coopsim.public_results import Results
from coopsim.viz.style import BLANK, INK, color, set_title
from coopsim.viz.sweep import plot_sweep

PAYOFF = "payoff per round"
BARS = " Bars are 95% intervals across replicates."


def figures(results: Results) -> Iterator[Plate]:
    pool, network = (results.select({"structure": name}) for name in ("pool", "network"))
    yield Plate("1-pool-payoff", "Figure 1. Payoff in the pool." + BARS, _pool_payoff(pool))
    yield Plate("2-network-payoff", "Figure 2. Payoff on small worlds." + BARS, _network_payoff(network))
    yield Plate(
        "3-pool-learning",
        "Figure 3. How agents in the pool come to learn." + BARS,
        _learning(pool.select(ON), "Pool", [0, 0.001], {RATE: 0.4, DISCOUNT: 0.4}),
    )
    yield Plate(
        "4-network-learning",
        "Figure 4. How agents on a small world of rewiring 0.1 come to learn." + BARS,
        _learning(
            network.select(ON | {REWIRING: 0.1}),
            "Small world, rewiring 0.1",
            [0, 0.001, 0.01],
            {RATE: 0.2, DISCOUNT: 0.7},
        ),
    )


def draw_pool_payoff(ax: Axes, pool: Results) -> None:
    lines = {"learning": pool.select(ON), "no learning": pool.select(OFF)}
    curves(ax, NOISE, {label: (part.summary, "payoff") for label, part in lines.items()})
    dodge(ax)
    mark_values(ax, [0], [3], "paper: no learning")
    ax.axvline(0.01, color=INK, linestyle=":", linewidth=1.2, label="paper: the curves cross")


def draw_learning(ax: Axes, results: Results, noises: Sequence[float], stated: Mapping[str, float]) -> None:
    curves(ax, NOISE, {name: (results.summary, measure) for measure, name in NAMES.items()})
    dodge(ax)
    if stated[RATE] == stated[DISCOUNT]:
        mark_values(ax, noises, [stated[RATE]] * len(noises), "paper: learning rate and discount")
    else:
        for number, (measure, value) in enumerate(stated.items()):
            style = {"color": color(number), "fillstyle": "none" if number else "full", "zorder": 2}
            mark_values(ax, noises, [value] * len(noises), f"paper: {NAMES[measure]}", **style)
    mark_level(ax, 0.3, f"paper: {NAMES[CHANGE]}", color=color(2))
    ax.set(xlim=(2 * ax.get_xlim()[0], None), ylim=(0, 1))  # room at the left for the shifted curves


def _pool_payoff(pool: Results) -> Figure:
    figure, [ax] = panels()
    draw_pool_payoff(ax, pool)
    set_title(ax, "Pool")
    label_axes(ax, "noise", PAYOFF)
    return figure


def _network_payoff(network: Results) -> Figure:
    figure, [ax] = panels(size=(7.4, 4.6))
    table = network.summary.assign(
        learning=network.summary.learning.map({"on": "learning", "off": "no learning"}),
        **{REWIRING: network.summary[REWIRING].map("rewiring {:g}".format)},
    )
    plot_sweep(table, "payoff", x=NOISE, ax=ax)
    dodge(ax)
    ax.axhspan(2.0, 2.4, color=BLANK, alpha=0.6, linewidth=0, zorder=0, label="paper: learning")
    set_title(ax, "Small worlds")
    label_axes(ax, "noise", PAYOFF)
    return figure


def _learning(results: Results, title: str, noises: Sequence[float], stated: Mapping[str, float]) -> Figure:
    figure, [ax] = panels()
    draw_learning(ax, results, noises, stated)
    set_title(ax, title)
    label_axes(ax, "noise", "population mean")
    return figure
