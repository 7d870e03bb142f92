"""Which of the recorded pairs are ties."""

import re

import numpy as np

from coopsim.errors import ExperimentError
from coopsim.populations.keys import ALL, Keys
from coopsim.populations.records import MISSING, Records, numbers
from coopsim.wording import counted

STRENGTHS = ("weight", "value", "tie", "strength", "sign")
_NO_STRENGTH = re.compile(r"(?i)(|.*[\W_])(id|key|index|label|t|time|timestamp|start|end)|unnamed.*|")


def find_ties(records: Records, keys: Keys, weight: str | None, notes: list[str]) -> np.ndarray:
    """For each record, whether it is a tie. `weight` is the attribute that is used as weights."""
    keep = (records.ends >= 0).all(axis=1)
    if not keep.all():
        notes.append(f"{counted(int((~keep).sum()), 'row')} with a missing end left out")
    in_relation, named = _relation(records, keys)
    keep &= in_relation
    is_pair = records.ends[:, 0] != records.ends[:, 1]

    columns = [*named, *([weight] if weight else [])]
    if not named and keys.relation != ALL:
        columns += [name for name in records.find(*STRENGTHS) if name not in records.unexplained]
        if not columns:
            _check_unexplained(records, keep & is_pair)
    for name in dict.fromkeys(columns):
        values = numbers(records.attributes[name])
        absent, unknown = keep & (values <= 0), keep & is_pair & np.isnan(values)
        # Other text, such as 1,200, is a value that was given.
        blanks = (records.attributes[name][record] for record in np.flatnonzero(unknown))
        unknown[unknown] = [value is None or str(value) in MISSING for value in blanks]
        if absent.any():
            notes.append(f"{counted(int(absent.sum()), 'pair')} with {name!r} of 0 or below left out")
        if keys.missing == "drop" and unknown.any():
            notes.append(f"{counted(int(unknown.sum()), 'pair')} with no {name!r} left out")
            keep &= ~unknown
        elif keys.missing is None and name != weight and (absent.any() or name in named):
            _check_known(records, name, unknown, is_named=name in named)
        keep &= ~absent
    return keep


def _relation(records: Records, keys: Keys) -> tuple[np.ndarray, list[str]]:
    """The records that a column called relation admits, and the columns that the key `relation` names."""
    keep, known = np.ones(len(records.ends), bool), set(records.chosen)
    for name in records.find("relation"):
        kinds, kind_of = np.unique([str(value) for value in records.attributes[name]], return_inverse=True)
        chosen = keys.choose("relation", [[kind] for kind in kinds.tolist()])
        keep, known = np.isin(kind_of, chosen), known | set(kinds.tolist())
    others = [name for name in keys.relations if name not in known]
    for name in others:
        if not records.find(name):
            found = ", ".join(map(repr, [*sorted(known), *records.attributes][:20])) or "none"
            raise ExperimentError(f"it has no relation or column {name!r}; it has {found}")
    if len(others) > 1:
        raise ExperimentError(f"relation can name only one column, not {others[0]!r} and {others[1]!r}")
    return keep, records.find(*others)


def _check_unexplained(records: Records, pairs: np.ndarray) -> None:
    for name in records.unexplained:
        if not _NO_STRENGTH.fullmatch(name):
            low = np.flatnonzero(pairs & (numbers(records.attributes[name]) <= 0))
            if len(low):
                raise ExperimentError(
                    f"{records.edge_name(low[0])} has {name!r} = {records.attributes[name][low[0]]}, which "
                    f'may mean no tie; set relation = "{name}" if only pairs above 0 are tied, or '
                    f'relation = "{ALL}" if every row is an edge'
                )


def _check_known(records: Records, name: str, unknown: np.ndarray, is_named: bool) -> None:
    for record in np.flatnonzero(unknown).tolist():
        # In a graph, an edge without the attribute is an ordinary edge.
        if is_named or records.attributes[name][record] is not None:
            raise ExperimentError(
                f"{records.edge_name(record)} has no {name!r}; set "
                'missing = "drop" if such a pair is not tied, or missing = "keep" if it is'
            )
