"""Compile the stages and kernels that a plan needs, and tell the batch where they are."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from coopsim.engine.functions import group_payoff_stage, turns_stage
from coopsim.engine.kernels.groups import group_kernels
from coopsim.engine.kernels.lives import birth_kernel, review_kernel
from coopsim.engine.kernels.pairs import PairKernel
from coopsim.engine.kernels.player import Conditions
from coopsim.engine.plan import Plan
from coopsim.engine.stages import (
    births,
    events,
    generational,
    generations,
    groups,
    meetings,
    pairs,
    relinking,
    scores,
)
from coopsim.engine.stages.structures import Run
from coopsim.lanes.compiler import compile_kernel, vector_lanes
from coopsim.lanes.kernel import Kernel
from coopsim.native.jit import stage, with_globals
from coopsim.tracing.program import Program

WIDE = 16  # lanes: one vector with AVX-512, and otherwise two or more at a time
BEYOND_THE_CACHE = 2**22  # bytes


def stages_for(plan: Plan) -> dict[str, int]:
    wanted: dict[str, Any] = {
        "review": generations.review,
        "play": groups.play_groups if plan.is_grouped else pairs.play_pairs,
    }
    wanted |= {} if plan.is_tabled else {"meet": meetings.meet}
    if plan.turn:
        one_at_a_time = events.look_up_events if plan.is_tabled else events.replay_events
        wanted["evolve"] = one_at_a_time if plan.is_asynchronous else generational.evolve
        wanted |= {} if plan.is_tabled else {"beget": births.beget}
    if plan.relinks:
        wanted |= {"relink": relinking.relink, "survey": relinking.survey}
    addresses = {name: stage(function) for name, function in wanted.items()}
    if plan.turn:
        addresses["take_turns"] = turns_stage(plan.turn, plan.facts)
    if plan.is_tabled:
        addresses["score"] = stage(
            with_globals(scores.score, as_run=Run.knowing(plan.facts)), str(plan.facts)
        )
    if plan.group_payoff:
        addresses["pay_group"] = group_payoff_stage(plan.group_payoff)
    return addresses


def kernels_for(plan: Plan, asked_lanes: int | None, one_game: bool, row_bytes: int) -> dict[str, np.ndarray]:
    programs, lanes = plan.distinct_programs, asked_lanes or vector_lanes()
    # Reading the game once only pays where a kernel's work is a single round.
    conditions = replace(plan.conditions, one_game=one_game and (plan.rounds == 1 or plan.is_grouped))
    conditions = replace(conditions, prefetches=row_bytes > BEYOND_THE_CACHE)
    kernels = {
        "birth_kernels": [_life(birth_kernel, program, lanes) for program in programs],
        "review_kernels": [_life(review_kernel, program, lanes) for program in programs],
    }
    if not plan.is_grouped and (plan.is_certain or not plan.is_tabled):
        kernels["pair_kernels"] = [
            _pair(a, b, conditions, asked_lanes or _match_lanes(plan, a, b)) if a.key <= b.key else 0
            for a in programs
            for b in programs
        ]
    elif not plan.is_tabled:
        widths = kernels["group_lanes"] = [1 if program.sweeps_memory else lanes for program in programs]
        compiled = [
            _group(program, conditions, width) for program, width in zip(programs, widths, strict=True)
        ]
        for step, name in enumerate(("opening_kernels", "round_kernels", "closing_kernels")):
            kernels[name] = [addresses[step] for addresses in compiled]
    return {name: np.array(addresses, np.int64) for name, addresses in kernels.items()}


def _match_lanes(plan: Plan, *programs: Program) -> int:
    is_waiting = all(program.has_long_chains for program in programs)
    return WIDE if is_waiting and plan.rounds >= 10 and plan.size >= 4 * WIDE else vector_lanes()


# A pass over a whole large table is vectorised along the table instead, and so takes one lane.


@cache
def _life(build: Callable[[Program], Kernel], program: Program, lanes: int) -> int:
    return compile_kernel(build(program), lanes if program.layout.in_registers else 1)


@cache
def _pair(a: Program, b: Program, conditions: Conditions, lanes: int) -> int:
    return compile_kernel(PairKernel((a, b), conditions), 1 if a.sweeps_memory or b.sweeps_memory else lanes)


@cache
def _group(program: Program, conditions: Conditions, lanes: int) -> list[int]:
    return [compile_kernel(kernel, lanes) for kernel in group_kernels(program, conditions)]
