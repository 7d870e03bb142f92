"""What `networkx.write_edgelist` writes by default: 0 1 {'weight': 4}.

networkx's own reader fails on numpy's numbers and on the nodes of a grid, both of which its writer produces.
"""

import ast
import re
from functools import cache
from typing import Any

from coopsim.errors import ExperimentError
from coopsim.populations.reading.labels import numbered
from coopsim.populations.reading.libraries import named, reading_as
from coopsim.populations.records import Records

_NODE = r"(\(.*?\)|[^\s{]+?)"
_EDGE = re.compile(rf"\s*{_NODE}([ \t,;]+){_NODE}(?:[ \t,;]+(\{{.*\}}))?\s*(?:#.*)?")


def is_networkx_list(first_line: str) -> bool:
    return bool(re.fullmatch(r".+[ \t,;]\{('.*)?\}\s*|\(.*\) \(.*\)\s*", first_line))


def read_networkx_list(text: str) -> Records:
    import networkx as nx

    found = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            if not (edge := _EDGE.fullmatch(line)):
                raise ExperimentError(
                    f"line {number} ({line[:60]!r}) is not two names and their attributes; "
                    "where names hold spaces, save the graph with networkx.write_graphml"
                )
            found.append(edge.groups("{}"))
    attributes, separator = cache(_attributes), found[0][1]
    with reading_as("a networkx edge list"):
        edges = [(source, target, attributes(values)) for source, _, target, values in found]
    if separator == " ":
        records = named(nx.MultiDiGraph(edges), use_names=False)
    else:  # the nodes are then in the order of any other table
        records = numbered([name for edge in edges for name in edge[:2]])
        records.ends = records.ends.reshape(-1, 2)
        names = dict.fromkeys(name for edge in edges for name in edge[2])
        records.attributes = {name: [edge[2].get(name) for edge in edges] for name in names}
    records.directed = False
    records.revised |= any(str(label).startswith("(") and " " in str(label) for label in records.labels)
    return records


def read_multiline_lists(text: str) -> Records:
    """What `networkx.write_multiline_adjlist` writes."""
    import networkx as nx

    with reading_as("a multiline adjacency list"):
        graph = nx.parse_multiline_adjlist(
            iter(filter(str.strip, text.split("\n"))), create_using=nx.MultiGraph
        )
    records = named(graph, use_names=False)
    records.revised = True
    return records


def _attributes(text: str) -> dict[str, Any]:
    """The text is parsed and never run."""
    table: Any = ast.parse(re.sub(r"<[^<>']*>", "None", text), mode="eval").body
    return {str(_value(key)): _value(value) for key, value in zip(table.keys, table.values, strict=True)}


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    return re.sub(r"^np\.(?:\w+\((.*)\)|(True|False)_)$", r"\1\2", ast.unparse(node))
