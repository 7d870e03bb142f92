"""Nodes' names, from the text of a file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.records import Records

# 7, 7.0, numpy's 7.000000e+00 and R's 7e+05, but not 007, which is a code.
_WHOLE = re.compile(r"-?(0|[1-9]\d{0,17})(\.0*)?|\d(\.\d{6,18})?e\+(0\d|1[0-5])", re.ASCII)


def is_whole(text: str) -> bool:
    return bool(_WHOLE.fullmatch(text)) and ("e" not in text or Decimal(text) % 1 == 0)


def typed(names: Sequence[str]) -> Sequence[Hashable]:
    """Whole numbers if every name is one, otherwise text."""
    return [int(Decimal(name)) for name in names] if all(map(is_whole, names)) else names


def numbered(names: Sequence[str] | np.ndarray, missing: Collection[str] = ()) -> Records:
    """Records with a node's number for each name. Numbers are in rising order, text as it first appears."""
    if isinstance(names, np.ndarray):
        rising, nodes = np.unique(names, return_inverse=True)
        return Records(rising.tolist(), nodes)
    places: dict[str, int] = {}
    nodes = np.array([places.setdefault(name, len(places)) for name in names], np.int64)
    found = [name for name in places if name not in missing]
    if found and all(map(is_whole, found)):
        rising, ranks = np.unique([int(Decimal(name)) for name in found], return_inverse=True)
        labels, revised = rising.tolist(), any(name[1:2] == "e" for name in found)
    else:
        # An accent may be part of its letter or follow it. Both look the same, so they are one name.
        forms = [unicodedata.normalize("NFC", name) for name in found]
        firsts: dict[str, tuple[int, str]] = {}
        ranks = np.array(
            [firsts.setdefault(f, (len(firsts), n))[0] for f, n in zip(forms, found, strict=True)]
        )
        labels, revised = [name for _, name in firsts.values()], len(firsts) < len(found)
    numbers = np.full(len(places), -1)
    numbers[[places[name] for name in found]] = ranks
    return Records(labels, numbers[nodes], revised=revised)


def interleaved(columns: Sequence[Any]) -> Sequence[str] | np.ndarray:
    """The cells of some columns, row by row."""
    if isinstance(columns[0], np.ndarray):
        return np.column_stack(columns).ravel()
    return [cell for row in zip(*columns, strict=True) for cell in row]


def distinct(ids: Sequence[Hashable], names: Sequence[object], notes: list[str]) -> Sequence[Hashable]:
    """Labels for nodes that have both an id and, maybe, a name. Namesakes stay apart."""
    texts = [str(node if name in (None, "") else name) for node, name in zip(ids, names, strict=True)]
    counts = Counter(texts)
    if len(counts) < len(texts):
        notes.append("nodes that share a label have their id added to it")
        texts = [text if counts[text] == 1 else f"{text} ({n})" for n, text in zip(ids, texts, strict=True)]
        if len(set(texts)) < len(texts):
            raise ExperimentError("several nodes have the same label")
    labels = typed(texts)
    return labels if len(set(labels)) == len(labels) else texts
