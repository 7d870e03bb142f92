"""The methods of `coopsim.evolution.World`."""

import math
from functools import wraps
from typing import Any

from numba import uint64
from numba.extending import overload_method

from coopsim.engine.stages import graph
from coopsim.engine.stages.births import open_birth
from coopsim.engine.stages.graph import takes_part
from coopsim.engine.stages.lottery import draw_anyone, draw_by_type, spin
from coopsim.engine.stages.renewal import fitness_of, is_looked_up
from coopsim.engine.stages.scores import TYPE_BITS, has_equal_matches
from coopsim.engine.stages.structures import MATCHES, Run
from coopsim.native.jit import INTERNAL, Function, helper, inline
from coopsim.native.streams import below, uniform
from coopsim.native.structs import Pointer


def method(function: Function) -> Function:
    options = INTERNAL | {"forceinline": True}
    typer = wraps(function)(lambda *args, **named: function)
    overload_method(Pointer, function.__name__, strict=False, jit_options=options)(typer)
    return function


@inline
def _checked(run: Run, agent: int) -> int:
    if uint64(agent) >= uint64(run.size):
        raise IndexError("it named an agent that does not exist")
    return agent


@inline
def _connected(run: Run, agent: int) -> int:
    if graph.degree(run, _checked(run, agent)) == 0:
        raise IndexError("it asked for a neighbour of an isolated node")
    return agent


@method
def random(run: Run) -> float:
    return uniform(run.stream)


@method
def is_pool(run: Run) -> bool:
    return run.shared.is_pool


@method
def fitness(run: Run, agent: int) -> float:
    return fitness_of(run, _checked(run, agent))


@method
def type_of(run: Run, agent: int) -> int:
    return run.types[_checked(run, agent)]


@method
def degree(run: Run, agent: int) -> int:
    return graph.degree(run, _checked(run, agent))


@method
def matches(run: Run, agent: int) -> float:
    if has_equal_matches(run):
        return float(run.shared.pairings)
    if run.shared.is_expected:
        fitness_of(run, _checked(run, agent))  # which renews the tally
    return run.latest[_checked(run, agent) * run.shared.tally_size + MATCHES]


@method
def neighbor(run: Run, agent: int, index: int) -> int:
    if not 0 <= index < graph.degree(run, _checked(run, agent)):
        raise IndexError("it asked for a neighbour beyond the agent's degree")
    return graph.neighbor(run, agent, index)


@helper
def _weighted_neighbor(run: Run, agent: int) -> int:
    low, high = run.starts[agent], run.starts[agent + 1] - 1
    target = uniform(run.stream) * run.reach[high]
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if run.reach[middle] <= target else (low, middle)
    return run.neighbors[low]


@method
def random_neighbor(run: Run, agent: int) -> int:
    count = graph.degree(run, _connected(run, agent))
    if run.shared.is_weighted:
        return _weighted_neighbor(run, agent)
    while True:
        other = graph.neighbor(run, agent, below(run.stream, count))
        if not run.shared.is_pool or takes_part(run, other):
            return other


@inline
def _rank_neighbors(run: Run, agent: int) -> float:
    """Put the fitness of each neighbour in `numbers`, and give the best."""
    best, numbers = -math.inf, run.shared.numbers
    for index in range(graph.degree(run, agent)):
        other = graph.neighbor(run, agent, index)
        value = fitness_of(run, other) if not run.shared.is_pool or takes_part(run, other) else -math.inf
        numbers[index], best = value, value if value > best else best
    return best


@helper
def _pool_champion(run: Run, agent: int, include_self: bool) -> int:
    """The fittest of a pool, from a list made once a generation; -1 if the agent stands alone at the top."""
    if run.champion_count == 0:
        best = -math.inf
        for other in range(run.size):
            if takes_part(run, other) and run.fitnesses[other] >= best:
                run.champion_count = 1 if run.fitnesses[other] > best else run.champion_count + 1
                run.champions[run.champion_count - 1], best = other, run.fitnesses[other]
    is_champion = run.fitnesses[agent] == run.fitnesses[run.champions[0]] and takes_part(run, agent)
    others = run.champion_count - is_champion
    if others == 0:
        return -1
    drawn = below(run.stream, others + (is_champion and include_self))
    return (
        agent if drawn == others else run.champions[drawn + (is_champion and run.champions[drawn] >= agent)]
    )


