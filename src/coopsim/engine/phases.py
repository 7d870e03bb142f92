"""A generation is a list of phases. Each says what it reads and writes, and shortcuts rest on that."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from coopsim.engine.variables import import_features
from coopsim.engine.views import stage_knowing
from coopsim.native.structs import Facts

if TYPE_CHECKING:
    from coopsim.engine.plan import Plan

# Beside the variables of state, a phase may name these. The traces of the agents' rules tell which of the
# first three a kernel uses.
GENES, TABLES, FAULTS = "genes", "tables", "faults"
CHANCE = "chance"
"""What the phase writes depends on random numbers."""
GENERATION = "generation"
"""What the phase writes depends on the generation's number."""


class Position(IntEnum):
    """Where a phase runs. Any number in between will do too."""

    OPEN_STREAMS = 0
    EVOLVE = 10
    RELINK = 20
    EVENTS = 30
    PLAY = 40
    END_GENERATION = 50
    BEFORE_MEASURES = 60
    MEASURE = 70
    AFTER_MEASURES = 80
    RECORD = 90


@dataclass(frozen=True)
class Phase:
    name: str
    position: int
    function: Callable[[int], None]
    """It is compiled by numba, and is handed the batch's address."""
    reads: Set[str] = frozenset()
    writes: Set[str] = frozenset()
    generations: Literal["first", "later", "every"] = "every"
    facts: Facts = ()

    def compile(self) -> int:
        return stage_knowing(self.function, self.facts)


Source = Callable[["Plan"], Iterable[Phase]]
_sources: list[Source] = []


def declares_phases(source: Source) -> Source:
    """Mark a function that yields the phases which its file adds to a plan."""
    _sources.append(source)
    return source


def phases_besides(left_out: Source | None, plan: "Plan") -> list[Phase]:
    """A shortcut that is itself a phase looks at the others through this."""
    import_features()
    return [phase for source in _sources if source is not left_out for phase in source(plan)]


@lru_cache(maxsize=64)
def phases_of(plan: "Plan") -> tuple[Phase, ...]:
    return tuple(sorted(phases_besides(None, plan), key=lambda phase: (phase.position, phase.name)))


def describe_phases(plan: "Plan") -> list[dict[str, str]]:
    """A row of text for each phase, in order."""
    return [
        {
            "phase": phase.name,
            "generations": phase.generations,
            "reads": ", ".join(sorted(phase.reads)),
            "writes": ", ".join(sorted(phase.writes)),
        }
        for phase in phases_of(plan)
    ]
