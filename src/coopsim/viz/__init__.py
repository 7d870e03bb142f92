"""Figures of results and of theory. Each takes matplotlib axes as `ax`, or makes them, and returns them."""

from coopsim.viz.animation import animate
from coopsim.viz.choice import plot
from coopsim.viz.genes import plot_gene
from coopsim.viz.heatmap import plot_heatmap
from coopsim.viz.network import plot_network
from coopsim.viz.report import write_report
from coopsim.viz.sample import plot_sample
from coopsim.viz.series import plot_series
from coopsim.viz.strategies import plot_strategies
from coopsim.viz.sweep import plot_sweep

__all__ = [
    "animate",
    "plot",
    "plot_gene",
    "plot_heatmap",
    "plot_network",
    "plot_sample",
    "plot_series",
    "plot_strategies",
    "plot_sweep",
    "write_report",
]
