"""What every environment declares, and what it may ask of a run."""

from collections.abc import Mapping
from typing import Annotated, Any, Protocol

from pydantic import Field, PlainValidator

from coopsim.frozen import frozen
from coopsim.mistakes import shown
from coopsim.spec import Kinded


class Played(Protocol):
    """The generation that has just been played."""

    @property
    def generation(self) -> Any: ...

    def measure(self, name: str) -> Any:
        """A measure's value in that generation."""


def _read_keys(keys: Any) -> Any:
    if not isinstance(keys, Mapping) or not keys:
        raise ValueError(f"must be a table of the game's keys, such as {{ benefit = 5 }}, not {shown(keys)}")
    if "kind" in keys:
        raise ValueError("the game keeps its kind; give only the keys that differ")
    return frozen(keys)


class Environment(Kinded):
    """A level from 0 to 1, which changes between generations and sets what the game pays.

    At level 0 the game is as given, and at 1 it has the keys of `replete`. Each payoff moves between those
    two in a straight line.
    """

    replete: Annotated[Mapping[str, Any], PlainValidator(_read_keys)] = Field(
        description="The keys of the game that differ at level 1, with their values there."
    )
    start: float = Field(0.5, ge=0, le=1, description="The level in generation 0.")

    def next_level(self, level: Any, run: Played) -> Any:
        """It is traced, like a learner's functions. A result outside 0 to 1 counts as the nearer end."""
        raise NotImplementedError
