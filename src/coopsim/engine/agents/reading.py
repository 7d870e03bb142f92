"""Read a run's agents out of their rows, as columns."""

from typing import Any

import numpy as np

from coopsim.engine.agents.rows import STRATEGIES
from coopsim.engine.match.tallies import EARNED, MATCHES, PLAYS
from coopsim.engine.networks.building import Networks
from coopsim.engine.payoff_table.situations import tallies_of_agents
from coopsim.engine.store import Store
from coopsim.lanes.values import DOUBLE, INT
from coopsim.measure_names import STRATEGY_CODES
from coopsim.tracing.lasting import variable_columns
from coopsim.tracing.layout import Field
from coopsim.tracing.strategies import has_strategy

_CODES = np.array([*STRATEGY_CODES, None], object)


def number_type(field: Field) -> Any:
    return {DOUBLE: np.float64, INT: np.int32}.get(field.type, np.float32)


def read_field(store: Store, runs: Any, members: np.ndarray, field: Field) -> np.ndarray:
    """A row of numbers for each of these agents. `runs` is the run of all of them, or of each."""
    rows = members if store.plan.plays_matches else store["types"][runs, members]
    words = np.ascontiguousarray(store["rows"][runs, rows, field.word : field.word + field.words])
    return words.view(number_type(field))


def read_variables(store: Store, runs: slice = slice(None)) -> dict[str, np.ndarray]:
    """All that outlasts a match, and every type's first table, for runs of one cell.

    Each column is indexed by run and node, and is NaN where an agent has no such value.
    """
    plan, types = store.plan, store["types"][runs]
    first_run = runs.start or 0
    cell = store.setup.cells[store.setup.cell_of_run[first_run]]
    layouts, arena = [program.layout for program in plan.programs], cell.arena
    is_precise = any(layout.fields["_innate"].type == DOUBLE for layout in layouts)
    shape = *types.shape, max(layout.cells for layout in layouts)
    columns = {
        origin: np.full(shape, np.nan, np.float64 if is_precise else np.float32)
        for origin in ("innate", "learned")
    }
    for number, ((name, agent), program) in enumerate(zip(cell.agents.items(), plan.programs, strict=True)):
        layout, (run, node) = program.layout, np.nonzero(types == number)
        names = variable_columns(name, agent, program, arena) | {
            "innate": "_innate",
            "learned": layout.preferences,
        }
        for column, field in zip(names, map(layout.fields.__getitem__, names.values()), strict=True):
            values = read_field(store, first_run + run, node, field)
            if not field.cells:
                columns[column] = np.full(types.shape, np.nan)
                columns[column][run, node] = values[:, 0]
                continue
            if column not in columns:
                columns[column] = np.full((*types.shape, field.cells), np.nan, values.dtype)
            columns[column][run, node, : field.cells] = values
    return columns


def read_agents(store: Store, index: int, networks: Networks | None) -> dict[str, np.ndarray]:
    plan, types, tallies = store.plan, store["types"][index], tallies_of_agents(store, index)
    cell = store.setup.cells[store.setup.cell_of_run[index]]
    nodes, arena = np.arange(plan.size), cell.arena
    with np.errstate(invalid="ignore"):
        columns = {
            "node": nodes,
            "type": np.array(list(cell.agents), object)[types],
            "payoff": tallies[:, EARNED] / (tallies[:, MATCHES] * cell.match.expected_rounds),
        }
        if arena.cooperates is not None:
            columns["cooperation"] = tallies[:, PLAYS + arena.cooperates] / tallies[:, PLAYS:].sum(axis=1)
    columns |= {name: values[0] for name, values in read_variables(store, slice(index, index + 1)).items()}
    labelled = np.array(
        [has_strategy(*pair, arena) for pair in zip(cell.agents.values(), plan.programs, strict=True)]
    )
    if labelled.any():
        codes = read_field(store, index, nodes, Field(STRATEGIES, INT, 0))[:, 0]
        for origin, code in (("innate", codes >> 4), ("learned", codes & 15)):
            columns[f"{origin}_strategy"] = _CODES[np.where(labelled[types], code, -1)]
    if plan.options.carries and plan.is_pool:
        columns["last_moves"] = store["last_moves"][index].astype(float)
    return columns | ({"degree": networks.degrees(index)} if networks else {})
