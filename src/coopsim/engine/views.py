"""A batch and a run as compiled code sees them: two structures, with a field for each declared variable."""

from collections.abc import Callable
from functools import cache, wraps
from typing import TYPE_CHECKING, Annotated, Any

from numba import int64
from numba.extending import intrinsic, overload

from coopsim.engine.variables import Variable, declared
from coopsim.native.jit import INTERNAL, Function, inline, stage, with_globals
from coopsim.native.structs import Array, Facts, Struct, from_address, struct_of


class _View:
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

        def __setattr__(self, name: str, value: Any) -> None: ...


class BatchView(_View):
    """Its agents are numbered through all its runs."""


class RunView(_View):
    """Its agents are numbered from 0. It is also the `World` that an update rule sees."""

    batch: BatchView


def _annotation(variable: Variable) -> Any:
    if variable.length is not None:
        return Array(variable.item, variable.width)
    marks = (variable.item,) if variable.role == "setting" else (variable.item, "changes")
    return Annotated[Any, *marks]


@cache
def batch_struct() -> type[Struct]:
    fields = {}
    for name, variable in declared().items():
        if variable.scope == "batch":
            fields[name] = _annotation(variable)
        elif variable.length is not None and not variable.is_attached:
            fields[f"all_{name}"] = _annotation(variable)
    return struct_of("BatchView", fields)


@cache
def run_struct() -> type[Struct]:
    fields = {name: _annotation(variable) for name, variable in declared().items() if variable.scope == "run"}
    return struct_of("RunView", {"batch": batch_struct()} | fields)


@cache
def caster(struct: Callable[[], type[Struct]], facts: Facts = ()) -> Any:
    """An intrinsic that turns an address into a view. The structure is made only once code is compiled."""
    return intrinsic(lambda _, address: (struct().pointer.knowing(facts)(int64), from_address))


as_batch: Callable[[int], BatchView] = caster(batch_struct)
as_run: Callable[[int], RunView] = caster(run_struct)


@intrinsic
def _as_run_of(_: Any, batch: Any, address: Any) -> Any:
    return run_struct().pointer.knowing(batch.facts)(batch, int64), from_address


@inline
def run_at(batch: BatchView, index: int) -> RunView:
    return _as_run_of(batch, batch.runs + index * batch.run_bytes)


@inline
def active_run(batch: BatchView, place: int) -> RunView:
    """One of the `batch.active_count` runs that are still being played."""
    return run_at(batch, batch.active_runs[place])


@cache
def stage_knowing(function: Callable[..., None], facts: Facts) -> int:
    """A stage in which `as_batch` and `as_run` give views with these facts compiled in."""
    casters = {"as_batch": caster(batch_struct, facts), "as_run": caster(run_struct, facts)}
    return stage(with_globals(function, **casters), str(facts))


def helper_if(
    *needed: str, unless: tuple[str, ...] = (), is_inline: bool = False
) -> Callable[[Function], Function]:
    """Like `helper`, for a function of a view. Where the view's facts rule it out, it is not compiled."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def choose(view: Any, *others: Any) -> Any:
            facts = dict(view.facts)
            is_possible = all(facts.get(name, True) for name in needed) and not any(map(facts.get, unless))
            return function if is_possible else lambda *args: 0

        overload(function, strict=False, jit_options=INTERNAL | {"forceinline": is_inline})(choose)
        return function

    return decorate
