"""Who can appear in a cell's runs, whom they can meet and what they can play."""

from functools import cached_property, lru_cache

import numpy as np

from coopsim.agents import Agent, Arena, FixedStrategy
from coopsim.engine.plan import Plan
from coopsim.experiment import Experiment
from coopsim.experiment.payoffs import possible_types
from coopsim.genes import Gene
from coopsim.populations import CompleteGraph, Lattice, NetworkPopulation, RandomRegular, SmallWorld


class Scene:
    """With `is_start`, it covers generation 0 alone, in which nothing has evolved or relinked."""

    def __init__(self, cell: Experiment, plan: Plan, is_start: bool = False) -> None:
        self.cell, self.plan, self.arena = cell, plan, cell.arena
        self.evolution = None if is_start else cell.evolution
        self.relinks = not is_start and cell.relinking is not None and cell.relinking.rate > 0
        self.programs = dict(zip(cell.agents, plan.programs, strict=True))
        self.counts = dict(zip(cell.agents, cell.type_counts(), strict=True))
        self.types = {
            name: cell.agents[name] for name in possible_types(cell) if self.evolution or self.counts[name]
        }
        """The types that can appear."""
        self.has_fixed_shares = self.evolution is None or len(self.types) == 1
        self.genes = {
            name: {
                key: value for key, value in agent.parameters(self.arena).items() if isinstance(value, Gene)
            }
            for name, agent in self.types.items()
        }

        self.has_random_length = plan.conditions.random_length and not plan.is_expected

    def learns(self, name: str) -> bool:
        """Whether the type's greedy actions can change in its life."""
        agent, program = self.types[name], self.programs[name]
        is_frozen = agent.is_built_in() and getattr(agent, "learning_rate", None) == 0
        return program.layout.preferences in program.written and not is_frozen

    def opponents(self, name: str) -> list[str]:
        """The types that an agent of this type can meet."""
        is_alone = self.evolution is None and self.counts[name] == 1 and not self.plan.self_play
        return [other for other in self.types if other != name or not is_alone]

    @cached_property
    def actions(self) -> dict[str, frozenset[int]]:
        """For each type, a set that holds every action that it can play."""
        everything = frozenset(range(self.arena.actions))
        if self.has_noise:
            return dict.fromkeys(self.types, everything)
        imagined = self.plan.conditions.imagined_action
        start = everything if imagined is None else frozenset([imagined])
        flips = self.cell.match.noise == 1
        played: dict[str, frozenset[int]] = dict.fromkeys(self.types, frozenset())
        while True:
            found = {}
            for name, agent in self.types.items():
                seen = frozenset().union(*(played[other] for other in self.opponents(name)))
                if type(agent) is not FixedStrategy or self.genes[name]:
                    found[name] = everything
                    continue
                chosen = _choices(agent, self.arena, start, played[name], seen)
                found[name] = frozenset(1 - action for action in chosen) if flips else chosen
            if found == played or self.plan.rounds == 1:
                return found
            played = found

    @property
    def has_noise(self) -> bool:
        """Noise that always replaces one of two actions is no chance."""
        return self.cell.match.noise > 0 and (self.cell.match.noise, self.arena.actions) != (1, 2)

    @cached_property
    def is_even(self) -> bool:
        """Whether all agents play equally many matches, and each match counts for all of its players."""
        population = self.cell.population
        replays = self.evolution is not None and self.evolution.is_asynchronous and not self.plan.is_expected
        if self.relinks or replays:
            return False
        if not isinstance(population, NetworkPopulation):
            return self.plan.is_expected or self.plan.size % self.plan.group_size == 0
        if type(population) is SmallWorld:
            return population.preserve_degree or population.rewiring == 0
        if type(population) is Lattice:
            return population.periodic
        return type(population) in (CompleteGraph, RandomRegular)


@lru_cache(maxsize=4096)  # the cells of a sweep mostly share their types
def _choices(
    agent: Agent, arena: Arena, start: frozenset[int], own: frozenset[int], seen: frozenset[int]
) -> frozenset[int]:
    """What a fixed strategy can choose first, and after any of these moves of its own and of others."""
    assert isinstance(agent, FixedStrategy)
    moves = arena.actions ** agent.remembered_rounds(arena)
    by_state = agent.probabilities(arena).reshape(arena.roles, moves, moves, arena.actions).max(axis=0)
    by_state = np.broadcast_to(by_state, (arena.actions,) * 3)
    opening = agent.opening(arena)
    chances = [by_state[a, b] for a in start for b in start] if opening is None else [opening]
    chances += [by_state[a, b] for a in own for b in seen]
    return frozenset(np.flatnonzero(np.max(chances, axis=0)).tolist())
