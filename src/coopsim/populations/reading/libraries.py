"""Formats that networkx and scipy read, with the mending that real files need first."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

from coopsim.errors import ExperimentError
from coopsim.populations.keys import Keys
from coopsim.populations.objects import from_graph, from_matrix
from coopsim.populations.reading.labels import distinct
from coopsim.populations.records import Records, check_node_count


@contextmanager
def reading_as(name: str) -> Iterator[None]:
    """The libraries' readers answer a damaged file with errors of any class."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ExperimentError:
        raise
    except Exception as error:
        raise ExperimentError(f"it cannot be read as {name}: {str(error)[:200]!r}") from error


def read_gml(text: str) -> Records:
    import networkx as nx

    with reading_as("GML"):
        graph = nx.parse_gml(_GML_ODDITIES.sub(_mended_gml, text), label=None)
    return named(graph, use_names=True)


# Strings and comments come first, so that nothing inside one is changed.
_GML_ODDITIES = re.compile(
    r"""(?=["\#g_NI\d])(?: "[^"]*" | \#.* | (?P<graph>(?<!\S)graph\s*\[) | (?<!\S)(?P<key>_\w*)
    | (?<![^\s+-])(?P<word>NaN|Inf)\b(?!\s*["\d]) | (?<![\w.])(?P<mantissa>\d+)(?=[eE][+-]?\d) )""",
    re.VERBOSE,
)


def _mended_gml(found: re.Match[str]) -> str:
    """networkx refuses duplicate edges unless told to expect them, igraph's NaN and keys such as _pos."""
    if found.lastgroup is None:
        return found[0]
    mended = {
        "graph": f"{found[0]} multigraph 1 ",
        "key": f"x{found[0]}",
        "word": found[0].upper(),
        "mantissa": f"{found[0]}.0",  # it would read 1e-05 as 1
    }
    return mended[found.lastgroup]


def read_graphml(data: bytes) -> Records:
    from networkx.readwrite.graphml import GraphMLReader

    reader = GraphMLReader(force_multigraph=True)
    with reading_as("GraphML"):
        data = data.lstrip().replace(b"<graphml>", f'<graphml xmlns="{reader.NS_GRAPHML}">'.encode())
        root = ElementTree.fromstring(data)
        if len(re.findall(rb"<graph[\s>]", data)) > 1:
            raise ExperimentError("it holds several graphs, or graphs within nodes; save one flat graph")
        # Every value is read as text, so that a type or a key that networkx does not know does no harm.
        keys: dict[Any, Any] = defaultdict(lambda: {"name": "", "type": str})
        defaults = {}
        for key in root.iterfind("{*}key"):
            keys[key.get("id")]["name"] = name = key.get("attr.name", "")
            if key.get("for", "all") in ("edge", "all") and (default := key.findtext("{*}default")):
                defaults[name] = default
        [element] = root.iterfind(f"{{{reader.NS_GRAPHML}}}graph")
        directions = {edge.attrib.pop("directed", "") for edge in element}
        graph = reader.make_graph(element, keys, {})
    records = named(graph, all(re.fullmatch(r"n?\d+", node) for node in graph), defaults)
    records.directed |= "true" in directions
    return records


def read_gexf(data: bytes) -> Records:
    from networkx.readwrite.gexf import GEXFReader

    reader = GEXFReader()
    with reading_as("GEXF"):
        root = ElementTree.fromstring(data.lstrip())
        # networkx stops at much that has no bearing here: other versions, times, and types that it lacks.
        for part in root.iter():
            part.tag = f"{{{reader.NS_GEXF}}}{part.tag.rpartition('}')[2]}"
            for name in ("start", "end", "mode"):
                part.attrib.pop(name, None)
        for attribute in root.iterfind(".//{*}attribute"):
            attribute.set("type", "string")
        for part in root.iterfind(".//{*}spells"):
            part.clear()
        edges = root.findall(".//{*}edge")
        directions = {edge.attrib.pop("type", "") for edge in edges}
        for edge in edges:
            edge.attrib.pop("id", None)  # networkx would merge edges that share one
        [element] = root.iterfind("{*}graph")
        graph = reader.make_graph(element)
    defaults = graph.graph["edge_default"]
    # Gephi leaves out a weight of 1.
    if any("weight" in values for _, _, values in graph.edges(data=True)):
        defaults = {"weight": 1} | defaults
    records = named(graph, use_names=True, defaults=defaults)
    records.directed |= "directed" in directions
    return records


def named(graph: Any, use_names: bool, defaults: dict[str, Any] | None = None) -> Records:
    """A graph's records, with its nodes' labels or names in place of their ids, if asked."""
    records = from_graph(graph)
    names = [data.get("label", data.get("name")) if use_names else None for data in graph.nodes.values()]
    records.labels = distinct(records.labels, names, records.notes)
    for name, default in (defaults or {}).items():
        values = records.attributes.get(name, [None] * len(records.ends))
        records.attributes[name] = [default if value is None else value for value in values]
    return records


def read_matrix_market(text: str, keys: Keys) -> Records:
    from scipy.io import mminfo, mmread

    # The Network Repository writes the banner with one %.
    banner = re.search(r"(?im)^%+ ?MatrixMarket(.*)", text)
    if banner is None:
        raise ExperimentError(
            "it lacks the %%MatrixMarket line, which says how to read it; if every line is an edge, "
            'set format = "edge_list"'
        )
    kind, body = banner[1].lower(), re.sub(r"\n\s+", "\n", text[banner.end() :])
    # scipy would cut off Fortran's exponents, and the fractions in a matrix that is said to hold integers.
    body = re.sub(r"\n%.*", "", body)
    has_fortran = "D" in body or "d" in body
    body = body.replace("D", "e").replace("d", "e")
    data = f"%%MatrixMarket{kind.replace('integer', 'real')}{body}\n".encode()
    with reading_as("Matrix Market"):
        rows, columns, entries = mminfo(io.BytesIO(data))[:3]
        check_node_count(max(rows, columns))
        if entries > len(data):
            raise ExperimentError(f"it declares {entries:,} entries, more than it holds")
        matrix = mmread(io.BytesIO(data))
    if keys.weight and "coordinate" in kind and "symmetric" in kind and matrix.tocsr().nnz < matrix.nnz:
        raise ExperimentError(
            "its first line says symmetric, so each pair may be listed once, but one is listed twice; "
            "if it lists both triangles, write general there"
        )
    records = from_matrix(matrix, keys, range(1, rows + 1))
    has_fractions = "integer" in kind and bool((records.attributes["weight"] % 1).any())
    records.revised = has_fractions or bool(has_fortran and keys.weight)
    if "pattern" in kind:
        records.attributes.clear()
    return records
