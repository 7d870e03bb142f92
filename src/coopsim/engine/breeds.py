"""A type of agent in one cell, as numbers: the row that its members start from, and its genes."""

from typing import Any

import numpy as np

from coopsim.engine.plan import Plan, scalar_genes
from coopsim.engine.stages.structures import GeneSlot
from coopsim.experiment import Experiment
from coopsim.genes import Gene
from coopsim.tracing.layout import Layout

CACHE_LINE_WORDS = 16


def row_words(cell: Experiment, plan: Plan) -> int:
    widest, arena = 0, cell.arena
    for agent, program in zip(cell.agents.values(), plan.programs, strict=True):
        layout, parameters = program.layout, agent.parameters(arena)
        strings = [name for name, value in parameters.items() if isinstance(value, Gene) and value.bits]
        widest = max(widest, layout.words + sum(layout.fields[name].words for name in strings))
    return -(-widest // CACHE_LINE_WORDS) * CACHE_LINE_WORDS


def fill_template(row: np.ndarray, parameters: dict[str, Any], layout: Layout) -> None:
    for name, value in parameters.items():
        if not isinstance(value, Gene):
            field = layout.fields[name]
            numbers = row[field.word : field.word + field.words].view(np.float32)
            numbers.reshape(-1, layout.actions if field.cells else 1)[:] = value


def gene_slots(parameters: dict[str, Any], layout: Layout) -> np.ndarray:
    """The genome, in order. Bit strings are kept after the layout's fields."""
    genes = {name: value for name, value in parameters.items() if isinstance(value, Gene)}
    slots, start = GeneSlot.array(sum(layout.fields[name].words for name in genes)), 0
    for name, gene in genes.items():
        field = layout.fields[name]
        own, start = slots[start : start + field.words], start + field.words
        own["word"] = field.word + np.arange(field.words)
        own["low"], own["high"], own["bits"] = gene.low, gene.high, gene.bits or 0
    if genes:
        slots["code_word"] = layout.words + np.cumsum(slots["bits"] > 0) - 1
        slots["position"][1:] = np.cumsum(np.maximum(slots["bits"], 1))[:-1]
    return slots


def genome_length(slots: np.ndarray) -> int:
    return int(np.maximum(slots["bits"], 1).sum())


def measured_genes(cell: Experiment, name: str, layout: Layout, plan: Plan) -> np.ndarray:
    pairs = [
        (layout.fields[gene].word, plan.measures.index(f"{name}.{gene}")) for gene in scalar_genes(cell, name)
    ]
    return np.array(pairs, np.int64)
