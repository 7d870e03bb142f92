"""Whether a cell's matches are played, or pay their exact means: `match.payoffs` and its default."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from coopsim.genes import Gene
from coopsim.mistakes import mistake
from coopsim.populations import NetworkPopulation, Pool
from coopsim.tracing.program import program_of

if TYPE_CHECKING:
    from coopsim.experiment.cells import Cell
    from coopsim.experiment.model import Experiment

Payoffs = Literal["sampled", "expected"]


def possible_types(cell: "Experiment") -> list[str]:
    """The types that are there at the start, or that mutation can bring."""
    mutates = cell.evolution is not None and cell.evolution.type_mutation_rate > 0
    return [name for name, count in zip(cell.agents, cell.type_counts(), strict=True) if count or mutates]


def how_members_differ(cell: "Experiment", name: str) -> str | None:
    """Why two agents of this type may play differently, or None if they are all alike."""
    agent, arena = cell.agents[name], cell.arena
    if any(isinstance(value, Gene) for value in agent.parameters(arena).values()):
        return "has genes"
    return "learns" if program_of(name, agent, arena).learns else None


def default_payoffs(cell: "Experiment") -> Payoffs:
    """The textbook's well-mixed population, where the experiment says nothing that departs from it."""
    pool, rule = cell.population, cell.evolution
    if (
        not isinstance(pool, Pool)
        or "matches" in pool.model_fields_set
        or cell.match.carries
        or not (rule and rule.is_asynchronous)
    ):
        return "sampled"
    return "sampled" if any(how_members_differ(cell, name) for name in possible_types(cell)) else "expected"


def check_expected_payoffs(cell: "Experiment") -> None:
    for name in possible_types(cell):
        if reason := how_members_differ(cell, name):
            problem = f"agents.{name} {reason}, so its matches have no fixed mean to expect"
            raise mistake("match.payoffs", f'{problem}; use "sampled"')
    if isinstance(cell.population, NetworkPopulation) and cell.population.mixing:
        raise mistake("match.payoffs", 'with population.mixing, partners are drawn at random; use "sampled"')


def shared_default(cells: Sequence["Cell"]) -> Payoffs | None:
    """What the cells that were not given `match.payoffs` take. They must agree, or they are two models."""
    taking = {
        cell.experiment.match.payoffs: cell
        for cell in reversed(cells)
        if "payoffs" not in cell.experiment.match.model_fields_set
    }
    if len(taking) > 1:
        raise mistake(
            "match.payoffs",
            f'it would be "expected" where {taking["expected"]}, but "sampled" where {taking["sampled"]}, '
            'and these are different models; give it, as in match.payoffs = "sampled"',
        )
    return next(iter(taking), None)
