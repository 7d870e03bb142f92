"""Read a run's agents out of their rows."""

import numpy as np

from coopsim.engine.plan import scalar_genes
from coopsim.engine.stages.structures import EARNED, MATCHES, PLAYS, STRATEGIES
from coopsim.engine.workspace import Workspace
from coopsim.experiment import Experiment
from coopsim.lanes.values import DOUBLE
from coopsim.measure_names import STRATEGY_CODES
from coopsim.tracing.layout import Field
from coopsim.tracing.strategies import has_strategy

_CODES = np.array([*STRATEGY_CODES, None], object)


def read_field(space: Workspace, index: int, members: np.ndarray, field: Field) -> np.ndarray:
    """A row of numbers for each of these agents of one run."""
    run = space.runs[index]
    rows = (
        run["first_prototype"] + space.types[index, members]
        if space.plan.is_tabled
        else run["first"] + members
    )
    words = np.ascontiguousarray(space.rows[rows, field.word : field.word + field.words])
    return words.view(np.float64 if field.type == DOUBLE else np.float32)


def census(space: Workspace, index: int, cell: Experiment) -> dict[str, np.ndarray]:
    plan, types, latest = space.plan, space.types[index], space.latest[index]
    nodes, arena = np.arange(plan.size), cell.arena
    with np.errstate(invalid="ignore"):
        columns = {
            "node": nodes,
            "type": np.array(list(cell.agents), object)[types],
            "payoff": latest[:, EARNED] / (latest[:, MATCHES] * cell.match.expected_rounds),
        }
        if arena.cooperates is not None:
            columns["cooperation"] = latest[:, PLAYS + arena.cooperates] / latest[:, PLAYS:].sum(axis=1)
    layouts = [program.layout for program in plan.programs]
    is_precise = any(layout.fields["_innate"].type == DOUBLE for layout in layouts)
    shape = plan.size, max(layout.cells for layout in layouts)
    tables = {
        origin: np.full(shape, np.nan, np.float64 if is_precise else np.float32)
        for origin in ("innate", "learned")
    }
    for kind, (name, layout) in enumerate(zip(cell.agents, layouts, strict=True)):
        members = np.flatnonzero(types == kind)
        for gene in scalar_genes(cell, name):
            columns[f"{name}.{gene}"] = np.full(plan.size, np.nan)
            columns[f"{name}.{gene}"][members] = read_field(space, index, members, layout.fields[gene])[:, 0]
        for origin, field in (("innate", "_innate"), ("learned", layout.preferences)):
            tables[origin][members, : layout.cells] = read_field(space, index, members, layout.fields[field])
    columns |= tables
    labelled = np.array(
        [has_strategy(*kind, arena) for kind in zip(cell.agents.values(), plan.programs, strict=True)]
    )
    if labelled.any():
        codes = read_field(space, index, nodes, Field(STRATEGIES, "int", 0)).view(np.int32)[:, 0]
        for origin, code in (("innate", codes >> 4), ("learned", codes & 15)):
            columns[f"{origin}_strategy"] = _CODES[np.where(labelled[types], code, -1)]
    return columns
