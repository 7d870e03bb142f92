"""Draw agents with weight exp(strength * fitness). Weights are relative to the best, so none overflows."""

import math

from coopsim.engine.stages.graph import takes_part
from coopsim.engine.stages.renewal import fitness_of, has_lottery, type_fitness
from coopsim.engine.stages.structures import Run
from coopsim.native.jit import helper, inline
from coopsim.native.streams import below, uniform


@inline
def spin(run: Run, count: int) -> int:
    """An index below `count`, drawn in proportion to `shared.numbers`."""
    weights, total = run.shared.numbers, 0.0
    for index in range(count):
        total += weights[index]
        weights[index] = total
    target, drawn = uniform(run.stream) * total, 0
    for index in range(count - 1):
        drawn += weights[index] <= target
    return drawn


@helper
def draw_by_type(run: Run, strength: float, excluded: int) -> int:
    """In a pool with a payoff table: a type, then one of its members."""
    shared, best = run.shared, -math.inf
    absent = run.types[excluded] if excluded >= 0 else -1
    for kind in range(shared.type_count):
        if run.counts[kind] > (kind == absent):
            shared.numbers[kind] = type_fitness(run, kind)
            best = max(best, shared.numbers[kind])
    for kind in range(shared.type_count):
        members = run.counts[kind] - (kind == absent)
        shared.numbers[kind] = (
            members * math.exp(strength * (shared.numbers[kind] - best)) if members else 0.0
        )
    kind = spin(run, shared.type_count)
    while True:
        agent = below(run.stream, run.size)
        if run.types[agent] == kind and agent != excluded:
            return agent


@helper
def _draw_up(run: Run, strength: float) -> None:
    """Build a binary tree of sums over everyone's weight: node n has children 2n and 2n + 1."""
    tree, leaves, top = run.lottery, run.lottery_leaves, -math.inf
    for agent in range(run.size):
        if takes_part(run, agent):
            tree[leaves + agent] = fitness_of(run, agent)
            top = max(top, tree[leaves + agent])
    for agent in range(run.size):
        tree[leaves + agent] = (
            math.exp(strength * (tree[leaves + agent] - top)) if takes_part(run, agent) else 0.0
        )
    for node in range(leaves - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]
    run.lottery_strength, run.lottery_top, run.newly_outdated_count = strength, top, 0
    if run.shared.is_tabled and run.shared.is_asynchronous:
        for agent in range(run.size):
            run.newly_outdated[run.newly_outdated_count] = agent
            run.newly_outdated_count += run.outdated[agent]


@helper
def draw_anyone(run: Run, strength: float) -> int:
    tree = run.lottery
    if has_lottery(run) and (run.shared.is_expected or run.rehearsing):
        # A draw from everyone asks for everyone's fitness, but only the outdated can have another.
        for index in range(run.newly_outdated_count):
            fitness_of(run, run.newly_outdated[index])
        run.newly_outdated_count = 0
    if run.lottery_strength != strength or not 1e-100 < tree[1] < 1e100:
        _draw_up(run, strength)
    target, node = uniform(run.stream) * tree[1], 1
    while node < run.lottery_leaves:
        right = (target >= tree[2 * node]) & (tree[2 * node + 1] > 0)
        target -= tree[2 * node] * right
        node = 2 * node + right
    return node - run.lottery_leaves


@inline
def forget_rankings(run: Run) -> None:
    run.lottery_strength, run.champion_count = math.nan, 0
