"""The keys with which a user settles what a network's source leaves open."""

from collections.abc import Sequence
from typing import Literal

from coopsim.errors import ExperimentError
from coopsim.spec import Spec

Format = Literal[
    "edge_list",
    "csv",
    "adjacency_matrix",
    "adjacency_list",
    "xlsx",
    "gexf",
    "gml",
    "graphml",
    "pajek",
    "matrix_market",
    "npz",
]
Weight = str | bool | None
"""The name of the weights, True for those under a usual name, or None or False for no weights."""
Column = str | int | None
"""A column's name, or its number from 1."""
Relation = str | int | tuple[str | int, ...] | None
Missing = Literal["drop", "keep"] | None

ALL = "all"
"""The relation of every listed pair, whatever its value."""


class Keys(Spec):
    """`NetworkFile` describes each of these."""

    format: Format | None = None
    weight: Weight = None
    source: Column = None
    target: Column = None
    relation: Relation = None
    missing: Missing = None

    @property
    def relations(self) -> list[str]:
        given = self.relation if isinstance(self.relation, tuple) else [self.relation]
        return [str(name) for name in given if name not in (None, ALL)]

    @property
    def names_ends(self) -> bool:
        return self.source is not None or self.target is not None

    def refuse_ends(self, what: str) -> None:
        if self.names_ends:
            raise ExperimentError(f"source and target name the columns of a table of edges, not of {what}")

    def choose(self, noun: str, options: Sequence[Sequence[str]]) -> list[int]:
        """The positions of the options that `relation` asks for. An option may have several names."""
        chosen = [n for n, names in enumerate(options) if set(names).intersection(self.relations)]
        if chosen or len(options) <= 1 or self.relation == ALL:
            return chosen or list(range(len(options)))
        shown = [f'"{names[0]}"' for names in options[:10]]
        merge = f", or merge some with relation = [{', '.join(shown[:2])}]" if noun == "relation" else ""
        raise ExperimentError(
            f"it has {len(options)} {noun}s ({', '.join(shown)}); "
            f"choose one with relation = {shown[0]}{merge}"
        )
