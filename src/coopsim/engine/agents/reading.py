"""Read a run's agents out of their rows, as columns."""

import numpy as np

from coopsim.engine.agents.rows import STRATEGIES
from coopsim.engine.match.tallies import EARNED, MATCHES, PLAYS
from coopsim.engine.networks.building import Networks
from coopsim.engine.store import Store
from coopsim.lanes.values import DOUBLE, INT
from coopsim.measure_names import STRATEGY_CODES
from coopsim.measures.genes import scalar_genes
from coopsim.tracing.layout import Field
from coopsim.tracing.strategies import has_strategy

_CODES = np.array([*STRATEGY_CODES, None], object)


def read_field(store: Store, index: int, members: np.ndarray, field: Field) -> np.ndarray:
    """A row of numbers for each of these agents of one run."""
    rows = members if store.plan.plays_matches else store["types"][index, members]
    words = np.ascontiguousarray(store["rows"][index, rows, field.word : field.word + field.words])
    return words.view({DOUBLE: np.float64, INT: np.int32}.get(field.type, np.float32))


def read_agents(store: Store, index: int, networks: Networks | None) -> dict[str, np.ndarray]:
    plan, types, tallies = store.plan, store["types"][index], store["latest_tallies"][index]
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
    layouts = [program.layout for program in plan.programs]
    is_precise = any(layout.fields["_innate"].type == DOUBLE for layout in layouts)
    shape = plan.size, max(layout.cells for layout in layouts)
    tables = {
        origin: np.full(shape, np.nan, np.float64 if is_precise else np.float32)
        for origin in ("innate", "learned")
    }
    for number, ((name, agent), layout) in enumerate(zip(cell.agents.items(), layouts, strict=True)):
        members = np.flatnonzero(types == number)
        for gene in scalar_genes(agent, arena):
            columns[f"{name}.{gene}"] = np.full(plan.size, np.nan)
            columns[f"{name}.{gene}"][members] = read_field(store, index, members, layout.fields[gene])[:, 0]
        for origin, field in (("innate", "_innate"), ("learned", layout.preferences)):
            tables[origin][members, : layout.cells] = read_field(store, index, members, layout.fields[field])
    columns |= tables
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
