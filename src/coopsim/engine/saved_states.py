"""Take some runs out of what `Batch.state` gives, and put runs from several batches together.

This holds because no run's state depends on its place in its batch.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from coopsim.engine.variables import declared

State = Mapping[str, np.ndarray]


def state_of_runs(state: State, places: np.ndarray) -> dict[str, np.ndarray]:
    """A copy, as a batch of only the runs at these places would have it."""
    chosen: dict[str, np.ndarray] = {}
    for name in dict.fromkeys(key.partition(".")[0] for key in state):
        if declared()[name].is_attached:
            chosen |= {f"{name}.{new}": state[f"{name}.{old}"].copy() for new, old in enumerate(places)}
        else:
            chosen[name] = state[name][places] if declared()[name].scope == "run" else state[name].copy()
    return chosen


def joined_states(states: Sequence[State]) -> dict[str, np.ndarray]:
    """The batches must have equal plans, and have played equally many generations."""
    arrays: dict[str, list[np.ndarray]] = defaultdict(list)
    for state in states:
        for key, array in state.items():
            arrays[key.partition(".")[0]].append(array)
    return dict(item for name, parts in arrays.items() for item in _joined(name, parts))


def _joined(name: str, parts: list[np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    if declared()[name].is_attached:
        yield from ((f"{name}.{run}", array) for run, array in enumerate(parts))
    else:
        yield name, np.concatenate(parts) if declared()[name].scope == "run" else parts[0]
