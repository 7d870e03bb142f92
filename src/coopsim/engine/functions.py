"""The functions that numba compiles as they stand: an update rule's turn, and a group game's payoff."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import EnumType
from functools import cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import int64, njit
from numba.extending import register_jitable

from coopsim.engine.stages import groups, turns
from coopsim.engine.stages.structures import Run
from coopsim.engine.vetting import SIGNATURES, explain, vet
from coopsim.errors import ExperimentError
from coopsim.native.jit import INTERNAL, digest, inline, stage, with_globals
from coopsim.native.structs import Facts, Flag, Int, Real, Struct
from coopsim.spec import Kinded
from coopsim.tracing.inspection import RuleMistake, is_users, names_in, outer_names, plain

_FIELD_TYPES = {bool: Flag, int: Int, float: Real}


@dataclass(frozen=True)
class Formula:
    """A static method, and the numeric fields that it is handed as its first argument."""

    key: str
    owner: str = field(compare=False)
    function: Callable[..., Any] = field(compare=False)
    fields: tuple[tuple[str, type], ...] = field(compare=False)

    @property
    def struct(self) -> type[Struct]:
        return _struct(self.fields)

    def arguments(self, specs: list[Any]) -> np.ndarray:
        return np.array(
            [tuple(getattr(spec, name) for name, _ in self.fields) for spec in specs], self.struct.dtype
        )


def formula_of(spec: Kinded, name: str) -> Formula:
    function = plain(getattr(type(spec), name))
    fields = tuple(
        (
            key,
            float if type(value) is int and type(spec).model_fields[key].annotation is float else type(value),
        )
        for key, value in spec
        if type(value) in _FIELD_TYPES
    )
    return Formula(digest(repr(fields), *_essence(function, set())), type(spec).__name__, function, fields)


@cache
def turns_stage(rule: Formula, facts: Facts) -> int:
    return _compile(rule, turns.take_turns, "as_rule", "turn", (Run.pointer, int64), facts)


@cache
def group_payoff_stage(game: Formula) -> int:
    return _compile(game, groups.pay_group, "as_game", "payoff", (int64, int64, int64))


def _compile(
    formula: Formula, caller: Any, first: str, name: str, others: tuple[Any, ...], facts: Facts = ()
) -> int:
    function, refusal = formula.function, f"the rule {formula.owner} cannot be compiled"
    variant = f"{formula.key} {facts}"
    if is_users(function.__module__):
        try:
            vet(function, name, [key for key, _ in formula.fields])
        except RuleMistake as mistake:
            raise ExperimentError(f"{refusal}: {mistake}") from None
        function = _afresh(function, {})
        variant += _own_digest()
    elif "NotImplementedError" in function.__code__.co_names:
        raise ExperimentError(f"{refusal}: it lacks {name}({SIGNATURES[name]})")
    else:
        function = inline(with_globals(function))
    try:
        return stage(
            with_globals(caller, **{first: formula.struct.at, name: function}, as_run=Run.knowing(facts)),
            variant,
        )
    except Exception as error:  # numba raises many kinds
        cause = error
    try:  # alone, the function gives a message that is about its own lines
        njit(function).compile((formula.struct.pointer, *others))
    except Exception as error:
        cause = error
    raise ExperimentError(f"{refusal}: {explain(cause, formula.function)}") from cause


def _afresh(thing: Any, made: dict[Any, Any], names: frozenset[str] = frozenset()) -> Any:
    """A copy of a user's function and its helpers, since numba remembers the globals that it first saw.

    So a helper needs no decorator, and an index past the end of an array raises an error.
    """
    if isinstance(thing, ModuleType) and is_users(thing.__name__):
        module = ModuleType(thing.__name__)
        for name in names & vars(thing).keys():
            setattr(module, name, _afresh(getattr(thing, name), made, names - {name}))
        return module
    function = plain(thing)
    if not isinstance(function, FunctionType) or not is_users(function.__module__):
        return thing
    if function not in made:
        code, outer = function.__code__, outer_names(function)
        cells = {name: CellType() for name in code.co_freevars}
        # numba's cache imports a function's module by name, and the user's may have none.
        space = function.__globals__ | {"__name__": __name__}
        copy = FunctionType(code, space, None, function.__defaults__, (*cells.values(),))
        copy.__qualname__ += digest(*_essence(function, set()))  # or two cached rules might share a symbol
        made[function] = register_jitable(forceinline=True, boundscheck=True, **INTERNAL)(copy)
        for name, used in outer.items():
            copy.__globals__[name] = _afresh(used, made, names_in(code))
            if name in cells:
                cells[name].cell_contents = copy.__globals__[name]
    return made[function]


@cache
def _own_digest() -> str:
    """This file, too, decides what a user's function compiles to."""
    return digest(Path(__file__).read_text(encoding="utf-8"))


@cache
def _struct(fields: tuple[tuple[str, type], ...]) -> type[Struct]:
    annotations = {name: _FIELD_TYPES[kind] for name, kind in fields}
    return type(f"Fields_{digest(repr(fields))}", (Struct,), {"__annotations__": annotations})


def _essence(thing: Any, seen: set[Any], names: frozenset[str] = frozenset()) -> Iterator[str]:
    """All that numba would freeze into the compiled code: the bytecode, and the globals that it names.

    `vet` refuses a function that reads any value whose content this could miss.
    """
    thing = plain(thing)
    parts: Any = ()
    if isinstance(thing, CodeType):
        yield f"{thing.co_code.hex()} {thing.co_names} {thing.co_argcount}"
        parts = thing.co_consts
    elif isinstance(thing, FunctionType) and thing not in seen:
        seen.add(thing)
        code = thing.__code__
        constants = tuple(None if constant == thing.__doc__ else constant for constant in code.co_consts)
        parts = (code.replace(co_consts=constants), thing.__defaults__, *outer_names(thing).values())
        names = names_in(thing.__code__)
    elif isinstance(thing, ModuleType):
        yield thing.__name__
        for name in sorted(names & vars(thing).keys()):
            yield from _essence(vars(thing)[name], seen, names - {name})
    elif isinstance(thing, tuple):
        yield f"tuple {len(thing)} {getattr(thing, '_fields', '')}"
        parts = thing
    elif isinstance(thing, EnumType):
        yield repr([*thing])
    elif isinstance(thing, np.ndarray):
        yield f"{thing.dtype} {thing.shape} {thing.tobytes().hex()}"
    else:
        yield thing.__name__ if inspect.isroutine(thing) else repr(thing)
    for part in parts:
        yield from _essence(part, seen, names)
