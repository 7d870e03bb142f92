"""Pajek files. networkx 3.6 silently loses most of an *Edgeslist, so its reader is not used."""

import re
from collections.abc import Iterator

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.keys import Keys
from coopsim.populations.reading.labels import distinct
from coopsim.populations.records import Records, check_node_count, numbers

_EDGE_SECTIONS = ("edges", "arcs", "edgeslist", "arcslist", "matrix")
_OTHER_SECTIONS = ("partition", "vector", "permutation", "cluster", "hierarchy")
_LABEL = re.compile(r'\s*\S+\s*(?:"(.*?)"(?=\s|$)|(\S*))')
_RELATION = re.compile(r':\s*(\d+)\s*(?:"(.*)")?')

Line = tuple[int, str]
Edge = tuple[int, int, str, str]
"""The two ends, the weight and the number of the relation."""


def read_pajek(text: str, keys: Keys) -> Records:
    sections = _sections(text)
    if [name for name, _, _ in sections].count("vertices") != 1 or sections[0][0] != "vertices":
        raise ExperimentError("a Pajek file must hold one network, which starts with *Vertices")
    (_, (number, heading), vertices), *rest = sections
    sizes = [int(word) for word in heading.split()[1:3] if word.isdecimal() and len(word) < 19]
    if not sizes:
        raise ExperimentError(f"line {number}: *Vertices needs the number of nodes")
    size = sizes[0]
    check_node_count(size)

    names: list[str | None] = [None] * size
    for number, line in vertices:
        if label := _LABEL.match(line):
            names[_node(line.split()[0], size, number)] = label[1] or label[2]
    edges: list[Edge] = []
    titles: dict[str, str] = {}
    for name, (number, heading), lines in rest:
        relation, title = found.groups() if (found := _RELATION.search(heading)) else ("0", None)
        if title:
            titles[relation] = title
        if name == "matrix":
            edges += _matrix(lines, sizes, number, relation)
        else:
            edges += _listed(lines, size, "list" in name, relation)
    relations = [(titles.get(number, number), number) for number in dict.fromkeys(edge[3] for edge in edges)]
    chosen = {name for position in keys.choose("relation", relations) for name in relations[position]}
    edges = [edge for edge in edges if edge[3] in chosen]

    notes: list[str] = []
    weights = [edge[2] for edge in edges]
    return Records(
        distinct(range(1, size + 1), names, notes),
        np.array([edge[:2] for edge in edges], np.int32).reshape(-1, 2),
        {"weight": [weight or "1" for weight in weights]} if any(weights) else {},
        any(name.startswith("arcs") and lines for name, _, lines in rest),
        notes,
        chosen=sorted(chosen),
    )


def _sections(text: str) -> list[tuple[str, Line, list[Line]]]:
    """The network's own sections, without the partitions and vectors that a project file adds."""
    sections: list[tuple[str, Line, list[Line]]] = []
    lines: list[Line] = []
    in_network = True
    for number, line in enumerate(text.split("\n"), 1):
        if heading := re.match(r"\s*\*\s*([A-Za-z]*)", line):
            name, lines = heading[1].lower(), []
            if name == "network" or name in _OTHER_SECTIONS:
                in_network = name == "network"
            elif name != "vertices" and name not in _EDGE_SECTIONS:
                raise ExperimentError(f"line {number}: unknown section {line.strip()[:40]!r}")
            elif in_network:
                sections.append((name, (number, line), lines))
        elif line.strip() and not line.lstrip().startswith(("%", "#")):
            lines.append((number, line))
    return sections


def _node(word: str, size: int, number: int) -> int:
    if not (word.isdecimal() and len(word) < 19 and 1 <= int(word) <= size):
        raise ExperimentError(f"line {number}: expected a node from 1 to {size}, not {word[:40]!r}")
    return int(word) - 1


def _listed(lines: list[Line], size: int, as_lists: bool, section_relation: str) -> Iterator[Edge]:
    for number, line in lines:
        own = re.match(r"\s*(\d+):(.*\S)", line)
        relation, line = own.groups() if own else (section_relation, line)
        first, *others = line.split()
        source = _node(first, size, number)
        if as_lists:
            yield from ((source, _node(word, size, number), "", relation) for word in others)
        elif not others:
            raise ExperimentError(f"line {number}: an edge needs two nodes")
        else:
            # A drawing option, such as "c Blue", may stand where the weight would.
            has_weight = len(others) > 1 and not re.fullmatch(r"[A-Za-z]{1,2}\d?|\[.*", others[1])
            yield source, _node(others[0], size, number), others[1] if has_weight else "", relation


def _matrix(lines: list[Line], sizes: list[int], number: int, relation: str) -> Iterator[Edge]:
    # In a network of two modes the rows are the first mode and the columns the second.
    rows, offset = (sizes[1], sizes[1]) if len(sizes) == 2 else (sizes[0], 0)
    columns = sizes[0] - offset
    words = [word for _, line in lines for word in line.split()]
    values = numbers(words)
    if len(words) != rows * columns or np.isnan(values).any():
        raise ExperimentError(f"line {number}: *Matrix needs {rows} rows of {columns} numbers")
    for cell in np.flatnonzero(values).tolist():
        yield cell // columns, offset + cell % columns, words[cell], relation
