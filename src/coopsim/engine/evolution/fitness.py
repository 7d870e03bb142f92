"""Each agent's latest matches, and the fitness that they give."""

import math

import numpy as np

from coopsim.engine.loop import from_plan
from coopsim.engine.match.tallies import EARNED, MATCHES
from coopsim.engine.meetings.seats import extra_players
from coopsim.engine.plan import Plan
from coopsim.engine.variables import (
    FLAG,
    INT,
    REAL,
    WORD,
    BatchVariables,
    RunVariables,
    per_agent,
    setting,
    state,
)
from coopsim.engine.views import RunView
from coopsim.experiment import Experiment
from coopsim.native.jit import helper, inline

TYPE_BITS = 2**12 - 1  # Rounding leaves these bits of a fitness at zero.


class TallySize(BatchVariables):
    tally_size = setting(INT, from_plan("tally_size"))


class Scores(RunVariables):
    tallies = state(REAL, per_agent, width="tally_size", extra=extra_players)
    latest_tallies = state(
        REAL, per_agent, width="tally_size", when=lambda plan: plan.replays, otherwise="tallies"
    )
    """A replay adds to the tallies of bystanders too, so there the compared agents' own are kept apart."""
    scored_types = state(
        WORD, per_agent, when=lambda plan: plan.is_asynchronous and not plan.is_expected, otherwise="types"
    )
    """The type that earned the latest tally."""
    outdated = state(WORD, per_agent, start=1, resets=True, when=lambda plan: plan.is_asynchronous)
    """0 only if new matches would surely give the agent the tally that it has."""


def _rounding(cell: Experiment, plan: Plan) -> float:
    """Adding this and taking it away again rounds a number to 40 bits of the largest payoff."""
    arena = cell.arena
    return math.ldexp(1.5, math.frexp(max(-arena.lowest_payoff, arena.highest_payoff))[1] + 12)


class Fitness(RunVariables, when=lambda plan: plan.turn):
    fitnesses = state(REAL, per_agent)
    fitness_rounding = setting(REAL, _rounding)
    totals = setting(FLAG, lambda cell, plan: cell.evolution.fitness == "total")
    payoff_spread = setting(REAL, lambda cell, plan: cell.arena.highest_payoff - cell.arena.lowest_payoff)


@inline
def has_equal_matches(run: RunView) -> bool:
    """Whether everyone counts as having played the pool's `matches`, however their payoffs were found."""
    return run.batch.is_pool & (run.batch.is_asynchronous | run.batch.is_expected)


@inline
def as_fitness(run: RunView, earned: float, matches: float) -> float:
    """It is rounded to 40 bits, so that the same payoffs added in another order still tie."""
    counted = 1.0 if run.totals else matches
    if run.totals and has_equal_matches(run):
        counted = matches / run.batch.pairings  # Being another's random partner adds matches, but no fitness.
    exact = earned / (run.expected_rounds * counted) if matches > 0 else 0.0
    exact = (exact + run.fitness_rounding) - run.fitness_rounding  # This is for sums that cancel.
    scaled = exact * (2.0**13 + 1)  # Veltkamp's splitting drops the lowest 13 bits.
    return scaled - (scaled - exact)


@inline
def as_rank(fitness: float, agent_type: int) -> int:
    """A whole number that sorts by fitness, and then by type."""
    size = np.float64(abs(fitness)).view(np.int64)
    return (size if fitness > 0 else -size) | agent_type  # type: ignore[return-value]


@inline
def keep_fitness(run: RunView, agent: int) -> None:
    """Note the fitness that an agent's latest tally gives, and the type that earned it."""
    run.fitnesses[agent] = as_fitness(
        run, run.latest_tallies[agent, EARNED], run.latest_tallies[agent, MATCHES]
    )
    if not run.batch.is_expected:
        run.scored_types[agent] = run.types[agent]


@helper
def keep_latest(run: RunView, agent: int) -> None:
    for column in range(run.batch.tally_size):
        run.latest_tallies[agent, column] = run.tallies[agent, column]
    keep_fitness(run, agent)
    run.outdated[agent] = 0
