"""Make one agent of each type to stand for all of that type, and fill each run's payoff table."""

import numpy as np

from coopsim.engine.match.pairs import play_pairs
from coopsim.engine.payoff_table.expected import expected_table, possible_numbers
from coopsim.engine.store import Store
from coopsim.native.jit import run_stage, stage


def fill_payoff_tables(store: Store) -> None:
    plan, setup = store.plan, store.setup
    _make_prototypes(store)
    if plan.plays_for_table:
        tables = _played_tables(store)
    elif plan.is_grouped and not plan.is_pool:
        return  # Each type has a constant action, and the game is asked about each group.
    for number, cell in enumerate(setup.cells):
        runs = np.flatnonzero(setup.cell_of_run == number)
        table, companies = (
            (tables[number], None) if plan.plays_for_table else expected_table(cell, plan.programs)
        )
        store.set("payoff_table", table.reshape(-1, plan.tally_size), runs)
        if companies is not None and plan.is_grouped:
            store.set("companies", companies, runs)
            store.set("company_count", len(companies), runs)


def _make_prototypes(store: Store) -> None:
    plan, setup = store.plan, store.setup
    templates = np.array([store.attached("templates", run) for run in _first_runs(store)])
    store["rows"][..., : templates.shape[2]] = templates[setup.cell_of_run]
    for number, program in enumerate(plan.programs):
        store["items"][: setup.runs] = np.arange(setup.runs) * len(plan.programs) + number
        for kernels in ("birth_kernels", "end_generation_kernels"):
            run_stage(store[kernels][plan.distinct_programs.index(program)], store.address, 0, setup.runs)


def _first_runs(store: Store) -> np.ndarray:
    """Of each cell."""
    return np.unique(store.setup.cell_of_run, return_index=True)[1]


def _played_tables(store: Store) -> np.ndarray:
    """By cell, own type and the other's. In each cell's first run, each prototype plays a copy of each."""
    plan, cells, first_runs = store.plan, store.setup.cells, _first_runs(store)
    types, spare = len(plan.programs), store.number("first_spare")
    rows, all_types, tallies = store["all_rows"], store["all_types"], store["all_tallies"]
    players = np.concatenate(
        [run * types + np.array(possible_numbers(cell)) for run, cell in zip(first_runs, cells, strict=True)]
    )
    seats = store["seats"][: 2 * len(players)]
    seats["agent"] = np.stack([players, players + spare], axis=1).ravel()
    seats["stream"], seats["run"], seats["length"] = (
        np.arange(len(seats)),
        (players // types).repeat(2),
        plan.rounds,
    )
    all_types[players] = players % types
    tables = np.zeros((len(cells), types, types, plan.tally_size))
    for other in np.unique(players % types):
        rows[players + spare], all_types[players + spare] = rows[players - players % types + other], other
        tallies[players] = tallies[players + spare] = 0
        run_stage(stage(play_pairs), store.address, len(players), True)
        tables[:, :, other] = tallies[first_runs[:, None] * types + np.arange(types)]
    tallies[players] = tallies[players + spare] = 0
    return tables
