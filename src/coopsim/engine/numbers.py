"""Write a cell's numbers where compiled code will look for them."""

import math

import numpy as np

from coopsim.engine.breeds import fill_template, gene_slots, genome_length, measured_genes
from coopsim.engine.kernels.luck import noise_threshold
from coopsim.engine.payoff_tables import constant_action
from coopsim.engine.stages.structures import HIGHEST_PAYOFF, LOWEST_PAYOFF, NOISE, PAYOFFS, Breed
from coopsim.engine.workspace import Workspace
from coopsim.experiment import Experiment
from coopsim.games import PairGame
from coopsim.populations import NetworkPopulation
from coopsim.tracing.strategies import has_greedy_action, has_strategy


def write_cell(space: Workspace, cell: Experiment, runs: np.ndarray, templates: np.ndarray) -> None:
    """`runs` are the indices of the cell's runs; `templates` gets a row for each of its types."""
    fields = _game(space, cell, runs) | _placement(space, cell) | _evolution(space, cell)
    fields |= {
        "seed": cell.seed,
        "burn_in": cell.first_summary_generation,
        "breeds": _breeds(space, cell, templates),
    }
    if isinstance(cell.population, NetworkPopulation):
        fields["mixing"] = cell.population.mixing
    if relinking := cell.relinking:
        fields["relinking_rate"] = relinking.rate
        fields["leaves_worst"] = relinking.rule != "random"
        fields["seeks_nearby"] = relinking.rule == "neighbor_of_neighbor"
    for name, value in fields.items():
        space.runs[name][runs] = value


def _log_complement(chance: float) -> float:
    return math.log1p(-chance) if chance < 1 else -math.inf


def _game(space: Workspace, cell: Experiment, runs: np.ndarray) -> dict[str, object]:
    arena, settings = cell.arena, np.zeros_like(space.settings[0])
    settings[NOISE] = noise_threshold(cell.match.noise)
    settings.view(np.float32)[[LOWEST_PAYOFF, HIGHEST_PAYOFF]] = arena.lowest_payoff, arena.highest_payoff
    if isinstance(cell.game, PairGame):
        payoffs = cell.game.seat_payoffs().ravel()
        doubles, singles = np.split(settings[PAYOFFS:], [2 * payoffs.size])
        doubles.view(np.float64)[:] = singles.view(np.float32)[:] = payoffs
    space.settings[runs] = settings
    formula = space.plan.group_payoff
    return {
        "expected_rounds": cell.match.expected_rounds,
        "log_continuing": _log_complement(cell.match.stop_probability or 0),
        "payoff_spread": arena.highest_payoff - arena.lowest_payoff,
        "tie_grain": math.ldexp(1.5, math.frexp(max(-arena.lowest_payoff, arena.highest_payoff))[1] + 12),
        "game": space.keep(formula.arguments([cell.game])) if formula else 0,
    }


def _placement(space: Workspace, cell: Experiment) -> dict[str, object]:
    """Types given nodes sit there; the others fill the free nodes in order, and are shuffled in each run."""
    types, counts = np.full(space.plan.size, -1, np.int32), cell.type_counts()
    for kind, nodes in enumerate(cell.placed_nodes()):
        if nodes is not None:
            types[nodes], counts[kind] = kind, 0
    free = np.flatnonzero(types < 0).astype(np.int32)
    types[free] = np.repeat(np.arange(len(counts)), counts)
    shuffled = len(free) if np.count_nonzero(counts) > 1 else 0
    return {"first_types": space.keep(types), "free_nodes": space.keep(free), "free_count": shuffled}


def _evolution(space: Workspace, cell: Experiment) -> dict[str, object]:
    rule, formula = cell.evolution, space.plan.turn
    if rule is None or formula is None:
        return {}
    return {
        "rule": space.keep(formula.arguments([rule])),
        "deaths": rule.deaths(space.plan.size) or space.plan.size,
        "totals": rule.fitness == "total",
        "inherits": rule.inherit == "learned",
        "log_unmutated": _log_complement(rule.mutation_rate),
        "mutation_scale": rule.mutation_scale,
        "type_mutation_rate": rule.type_mutation_rate,
    }


def _breeds(space: Workspace, cell: Experiment, templates: np.ndarray) -> int:
    breeds, arena = [], cell.arena
    for (name, agent), program, template in zip(
        cell.agents.items(), space.plan.programs, templates, strict=True
    ):
        parameters, layout = agent.parameters(arena), program.layout
        fill_template(template, parameters, layout)
        slots, measured = gene_slots(parameters, layout), measured_genes(cell, name, layout, space.plan)
        fields = {
            "template": space.keep(template),
            "genes": space.keep(slots),
            "gene_count": len(slots),
            "genome_length": genome_length(slots),
            "states": layout.states if not program.learns or has_greedy_action(agent, program, arena) else 0,
            "has_strategy": has_strategy(agent, program, arena),
            "is_uniform": not (program.learns or len(slots)),
            "action": (constant_action(agent, program, cell) or 0) if space.plan.has_constant_actions else 0,
            "measured": space.keep(measured),
            "measured_count": len(measured),
        }
        breeds.append(tuple(fields[field] for field in Breed.__annotations__))
    return space.keep(np.array(breeds, Breed.dtype))
