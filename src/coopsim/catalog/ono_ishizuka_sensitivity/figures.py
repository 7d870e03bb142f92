from collections.abc import Callable, Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coopsim.catalog.drawing import Plate, label_axes, panels
from coopsim.catalog.ono_ishizuka.claims import DISCOUNT, ON, RATE, REWIRING, claims_about
from coopsim.catalog.ono_ishizuka.figures import BARS, PAYOFF, draw_learning, draw_pool_payoff
from coopsim.catalog.ono_ishizuka_sensitivity.claims import readings
from coopsim.public_results import Results
from coopsim.viz.style import MUTED, color, detached_figure, set_title

SYMBOLS = {"holds": ("o", color(0)), "unresolved": ("$?$", MUTED), "differs": ("X", color(1))}
SHORT_CLAIMS = (
    "1. Pool, no learning: 3, then falling",
    "2. Pool, learning: flat, crossing at 0.01",
    "3. Network: no learning wins",
    "4. Network, learning: 2.0 to 2.4",
    "5. More rewiring, lower payoff",
    "6. Action change rate 0.3",
    "7. Pool: rate 0.4, discount 0.4",
    "8. Network: rate 0.2, discount 0.7",
    "9. Noise 0.1: rate up, discount down",
    "10. Network, no learning: falls, separates",
)


def figures(results: Results) -> Iterator[Plate]:
    yield Plate("verdicts", "The verdict on each claim under each reading.", _verdicts(results))
    yield Plate(
        "pool-payoff",
        "Payoff in the pool under each reading." + BARS,
        _by_reading(results, PAYOFF, lambda ax, pool, _: draw_pool_payoff(ax, pool)),
    )
    yield Plate(
        "pool-learning",
        "How agents in the pool come to learn, under each reading." + BARS,
        _by_reading(
            results,
            "population mean",
            lambda ax, pool, _: draw_learning(ax, pool.select(ON), [0], {RATE: 0.4, DISCOUNT: 0.4}),
        ),
    )
    yield Plate(
        "network-learning",
        "How agents on a small world of rewiring 0.1 come to learn, under each reading." + BARS,
        _by_reading(
            results,
            "population mean",
            lambda ax, _, network: draw_learning(
                ax, network.select(ON | {REWIRING: 0.1}), [0, 0.01], {RATE: 0.2, DISCOUNT: 0.7}
            ),
        ),
    )


def _verdicts(results: Results) -> Figure:
    figure, [ax] = panels(size=(7.6, 5.2))
    verdicts = {name: [c.verdict for c in claims_about(*parts)] for name, parts in readings(results).items()}
    for verdict, (symbol, hue) in SYMBOLS.items():
        places = [
            (column, row)
            for column, found in enumerate(verdicts.values())
            for row in range(len(found))
            if found[row] == verdict
        ]
        x, y = ([place[axis] for place in places] for axis in (0, 1))
        ax.plot(x, y, linestyle="", marker=symbol, markersize=10, color=hue, label=verdict)
    ax.set_xticks(range(len(verdicts)), list(verdicts), rotation=35, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(SHORT_CLAIMS)), SHORT_CLAIMS)
    ax.set(xlim=(-0.5, len(verdicts) - 0.5), ylim=(len(SHORT_CLAIMS) - 0.5, -0.5))
    label_axes(ax, "reading: mutation for each bit, and any other change", "claim")
    return figure


def _by_reading(results: Results, measure: str, draw: Callable[[Axes, Results, Results], None]) -> Figure:
    figure = detached_figure((8.4, 6.0))
    axes = figure.subplots(2, 3, sharey=True)
    for ax, (name, structures) in zip(axes.flat, readings(results).items(), strict=True):
        draw(ax, *structures)
        set_title(ax, name)
        label_axes(ax, "noise", measure, key=False)
        ax.spines[["top", "right"]].set_visible(False)
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure
