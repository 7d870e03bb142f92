"""Trace an environment's rule. Its decimal numbers are inputs, so that a sweep of them shares one kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from coopsim.environments import Environment
from coopsim.experiment.own_measures import functions_of
from coopsim.lanes.branches import explore
from coopsim.lanes.expressions import given
from coopsim.lanes.values import DOUBLE, INT, Value, cast
from coopsim.measure_names import STOP_MEASURES
from coopsim.mistakes import mistake, suggestion
from coopsim.tracing.blame import blame

if TYPE_CHECKING:
    from coopsim.experiment import Experiment


@dataclass(frozen=True)
class TracedEnvironment:
    meaning: str
    numbers: tuple[str, ...]
    """The keys that are inputs."""
    next_level: Value = field(compare=False)


class _Played:
    generation = given("generation", INT)

    def __init__(self, measures: Sequence[str], functions: Sequence[str]) -> None:
        self._measures, self._functions = measures, functions

    def measure(self, name: str) -> Value:
        if name in self._functions:
            raise ValueError(f"{name} is a function, which misses generations; make it a Measure class")
        known = [other for other in self._measures if other not in (*STOP_MEASURES, *self._functions)]
        if name not in known:
            raise ValueError(f"there is no measure {name!r}; {suggestion(name, known, 'measures')}")
        return given(f"measure {self._measures.index(name)}", DOUBLE)


def trace_environment(cell: "Experiment", measures: Sequence[str]) -> TracedEnvironment:
    rule = cell.environment
    assert rule is not None
    keys = tuple(key for key, value in rule if isinstance(value, float))
    symbols: Environment = rule.model_copy(
        update={key: given(f"number {place}", DOUBLE) for place, key in enumerate(keys)}
    )
    level, run = given("level", DOUBLE), _Played(measures, list(functions_of(cell)))
    try:
        next_level = explore(lambda _: {"level": cast(symbols.next_level(level, run), DOUBLE)})["level"]
    except Exception as error:
        raise mistake("environment", str(error) if rule.is_built_in() else blame(rule, error)) from None
    return TracedEnvironment(next_level.key, keys, next_level)