@method
def fittest_neighbor(run: Run, agent: int, include_self: bool) -> int:
    shared, count = run.shared, graph.degree(run, _connected(run, agent))
    if shared.is_pool and not shared.is_asynchronous:
        champion = _pool_champion(run, agent, include_self)
        if champion >= 0:
            return champion
    best = _rank_neighbors(run, agent)
    own = fitness_of(run, agent) if include_self else -math.inf
    best, tied, ties = own if own > best else best, shared.keys, 0
    for index in range(count):
        tied[ties] = index
        ties += shared.numbers[index] == best
    tied[ties] = count
    drawn = tied[below(run.stream, ties + (own == best))]
    return agent if drawn == count else graph.neighbor(run, agent, drawn)


@inline
def _check_strength(strength: float) -> None:
    if not 0 <= strength < math.inf:
        raise ValueError("it selected with a strength that is negative or not finite")


@method
def select_neighbor(run: Run, agent: int, strength: float) -> int:
    shared, count = run.shared, graph.degree(run, _connected(run, agent))
    _check_strength(strength)
    if shared.is_pool and is_looked_up(run):
        return draw_by_type(run, strength, agent)
    best = _rank_neighbors(run, agent)
    for index in range(count):
        value = shared.numbers[index]
        shared.numbers[index] = math.exp(strength * (value - best)) if value > -math.inf else 0.0
        if shared.is_weighted:
            shared.numbers[index] *= graph.weight(run, run.starts[agent] + index)
    return graph.neighbor(run, agent, spin(run, count))


@method
def select_anyone(run: Run, strength: float) -> int:
    _check_strength(strength)
    return (
        draw_by_type(run, strength, -1)
        if run.shared.is_pool and is_looked_up(run)
        else draw_anyone(run, strength)
    )


@method
def can_change(run: Run, agent: int, model: int) -> bool:
    differ = run.types[_checked(run, agent)] != run.types[_checked(run, model)]
    if run.shared.is_expected:
        return differ | (run.type_mutation_rate > 0)
    # An event's comparison has matches replayed, which the measures see even if nobody is replaced.
    if run.shared.is_asynchronous:
        return True
    return differ | (run.type_mutation_rate > 0) | (not run.breeds[run.types[agent]].is_uniform)


@inline
def _next_birth(run: Run, agent: int) -> Any:
    if run.birth_count == run.size:
        raise IndexError("it replaced more agents at once than there are")
    birth = run.births[run.birth_count]
    birth.agent = agent
    run.birth_count += 1
    return birth


@inline
def _take_type(run: Run, agent: int, parents: int) -> None:
    """With a payoff table, a birth is no more than this."""
    kind = open_birth(run, run.turn, agent, parents)
    if not run.shared.is_asynchronous:
        run.shared.types[run.shared.spare + agent] = kind
    elif kind != run.types[agent] or run.birth_count:
        _next_birth(run, agent).kind = kind


@inline
def _replace(run: Run, agent: int, first: int, second: int) -> None:
    if run.shared.is_tabled:
        _take_type(run, agent, run.types[first])
    elif not run.rehearsing:
        birth = _next_birth(run, agent)
        birth.first, birth.second, birth.turn = first, second, run.turn


@method
def copy(run: Run, agent: int, parent: int) -> None:
    _replace(run, _checked(run, agent), _checked(run, parent), parent)


@method
def copy_fittest(run: Run, agent: int, include_self: bool) -> None:
    shared = run.shared
    if shared.is_tabled and not (shared.is_asynchronous or shared.is_pool):
        # If the highest and the lowest type among the fittest agree, their tie need not be broken.
        start = run.starts[_connected(run, agent)]
        highest = run.ranks[agent if include_self else run.neighbors[start]]
        lowest = highest ^ TYPE_BITS
        for slot in range(start, run.starts[agent + 1]):
            rank = run.ranks[run.neighbors[slot]]
            highest, lowest = max(highest, rank), max(lowest, rank ^ TYPE_BITS)
        if highest == lowest ^ TYPE_BITS:
            _take_type(run, agent, highest & TYPE_BITS)
            return
    world: Any = run
    world.copy(agent, world.fittest_neighbor(agent, include_self))


@method
def cross(run: Run, agent: int, first: int, second: int) -> None:
    _replace(run, _checked(run, agent), _checked(run, first), _checked(run, second))
