"""Which memory-one strategies each type can have."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coopsim.measures import ORIGINS, STRATEGY_CODES
from coopsim.runner.proofs.scene import Scene
from coopsim.tracing.strategies import has_strategy


def strategies_evolve(scene: Scene) -> bool:
    return scene.evolution is not None and any(_has_genes_in_table(scene, name) for name in _labelled(scene))


def constant_strategy_shares(scene: Scene) -> Iterator[str]:
    """Those of strategies that nobody can have, that everyone has, or that belong to types of fixed share."""
    inherits = scene.evolution is not None and scene.evolution.inherit == "learned"
    labelled = _labelled(scene)
    for origin in ORIGINS:
        possible, unsettled = [], set()
        for name in labelled:
            varies = _has_genes_in_table(scene, name) or (
                scene.learns(name) and (origin == "learned" or inherits)
            )
            codes = _any_code(scene, name) if varies else _first_codes(scene, name)
            possible.append(codes)
            if varies or not scene.has_fixed_shares:
                unsettled |= codes
        is_shared = len(possible) == len(scene.types) and len(unsettled) == 1
        if is_shared and all(codes == unsettled for codes in possible):
            unsettled = set()
        yield from (f"{origin}.{code}" for code in STRATEGY_CODES if code not in unsettled)


def _labelled(scene: Scene) -> list[str]:
    return [
        name for name, agent in scene.types.items() if has_strategy(agent, scene.programs[name], scene.arena)
    ]


def _start(scene: Scene, name: str) -> Any:
    return next(iter(scene.types[name].tables().values())).start


def _has_genes_in_table(scene: Scene, name: str) -> bool:
    """A table that a function starts may depend on any gene."""
    genes = scene.genes[name]
    return bool(genes) and (callable(start := _start(scene, name)) or start in genes)


def _any_code(scene: Scene, name: str) -> set[str]:
    return set(STRATEGY_CODES) if scene.programs[name].memory else {"CCCC", "DDDD"}


def _first_codes(scene: Scene, name: str) -> set[str]:
    """A set that holds the strategy with which all of the type are born, where no gene decides it."""
    if callable(start := _start(scene, name)):
        return _any_code(scene, name)
    values = scene.types[name].parameters(scene.arena)[start] if isinstance(start, str) else start
    table, letters = np.broadcast_to(values, (4, 2)), "CD"
    if scene.arena.cooperates == 1:
        table, letters = table[::-1], "DC"
    # The table may be held in either precision, and rounding can make a tie.
    return {
        "".join(letters[action] for action in held.argmax(axis=1))
        for held in (table, table.astype(np.float32))
    }
