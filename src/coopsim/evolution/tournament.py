from typing import Any

from pydantic import Field

from coopsim.evolution.base import NO_GENES, TurnoverRule, World, genes_of


class Tournament(TurnoverRule):
    """The dead are replaced by a child of two tournament winners, as in Ono and Ishizuka's pool."""

    kind = "tournament"

    tournament_size: int = Field(
        2, ge=1, le=10_000, description="Neighbours drawn, with replacement, for each parent."
    )
    crossover: bool = Field(True, description="Whether the child crosses two parents, or copies one.")

    def unused_keys(self, cell: Any) -> dict[str, str]:
        return super().unused_keys(cell) | ({} if genes_of(cell) else {"crossover": NO_GENES})

    @staticmethod
    def turn(rule: Any, world: World, agent: int) -> None:
        def winner() -> int:
            best = world.random_neighbor(agent)
            for _ in range(rule.tournament_size - 1):
                rival = world.random_neighbor(agent)
                best = rival if world.fitness(rival) > world.fitness(best) else best
            return best

        first = winner()
        world.cross(agent, first, winner() if rule.crossover else first)
