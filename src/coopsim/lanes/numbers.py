"""Values whose inputs are known, so that a rule can be followed on one agent's numbers.

They are the symbols of a traced rule, and so have the engine's arithmetic. Each input carries its numbers, so
that a value can still be shown after the call that made it, as a debugger does after an error.
"""

from collections import UserDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from coopsim.lanes.checks import without_checks
from coopsim.lanes.expressions import every_cell
from coopsim.lanes.interpreter import DTYPES, evaluate
from coopsim.lanes.values import Problem, Value, node


@dataclass(frozen=True, eq=False, repr=False)
class _Input:
    """Takes the place of an input's name. Its identity goes into the value's key."""

    numbers: np.ndarray

    @staticmethod
    def work_out(value: Value) -> np.ndarray:
        return numbers_of(value)


class _CarriedInputs(UserDict[Any, np.ndarray]):
    def __missing__(self, name: _Input) -> np.ndarray:
        return name.numbers


def known_number(number: Any, kind: str, below: float = float("inf")) -> Value:
    """A whole number may be known to lie from 0 up to `below`."""
    made = node("given", kind, detail=(_Input(np.array(number, DTYPES[kind])), below))
    made.work_out = numbers_of
    return made


def known_table(numbers: np.ndarray, kind: str) -> Value:
    cells = _Input(np.array(numbers, DTYPES[kind]).reshape(1, -1))
    return node("table", kind, every_cell(numbers.size), detail=cells)


def numbers_and_fault(value: Value, code_of: Callable[[Problem], int]) -> tuple[np.ndarray, int]:
    """One number, or one for each cell; and the code of the first check that fails, or 0."""
    numbers, fault = evaluate(without_checks(value, code_of), _CarriedInputs())
    return numbers[0], int(fault.max())


def numbers_of(value: Value) -> np.ndarray:
    return numbers_and_fault(value, lambda problem: 0)[0]
