"""The phase in which agents make one move for all, round after round. Each run is played through in turn.

Every round ends with everyone being scored by the moves that then stand.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from coopsim.engine.kernels.compiling import compile_for_batch
from coopsim.engine.kernels.dispatch import run_for_agents, run_programs
from coopsim.engine.loop import raise_if_interrupted
from coopsim.engine.match.options import KernelOptions
from coopsim.engine.networks.adjacency import degree, takes_part
from coopsim.engine.networks.groups import joined_count, joined_group
from coopsim.engine.phases import CHANCE, TABLES, Phase, Position, declares_phases
from coopsim.engine.plan import Plan
from coopsim.engine.setup import Setup
from coopsim.engine.standing.kernels import FIRST_AGENT, RUN, TURN, standing_kernel
from coopsim.engine.standing.rewards import (
    earnings,
    fill_last_lanes,
    look_around,
    note_reward,
    price_group,
    score,
    share_reward,
)
from coopsim.engine.variables import FLAG, INT, WORD, BatchVariables, Variable, scratch, setting
from coopsim.engine.views import RunView, active_run, as_batch, helper_if
from coopsim.lanes.compiler import vector_lanes
from coopsim.native.jit import call_with, helper
from coopsim.native.streams import below
from coopsim.tracing.program import Program

_FITS_CACHE = 2048  # agents
_FACTS = (
    "actions",
    "is_pool",
    "is_grouped",
    "is_weighted",
    "is_torus",
    "torus_degree",
    "regular_degree",
    "self_play",
    "counts_others",
    "reads_other_moves",
)


@cache
def _compile(program: Program, options: KernelOptions, steps: tuple[str, ...], lanes: int) -> int:
    # A pass over a large table is vectorised along the table instead, and so takes one lane.
    return compile_for_batch(standing_kernel(program, options, steps), 1 if program.sweeps_memory else lanes)


def _kernels(*steps: str, order: str | None = None) -> Variable:
    def addresses(setup: Setup) -> list[int]:
        plan = setup.plan
        lanes = 1 if plan.one_for_all == "async" else setup.lanes or vector_lanes()
        options = replace(plan.options, prefetches=lanes > 1 and plan.size > _FITS_CACHE)
        return [_compile(program, options, steps, lanes) for program in plan.distinct_programs]

    return setting(
        INT,
        addresses,
        length=lambda setup: len(setup.plan.distinct_programs),
        when=lambda plan: order in (None, plan.one_for_all),
    )


class StandingKernels(BatchVariables, when=lambda plan: plan.one_for_all):
    moves_in_turn = setting(FLAG, lambda setup: setup.plan.one_for_all == "async")
    standing_kernels = _kernels("stand")
    generation_kernels = _kernels("open")
    acting_kernels = _kernels("act")
    learning_kernels = _kernels("take_reward")
    continuing_kernels = _kernels("take_reward", "act", order="sync")
    standing_turn = scratch(WORD, 3)


@helper
def _open(run: RunView) -> None:
    """It leaves the run's players listed by program."""
    batch, count = run.batch, 0
    batch.standing_turn[RUN], batch.standing_turn[FIRST_AGENT] = run.index, run.first
    for agent in range(run.size):
        for column in range(batch.tally_size):
            run.tallies[agent, column] = 0.0
        batch.unsorted[count] = run.first + agent
        count += takes_part(run, agent)
    run_for_agents(batch.own_address, batch.standing_kernels, count)
    for agent in range(run.size):
        look_around(run, agent)
        batch.neighbor_counts[agent] = degree(run, agent)
    fill_last_lanes(run)
    run_programs(batch.own_address, batch.generation_kernels)


@helper
def _pay_everyone(run: RunView) -> None:
    for agent in range(run.size):
        if takes_part(run, agent):
            earned, matches = earnings(run, agent)
            look_around(run, agent)
            note_reward(run, agent, earned, matches)
            score(run, agent, earned, matches)


@helper_if(unless=("moves_in_turn",))
def _play_at_once(run: RunView) -> None:
    batch = run.batch
    batch.standing_turn[TURN] = 0
    run_programs(batch.own_address, batch.acting_kernels)
    for turn in range(batch.rounds):
        for group in range(batch.group_count):
            price_group(run, group)
        _pay_everyone(run)
        for agent in range(run.size if run.sharing > 0 else 0):
            share_reward(run, agent)
        fill_last_lanes(run)
        batch.standing_turn[TURN] = turn
        is_last = turn == batch.rounds - 1
        run_programs(batch.own_address, batch.learning_kernels if is_last else batch.continuing_kernels)


@helper
def _take_turn(run: RunView, agent: int) -> None:
    batch, before = run.batch, run.batch.standing_moves[agent]
    batch.items[0], program = run.first + agent, batch.program_of_type[run.types[agent]]
    call_with(batch.acting_kernels[program], batch.own_address, 0, 1)
    if batch.is_grouped and batch.standing_moves[agent] != before:
        for index in range(joined_count(run, agent)):
            price_group(run, joined_group(run, agent, index))
    look_around(run, agent)
    for index in range(-1, degree(run, agent) if run.sharing > 0 else 0):
        paid = run.neighbors[run.neighbor_starts[agent] + index] if index >= 0 else agent
        earned, matches = earnings(run, paid)
        note_reward(run, paid, earned, matches)
    if run.sharing > 0:
        share_reward(run, agent)
    call_with(batch.learning_kernels[program], batch.own_address, 0, 1)


@helper_if("moves_in_turn")
def _play_in_turn(run: RunView) -> None:
    batch = run.batch
    for group in range(batch.group_count):
        price_group(run, group)
    for first in range(0, batch.rounds * run.size, run.size):
        raise_if_interrupted(batch)
        for turn in range(first, first + run.size):
            batch.standing_turn[TURN], agent = turn, below(run.meeting_stream, run.size)
            if takes_part(run, agent):
                _take_turn(run, agent)
        _pay_everyone(run)


def play_one_for_all(address: int) -> None:
    batch = as_batch(address)
    for place in range(batch.active_count):
        run = active_run(batch, place)
        _open(run)
        _play_at_once(run)
        _play_in_turn(run)


@declares_phases
def _phases(plan: Plan) -> Iterator[Phase]:
    if plan.one_for_all:
        reads = {"types", "edge_ends", CHANCE, TABLES, *plan.match_uses.reads}
        writes = {"tallies", TABLES, *plan.match_uses.writes}
        facts = [(name, getattr(plan, name)) for name in (*_FACTS, "is_hypergraph", "pays_centers")]
        cooperates = plan.programs[0].layout.cooperates or 0
        facts += [("moves_in_turn", plan.one_for_all == "async"), ("cooperates", cooperates)]
        yield Phase("play_one_for_all", Position.PLAY, play_one_for_all, reads, writes, facts=tuple(facts))
