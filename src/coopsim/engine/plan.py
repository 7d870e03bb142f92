"""What a cell asks of the engine, apart from its numbers. Runs with equal plans can share a batch."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from coopsim.engine.functions import Formula, formula_of
from coopsim.engine.kernels.player import Conditions
from coopsim.engine.payoff_tables import can_skip_playing, expected_table, is_left_to_no_chance
from coopsim.engine.stages.structures import PLAYS
from coopsim.experiment import Experiment
from coopsim.games import GroupGame
from coopsim.genes import Gene
from coopsim.measure_names import STRATEGY_MEASURES
from coopsim.mistakes import mistake
from coopsim.native.structs import Facts
from coopsim.populations import NetworkPopulation, Pool
from coopsim.tracing.program import Program, program_of
from coopsim.tracing.strategies import has_strategy

NETWORK_MEASURES = ("mean_degree", "clustering", "path_length", "largest_component")


class Run(NamedTuple):
    experiment: Experiment
    """One cell, with a seed."""
    replicate: int


@dataclass(frozen=True)
class Plan:
    programs: tuple[Program, ...]
    """One for each type."""
    conditions: Conditions
    turn: Formula | None
    group_payoff: Formula | None
    measures: tuple[str, ...]
    size: int
    generations: int
    record_every: int
    snapshots: tuple[int, ...]
    rounds: int
    """0 for matches that stop at random."""
    pairings: int
    group_size: int
    is_pool: bool
    is_asynchronous: bool
    is_expected: bool
    is_certain: bool
    """Whether the types of its players settle all that happens in a match."""
    is_tabled: bool
    is_weighted: bool
    self_play: bool
    relinks: bool

    @property
    def is_grouped(self) -> bool:
        return self.group_payoff is not None

    @property
    def actions(self) -> int:
        return self.programs[0].layout.actions

    @property
    def tally_size(self) -> int:
        return PLAYS + self.actions

    @property
    def has_constant_actions(self) -> bool:
        return self.is_tabled and self.is_grouped and not self.is_pool

    @property
    def facts(self) -> Facts:
        """What is compiled into an agent's turn. With a payoff table, reading these would be slow."""
        names = ["is_tabled", "is_expected"]
        if self.is_tabled:
            names += ["is_pool", "is_asynchronous", "is_grouped", "is_weighted", "actions", "tally_size"]
        return tuple((name, getattr(self, name)) for name in names)

    @property
    def replays(self) -> bool:
        return self.is_asynchronous and not self.is_tabled

    @property
    def distinct_programs(self) -> list[Program]:
        return sorted(set(self.programs), key=lambda program: program.key)


def plan_of(cell: Experiment) -> Plan:
    parts = (cell.game, cell.evolution, *cell.agents.values())
    return (_plan if all(part is None or part.is_built_in() for part in parts) else _plan.__wrapped__)(cell)


@lru_cache(maxsize=1)  # whoever plans a sweep asks several things of each cell in turn
def _plan(cell: Experiment) -> Plan:
    game, match, population, evolution = cell.game, cell.match, cell.population, cell.evolution
    arena = cell.arena
    programs = tuple(program_of(name, agent, arena) for name, agent in cell.agents.items())
    network = population if isinstance(population, NetworkPopulation) else None
    is_grouped, is_weighted = isinstance(game, GroupGame), network is not None and network.is_weighted
    rounds = 0 if match.stop_probability else int(match.expected_rounds)
    conditions = Conditions(
        noisy=match.noise > 0,
        imagined_action=match.imagined_action(arena.cooperates) if any(p.memory for p in programs) else 0,
        draws_seats=game.draws_seats,
        random_length=rounds == 0,
        one_round=rounds == 1,
        tracks_edges=is_weighted or cell.relinking is not None,
        keeps_pairs=network is None and population.node_count == 2 and rounds > 0 and not is_grouped,
    )
    is_expected, is_certain = match.payoffs == "expected", is_left_to_no_chance(cell, programs)
    skips_playing = is_certain and can_skip_playing(cell, programs)
    if is_expected and not (skips_playing if is_grouped else is_certain):
        expected_table(cell, programs)  # so that a cell with no exact mean is refused before any run
    return Plan(
        programs=programs,
        conditions=conditions,
        turn=formula_of(evolution, "turn") if evolution else None,
        group_payoff=formula_of(game, "payoff") if is_grouped else None,
        measures=_measures(cell, programs),
        size=population.node_count,
        generations=cell.generations,
        record_every=cell.record_every,
        snapshots=cell.snapshots,
        rounds=rounds,
        pairings=population.matches if isinstance(population, Pool) else 1,
        group_size=game.group_size if isinstance(game, GroupGame) and network is None else 2,
        is_pool=network is None,
        is_asynchronous=evolution is not None and evolution.is_asynchronous,
        is_expected=is_expected,
        is_certain=is_certain,
        is_tabled=is_expected or skips_playing,
        is_weighted=is_weighted,
        self_play=network is not None and network.self_play,
        relinks=cell.relinking is not None,
    )


batch_key = plan_of


def measure_names(cell: Experiment) -> list[str]:
    return list(plan_of(cell).measures)


def scalar_genes(cell: Experiment, name: str) -> list[str]:
    agent = cell.agents[name]
    genes = [key for key, value in agent.parameters(cell.arena).items() if isinstance(value, Gene)]
    return [key for key in genes if key not in agent.table_parameters()]


def _measures(cell: Experiment, programs: tuple[Program, ...]) -> tuple[str, ...]:
    arena = cell.arena
    if "action" in cell.agents:
        raise mistake("agents.action", "the results have columns action.NAME for the moves; rename the type")
    names = ["payoff", *([] if arena.cooperates is None else ["cooperation"]), "action_change_rate"]
    names += [f"{name}.{measure}" for name in cell.agents for measure in ("share", "payoff")]
    names += [f"{name}.{gene}" for name in cell.agents for gene in scalar_genes(cell, name)]
    names += [f"action.{name}" for name in arena.action_names]
    if any(has_strategy(*kind, arena) for kind in zip(cell.agents.values(), programs, strict=True)):
        names += STRATEGY_MEASURES
    if clashes := sorted({f"{name}_{end}" for name in names for end in ("low", "high")} & set(names)):
        raise mistake("game", f"the summary would have two columns {clashes[0]}; rename the action or gene")
    return (*names, *(NETWORK_MEASURES if cell.relinking else ()))
