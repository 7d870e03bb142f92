"""What a user's function names, read from its bytecode, since a rule typed at a prompt has no source."""

import dis
import linecache
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

_LIBRARIES = {"coopsim", "numba", "numpy", "pandas", "pydantic", "scipy", *sys.stdlib_module_names}
_DICE = ("random.", "_random.", "secrets.", "numpy.random.")


class Use(NamedTuple):
    """A dotted name in a function: `np.random.rand` has the path ("np", "random", "rand")."""

    role: str
    """What is done: "global", "local" or "import" to read, "attribute" or "rebind" to assign."""
    path: tuple[str, ...]
    line: int


class RuleMistake(Exception):
    def __init__(self, problem: str, code: CodeType, line: int | None = None) -> None:
        super().__init__(f"{problem}{place(code, line)}")


def place(code: CodeType, line: int | None = None) -> str:
    """A line of a message that shows where; by default, where the function is defined."""
    if line is None:
        line = code.co_firstlineno
        while linecache.getline(code.co_filename, line).lstrip().startswith("@"):
            line += 1
    text = linecache.getline(code.co_filename, line).strip()
    return f"\n  {code.co_filename}, line {line}{': ' if text else ''}{text}"


def is_users(module: Any) -> bool:
    """Whether a module's name is neither ours nor a library's."""
    return str(module).partition(".")[0] not in _LIBRARIES


def plain(thing: Any) -> Any:
    """The Python function behind a method, a property or a numba function; anything else as it is."""
    for wrapped in ("__func__", "fget", "py_func"):
        thing = thing if isinstance(thing, ModuleType | type) else getattr(thing, wrapped, thing)
    return thing


def codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def names_in(code: CodeType) -> frozenset[str]:
    """The globals and attributes that the code names."""
    return frozenset(name for inner in codes(code) for name in inner.co_names)


def outer_names(function: FunctionType) -> dict[str, Any]:
    """The globals and enclosing variables that a function may read, as they now stand."""
    names = sorted({use.path[0] for use in uses(function.__code__) if use.role == "global"})
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            found[name] = cell.cell_contents
    return found


@lru_cache(maxsize=1024)
def uses(function_code: CodeType) -> tuple[Use, ...]:
    found: list[Use] = []
    for code in codes(function_code):
        is_open = False
        for step in dis.get_instructions(code):
            op, name = step.opname, step.argval
            line = (step.positions and step.positions.lineno) or code.co_firstlineno
            is_outer = op.endswith("_GLOBAL") or (op.endswith("_DEREF") and name in function_code.co_freevars)
            before = len(found)
            if op == "EXTENDED_ARG":
                continue
            if op in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM") and is_open:
                found[-1] = found[-1]._replace(path=(*found[-1].path, name))
                continue
            if is_outer:
                found.append(Use("global" if op.startswith("LOAD") else "rebind", (name,), line))
            elif "LOAD_FAST" in op or op == "LOAD_DEREF":
                # From Python 3.13, one instruction may name two variables.
                found.append(Use("local", (name[-1] if isinstance(name, tuple) else name,), line))
            elif op in ("IMPORT_NAME", "STORE_ATTR"):
                found.append(Use("import" if op == "IMPORT_NAME" else "attribute", (name,), line))
            is_open = len(found) > before and found[-1].role in ("global", "local", "import")
    return tuple(found)


def named_by(use: Use, outer: Mapping[str, Any]) -> Any:
    """The object that a global name leads to, through modules and classes."""
    thing = outer.get(use.path[0]) if use.role == "global" else None
    for name in use.path[1:]:
        if isinstance(thing, ModuleType | type):
            thing = getattr(thing, name, None)
    return thing


def with_helpers(functions: list[FunctionType]) -> list[FunctionType]:
    """These functions, and every function of the user's that they may call."""
    found = list(functions)
    for function in found:
        outer = outer_names(function)
        for use in uses(function.__code__):
            helper = plain(named_by(use, outer))
            if isinstance(helper, FunctionType) and is_users(helper.__module__) and helper not in found:
                found.append(helper)
    return found


def draws_at_random(use: Use, thing: Any) -> bool:
    if use.role == "import":
        return f"{'.'.join(use.path)}.".startswith(_DICE)
    owner = getattr(thing, "__self__", thing)
    homes = (
        [owner.__name__]
        if isinstance(owner, ModuleType)
        else [getattr(owner, "__module__", None), type(owner).__module__]
    )
    return use.path[-1] == "rvs" or any(f"{home}.".startswith(_DICE) for home in homes)
