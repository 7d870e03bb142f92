"""Parameters of an agent that may be a number or a gene."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, model_serializer, model_validator

from coopsim.mistakes import shown
from coopsim.spec import Spec

LARGEST = 1e30  # agents hold their numbers in single precision
_OPTIONS = ("bits", "mutation")


class Gene(Spec):
    """A value that starts uniform between `low` and `high`, is inherited, and mutates.

    In a file: `{ gene = [low, high], bits = 8 }`.
    """

    low: float = Field(ge=-LARGEST, le=LARGEST, description="The smallest value.")
    high: float = Field(ge=-LARGEST, le=LARGEST, description="The largest value.")
    bits: int | None = Field(None, ge=1, le=24, description="Length of the bit string; none for a real gene.")

    mutation: Literal["redraw"] | None = Field(
        None, description="With redraw, it mutates as a whole, to a fresh uniform value."
    )

    def __init__(self, low: float, high: float, bits: int | None = None, mutation: str | None = None) -> None:
        super().__init__(low=low, high=high, bits=bits, mutation=mutation)  # type: ignore[call-arg]

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"a gene needs low < high, not [{self.low:g}, {self.high:g}]")
        return self

    @model_serializer
    def _as_in_a_file(self) -> dict[str, Any]:
        return {"gene": [self.low, self.high]} | {
            key: value for key, value in self if key in _OPTIONS and value is not None
        }


def _read_gene(table: Mapping[str, Any]) -> Gene:
    example = "write a gene as { gene = [low, high] }, with bits = 8 for a bit string"
    if unknown := sorted(table.keys() - {"gene", *_OPTIONS}):
        raise ValueError(f"a gene has no key {unknown[0]!r}; {example}")
    bounds = table.get("gene")
    if not isinstance(bounds, list | tuple) or len(bounds) != 2:
        raise ValueError(example)
    return Gene(bounds[0], bounds[1], *map(table.get, _OPTIONS))


def read_numbers(value: Any) -> Any:
    """A finite number, or nested tuples of them."""
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(read_numbers(item) for item in value)
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating | Fraction):
        raise ValueError(f"must be a number or {{ gene = [low, high] }}, not {shown(value)}")
    if not -LARGEST <= value <= LARGEST:
        raise ValueError(f"must be a finite number between -{LARGEST:g} and {LARGEST:g}, not {shown(value)}")
    return float(value)


def read_heritable(value: Any) -> Any:
    if value is None or isinstance(value, Gene):
        return value
    return _read_gene(value) if isinstance(value, Mapping) else read_numbers(value)


def write_heritable(value: Any) -> Any:
    return value.model_dump() if isinstance(value, Gene) else value


Heritable = Annotated[Any, PlainValidator(read_heritable), PlainSerializer(write_heritable)]
"""A number or a `Gene`; for the start of a table, also a list of numbers."""


def heritable(default: Any, description: str, *, low: float = -LARGEST, high: float = LARGEST) -> Any:
    """Declare a `Heritable` field whose values, or whose gene's range, must lie in [low, high]."""
    return Field(default, description=description, json_schema_extra={"heritable": [low, high]})


def span(value: Any) -> tuple[float, float]:
    """The smallest and largest value that a heritable parameter can take."""
    if isinstance(value, Gene):
        return value.low, value.high
    if isinstance(value, float):
        return value, value
    return float(np.min(value)), float(np.max(value))
