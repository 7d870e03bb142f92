"""Fill a batch's payoff tables, and make one agent of each type to stand for all of that type."""

from collections.abc import Mapping, Sequence

import numpy as np

from coopsim.engine.payoff_tables import expected_table, possible_numbers
from coopsim.engine.stages.generations import run_stage
from coopsim.engine.workspace import Workspace
from coopsim.experiment import Experiment


def tabulate(
    space: Workspace,
    cells: Sequence[Experiment],
    templates: np.ndarray,
    cell_of_run: np.ndarray,
    kernels: Mapping[str, np.ndarray],
) -> None:
    """Those agents, the prototypes, stay in the first rows."""
    plan, count, types = space.plan, space.prototypes, len(space.plan.programs)
    prototypes = np.arange(count)
    kinds, first_runs = prototypes % types, np.unique(cell_of_run, return_index=True)[1]
    space.rows[:count], space.all_types[:count] = templates.reshape(count, -1), kinds
    space.homes[:count] = first_runs[prototypes // types]
    space.runs["first_prototype"] = cell_of_run * types
    for kind, program in enumerate(plan.programs):
        space.scratch["order"][: len(cells)] = prototypes[kind::types]
        for name in ("birth_kernels", "review_kernels"):
            run_stage(kernels[name][plan.distinct_programs.index(program)], space.address, 0, len(cells))
    if plan.is_certain and not plan.is_grouped:
        space.runs["table"] = space.addresses(_played_table(space, cells))[cell_of_run * types]
    elif not plan.has_constant_actions:
        for number, cell in enumerate(cells):
            table, companies = expected_table(cell, plan.programs)
            fields = {
                "table": space.keep(table),
                "companies": space.keep(companies),
                "company_count": len(companies),
            }
            for name, value in fields.items():
                space.runs[name][cell_of_run == number] = value


def _played_table(space: Workspace, cells: Sequence[Experiment]) -> np.ndarray:
    """Each prototype plays a copy of each of its cell's. Types that cannot appear are left out."""
    count, types = space.prototypes, len(space.plan.programs)
    players = np.concatenate(
        [number * types + np.array(possible_numbers(cell)) for number, cell in enumerate(cells)]
    )
    table, seats = np.zeros((count, types, space.plan.tally_size)), space.seats[: 2 * len(players)]
    seats["agent"] = np.stack([players, players + count], axis=1).ravel()
    seats["stream"], seats["run"] = np.arange(len(seats)), space.homes[players].repeat(2)
    seats["length"] = space.plan.rounds
    for other in np.unique(players % types):
        space.rows[players + count] = space.rows[players - players % types + other]
        space.all_types[players + count] = other
        run_stage(space.get("play"), space.address, len(players), True)
        table[:, other] = space.all_tallies[:count]
        space.all_tallies[: 2 * count] = 0
    return table
