"""What a cell will take, worked out before any of it runs."""

from coopsim.engine.breeds import row_words
from coopsim.engine.functions import group_payoff_stage, turns_stage
from coopsim.engine.plan import Plan, plan_of
from coopsim.engine.replays import seats_per_event
from coopsim.engine.stages.groups import SHARED_BENCH
from coopsim.engine.stages.structures import BENCH_COLUMNS, Outcome
from coopsim.engine.workspace import edge_count, seats_at_once
from coopsim.errors import ExperimentError
from coopsim.experiment import Experiment
from coopsim.populations import NetworkPopulation

MOST_SEATS = 2**32  # random streams are numbered in 32 bits
CACHE_BYTES = 2**20
MATCHES_TO_FILL_A_WAVE = 192


def check(cell: Experiment) -> None:
    """Raise ExperimentError for a rule that cannot be compiled, or a generation too long to number."""
    plan = plan_of(cell)
    if not plan.is_tabled and (seats := _seats_in_later_generation(cell, plan)) >= MOST_SEATS:
        raise ExperimentError(
            f"population: a generation would seat {seats:,.0f} players, and the limit is {MOST_SEATS:,}; "
            "lower its size, degree or matches"
        )
    if plan.turn:
        turns_stage(plan.turn, plan.facts)
    if plan.group_payoff:
        group_payoff_stage(plan.group_payoff)


def _seats_for_everyone(cell: Experiment, plan: Plan) -> float:
    everyone = plan.size // plan.group_size * plan.group_size if plan.is_pool else 2 * edge_count(cell)
    seats = float(everyone + (plan.size if plan.is_grouped and not plan.is_pool else 0)) * plan.pairings
    return seats + 2 * plan.size * plan.self_play


def _seats_in_later_generation(cell: Experiment, plan: Plan) -> float:
    """Under an asynchronous rule everyone plays only in the first. The others are an event for each agent."""
    if not plan.replays or cell.evolution is None or plan.generations == 1:
        return _seats_for_everyone(cell, plan)
    compares = cell.evolution.compares
    if isinstance(cell.population, NetworkPopulation):
        return plan.size * seats_per_event(cell.population, compares, plan.is_grouped)
    compared = {"pair": 2, "neighbors": plan.size - 1, "everyone": plan.size}[compares]
    return float(plan.size * compared * plan.group_size * plan.pairings)


def rounds_per_generation(cell: Experiment) -> float:
    """The mean number of rounds between two, counting a group's round as half its members."""
    plan = plan_of(cell)
    seats = _seats_for_everyone(cell, plan) + (plan.generations - 1) * _seats_in_later_generation(cell, plan)
    return seats / plan.generations / 2 * cell.match.expected_rounds


def bytes_per_run(cell: Experiment) -> int:
    plan = plan_of(cell)
    tally = 8 * plan.tally_size
    if plan.is_tabled:
        return (76 + tally) * plan.size + 32 * edge_count(cell) + tally * len(plan.programs) ** 2
    deaths = cell.evolution.deaths(plan.size) if cell.evolution else 0
    spares = plan.size if deaths is None or plan.self_play else deaths
    per_seat = 30 + 24 * plan.conditions.tracks_edges
    rows = 4 * row_words(cell, plan) * (plan.size + spares)
    return rows + (66 + 2 * tally) * plan.size + 32 * edge_count(cell) + per_seat * seats_at_once(cell, plan)


def reserved_bytes_per_run(cell: Experiment) -> int:
    """With the arrays that are never touched. They take no memory, but `ulimit -v` and `-d` count them."""
    plan = plan_of(cell)
    row, seats = 4 * row_words(cell, plan), max(seats_at_once(cell, plan), 2 * plan.size)
    reserved = (
        (192 + 24 * plan.tally_size + 2 * row * (not plan.is_tabled)) * plan.size
        + 64 * edge_count(cell)
        + 56 * seats
    )
    if plan.is_grouped:
        reserved += (4 * len(BENCH_COLUMNS) + 2 * row + Outcome.dtype.itemsize) * min(
            seats, SHARED_BENCH + plan.size
        )
    return max(bytes_per_run(cell), reserved)


def runs_per_batch(cell: Experiment) -> int:
    """Enough runs to fill the lanes, and more while they fit the cache, to spread a batch's fixed cost."""
    plan, population = plan_of(cell), cell.population
    size = bytes_per_run(cell)
    if plan.is_tabled:
        return max(1, min(1024, 4 * CACHE_BYTES // size))
    if plan.replays:
        wave = 1.0
    elif not isinstance(population, NetworkPopulation):
        wave = plan.size / 2
    elif plan.size <= 20_000:
        wave = population.edge_count / (3 * population.top_degree)  # the busiest node sets how many waves
    else:
        wave = MATCHES_TO_FILL_A_WAVE
    filling = min(64, round(MATCHES_TO_FILL_A_WAVE / wave), 256 * CACHE_BYTES // size)
    return max(1, filling, min(1024, CACHE_BYTES // 2 // size))
