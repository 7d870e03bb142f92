"""The largest connected part of a network. No type can spread beyond its own, so invasions are held there."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from pydantic import InstanceOf

from coopsim.errors import ExperimentError
from coopsim.experiment import Experiment
from coopsim.native.jit import compiled, helper
from coopsim.populations import Network, NetworkPopulation


class Component(NetworkPopulation):
    network: InstanceOf[Network]

    @property
    def node_count(self) -> int:
        return self.network.size

    @property
    def edge_count(self) -> int:
        return len(self.network.edges)

    @property
    def labels(self) -> Sequence[Hashable]:
        return self.network.labels or ()

    @property
    def is_weighted(self) -> bool:
        return self.network.weights is not None

    def build(self, seed: int, replicate: int) -> Network:
        return self.network


def within_largest_component(cell: Experiment, replicate: int) -> Experiment:
    """The cell itself if its network is connected, or if relinking may yet connect it."""
    whole = cell.population
    if not isinstance(whole, NetworkPopulation) or cell.relinking:
        return cell
    network = whole.build(cast(int, cell.seed), replicate)
    roots = _roots(network.size, network.edges)
    if not roots.any():
        return cell
    is_kept = roots == np.bincount(roots).argmax()
    labels, kept_edges = whole.labels, is_kept[network.edges[:, 0]]
    part = replace(
        network,
        size=int(is_kept.sum()),
        edges=(np.cumsum(is_kept, dtype=np.int32) - 1)[network.edges[kept_edges]],
        weights=None if network.weights is None else network.weights[kept_edges],
        labels=[labels[node] for node in np.flatnonzero(is_kept).tolist()],
    )
    population = Component(network=part, self_play=whole.self_play, mixing=whole.mixing)
    try:
        cell = cell.as_cell(vars(cell) | {"population": population})
        if min(cell.type_counts()) == 0:
            raise ExperimentError("the mutants leave no node for a resident")
    except ExperimentError as error:
        which = f"the network of run {replicate:,}" if whole.is_random else "the network"
        raise ExperimentError(
            f"population: {which} is not connected, so the invasion is held in its largest part, of "
            f"{part.size:,} nodes, and there:\n{error}"
        ) from None
    return cell


@helper
def _root(parents: np.ndarray, node: Any) -> Any:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@compiled
def _roots(size: int, edges: np.ndarray) -> np.ndarray:
    """The lowest node that each is connected to. For a small network, scipy's setup costs more than a run."""
    parents = np.arange(size)
    for edge in range(len(edges)):
        a, b = _root(parents, np.int64(edges[edge, 0])), _root(parents, np.int64(edges[edge, 1]))
        parents[max(a, b)] = min(a, b)
    for node in range(size):
        parents[node] = parents[parents[node]]
    return parents
