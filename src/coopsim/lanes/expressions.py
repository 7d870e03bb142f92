"""Look into recorded expressions, and rewrite them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from coopsim.lanes.values import (
    BOOL,
    FOLDS,
    INT,
    Value,
    arithmetic,
    cast,
    compare,
    node,
    pick,
    type_of,
    where,
)


def bound(value: Value) -> float:
    """A number that this whole, non-negative value is known to stay below; otherwise infinity."""
    if value.type == BOOL:
        return 2
    if value.op == "constant" and value.detail >= 0:
        return float(value.detail + 1)
    if value.op == "select":
        return max(bound(value.args[1]), bound(value.args[2]))
    if value.op == "cast" and value.args[0].type == BOOL:
        return 2
    if value.op == "join":
        return (bound(value.args[0]) - 1) * value.detail + bound(value.args[1])
    if value.op == "clamp":
        return bound(value.args[1])
    if value.op == "given":
        return float(value.detail[1])
    return value.detail if value.op == "mod" else float("inf")


def clamped(index: Value, count: int) -> Value:
    """The index if it lies from 0 up to `count`, and otherwise the last that does."""
    return node("clamp", INT, cast(index, INT), cast(count - 1, INT))


def given(name: str, kind: str, below: float = float("inf")) -> Value:
    """An input of a rule, by name. A whole number may be known to lie from 0 up to `below`."""
    return node("given", kind, detail=(name, below))


def walk(roots: Iterable[Value], skip: Callable[[Value], bool] = lambda value: False) -> Iterator[Value]:
    """Every value that the roots depend on, each after its arguments."""
    seen: set[str] = set()
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        value, ready = pending.pop()
        if ready:
            yield value
        elif value.key not in seen and not skip(value):
            seen.add(value.key)
            pending.append((value, True))
            pending.extend((arg, False) for arg in reversed(value.args))


def every_cell(cells: int) -> Value:
    """The index of each cell in turn. A table is an expression of it, so its arithmetic is ordinary."""
    return node("cell", INT, detail=cells)


def at(table: Value, index: Any) -> Value:
    """One cell of a table."""
    done: dict[str, Value] = {}
    for value in walk([table], skip=lambda value: not value.sweeps):
        args = [done.get(arg.key, arg) for arg in value.args]
        done[value.key] = cast(index, type_of(index)) if value.op == "cell" else rebuild(value, args)
    return done.get(table.key, table)


def replaced(root: Value, swaps: dict[str, Value]) -> Value:
    """The expression with other values in place of those that have these keys."""
    done = dict(swaps)
    for value in walk([root], skip=lambda value: value.key in swaps):
        if any(arg.key in done for arg in value.args):
            done[value.key] = rebuild(value, [done.get(arg.key, arg) for arg in value.args])
    return done.get(root.key, root)


def split(number: Value, radix: int) -> tuple[Value, Value]:
    """The quotient and the remainder, which cost nothing if the number was joined from them."""
    if number.op == "join" and number.detail == radix:
        return number.args[0], number.args[1]
    if number.op == "constant":
        return cast(number.detail // radix, INT), cast(number.detail % radix, INT)
    return cast(number, INT) // radix, cast(number, INT) % radix


def only_at(index: Value, position: int, bits: Value) -> Value:
    """The bits where `index` is `position`, and otherwise zero; digit by digit, so that cells share work."""
    if index.op == "join":
        high, low = divmod(position, index.detail)
        return where(index.args[0] == high, only_at(index.args[1], low, bits), 0)
    return where(index == position, bits, 0)


def rebuild(old: Value, args: list[Value]) -> Value:
    """The same operation on other arguments."""
    if old.op == "select":
        return where(*args)
    if old.op == "pick":
        return pick(args[1:], args[0])
    if old.op == "cast":
        return cast(args[0], old.type)
    if old.op in ("<", "<=", "=="):
        return compare(old.op, *args)
    return arithmetic(old.op, *args) if old.op in FOLDS else node(old.op, old.type, *args, detail=old.detail)
