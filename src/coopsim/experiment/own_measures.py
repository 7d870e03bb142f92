"""The `measures` of an experiment: classes, which a file names by kind, and functions, which it cannot."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

from pydantic import Field

from coopsim.experiment.tables import read_rule
from coopsim.frozen import FrozenMap
from coopsim.measure_names import ORIGINS, USUAL_MEASURES
from coopsim.measures import Measure, MeasureFunction
from coopsim.mistakes import mistake, under

if TYPE_CHECKING:
    from coopsim.experiment.model import Experiment

_TAKEN = frozenset(
    {*USUAL_MEASURES, *ORIGINS, "action", "share", "cell", "replicate", "replicates", "generation"}
)


class FunctionName(Measure):
    """What a file keeps of a measure that is a Python function. Nothing is ever imported by this name."""

    kind = "function"

    name: str = Field(description="What the function was called.")

    @classmethod
    def of(cls, measure: MeasureFunction) -> "FunctionName":
        return cls(name=getattr(measure.function, "__name__", type(measure.function).__name__))


def read_measures(measures: Any) -> FrozenMap[Measure]:
    if not isinstance(measures, Mapping) or isinstance(measures.get("kind"), str):
        raise ValueError('each needs a name: [measures.NAME] in a file, or measures={"NAME": ...} in Python')
    read = {}
    for name, measure in measures.items():
        if not isinstance(name, str) or not name or "." in name:
            raise ValueError(
                f"{name!r} cannot name a measure; use text with no dot, since dots separate keys"
            )
        if name in _TAKEN:
            raise mistake(name, "the results use this name for a column of their own; rename the measure")
        with under(name):
            read[name] = _read_measure(measure)
    return FrozenMap(read)


def _read_measure(measure: Any) -> Measure:
    if not callable(measure) or isinstance(measure, Measure | type):
        return read_rule(Measure, measure, "a Measure, a table with its kind, or in Python a function")
    if not isinstance(measure, Hashable):
        raise ValueError(f"a {type(measure).__name__} cannot be hashed; call it from a plain function")
    return MeasureFunction(function=measure)


def functions_of(experiment: "Experiment") -> dict[str, Any]:
    """The measures that are Python functions, by name."""
    return {name: m.function for name, m in experiment.measures.items() if isinstance(m, MeasureFunction)}


def check_functions_are_given(experiment: "Experiment") -> None:
    for name, measure in experiment.measures.items():
        if isinstance(measure, FunctionName):
            raise mistake(
                f"measures.{name}",
                f"is the Python function {measure.name}, which a file cannot hold. Give it again in "
                f'Python, with with_settings({{"measures.{name}": function}}), or leave it out with '
                f"--set measures.{name}=false",
            )
