"""Sums and maxima of unsigned words over every node's neighbours at once. On a torus it is vector code."""

from typing import Any

from coopsim.engine.networks.adjacency import degree, neighbor
from coopsim.engine.networks.torus import torus_neighbor
from coopsim.engine.variables import WORD, BatchVariables, per_agent, scratch
from coopsim.engine.views import RunView
from coopsim.native.jit import helper, inline
from coopsim.native.words import whole, word


class Surroundings(BatchVariables, when=lambda plan: plan.uses_payoff_table and not plan.is_pool):
    node_values = scratch(WORD, per_agent)
    node_results = scratch(WORD, per_agent)


@inline
def _combined(result: Any, value: int, is_max: bool) -> Any:
    if is_max:
        return result if result > value else word(value)
    return result + value


@inline
def _combine_around(run: RunView, values: Any, results: Any, with_own: bool, is_max: bool) -> None:
    if not run.batch.is_torus:
        for node in range(run.size):
            result = word(values[node]) * with_own
            for index in range(degree(run, node)):
                result = _combined(result, values[neighbor(run, node, index)], is_max)
            results[node] = whole(result)
        return
    width, size, count = run.torus_width, run.size, run.batch.torus_degree
    for node in range(width + 1, size - width - 1):
        result = word(values[node]) * with_own
        for index in range(count):
            offset = torus_neighbor(run, width + 1, index) - (width + 1)
            result = _combined(result, values[node + offset], is_max)
        results[node] = whole(result)
    for first in range(0, size, width):  # The borders, which the offsets got wrong or left out.
        for node in range(first, first + width, 1 if first in (0, size - width) else width - 1):
            result = word(values[node]) * with_own
            for index in range(count):
                result = _combined(result, values[torus_neighbor(run, node, index)], is_max)
            results[node] = whole(result)


@helper
def sum_around(run: RunView, values: Any, results: Any, with_own: bool) -> None:
    _combine_around(run, values, results, with_own, False)


@helper
def max_around(run: RunView, values: Any, results: Any, with_own: bool) -> None:
    _combine_around(run, values, results, with_own, True)
