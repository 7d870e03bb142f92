"""Take the checks out of a user's expression, and work out when they stop the run.

Every lane computes both sides of a `where`, so a wrong value counts only if it is the side that is used.
"""

from collections.abc import Callable
from functools import reduce

from coopsim.lanes.expressions import rebuild, walk
from coopsim.lanes.values import BOOL, INT, Problem, Value, constant, where

_NO_FAULT = constant(0, INT)


def without_checks(root: Value, code_of: Callable[[Problem], int]) -> tuple[Value, Value]:
    """The plain expression, and a number that is 0 unless a check fails, and then that problem's code."""
    plain: dict[str, Value] = {}
    faults: dict[str, Value] = {}
    for value in walk([root]):
        if value.op != "check" and not any(arg.key in plain for arg in value.args):
            continue
        args = [plain.get(arg.key, arg) for arg in value.args]
        inherited = [faults.get(arg.key, _NO_FAULT) for arg in value.args]
        if value.op == "check":
            plain[value.key] = args[0]
            faults[value.key] = first_fault(inherited[0], where(args[1], code_of(value.detail), 0))
        else:
            plain[value.key] = rebuild(value, args)
            faults[value.key] = _fault_of(value, args, inherited)
    return plain.get(root.key, root), faults.get(root.key, _NO_FAULT)


def _fault_of(value: Value, args: list[Value], faults: list[Value]) -> Value:
    if value.op == "select" and not args[0].sweeps:
        return first_fault(faults[0], where(args[0], faults[1], faults[2]))
    if value.op in ("and", "or") and value.type == BOOL and not value.sweeps:
        # One sound side may settle the result, whatever the other is.
        settles = [
            (arg == (value.op == "or")) & (fault == 0) for arg, fault in zip(args, faults, strict=True)
        ]
        return where(settles[0] | settles[1], 0, first_fault(*faults))
    return reduce(first_fault, faults)


def first_fault(a: Value, b: Value) -> Value:
    return a if b.key == _NO_FAULT.key else where(a == 0, b, a)
