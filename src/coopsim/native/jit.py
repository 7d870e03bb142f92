"""Compile with numba, through a disk cache that cannot go stale."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import int64, njit, none
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable

from coopsim.native.cache import CodeCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Both leak from a caller into its helpers unless every function states them.
ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": False}
INTERNAL: dict[str, Any] = ARITHMETIC | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

_STAGE = none(int64, int64, int64)
_stages: dict[str, Any] = {}  # also keeps their code alive


def helper(function: Function) -> Function:
    """A function that compiled code may call."""
    return cast(Function, register_jitable(**INTERNAL)(function))


def inline(function: Function) -> Function:
    """A helper that is small or hot enough to be pasted into its callers."""
    return cast(Function, register_jitable(forceinline=True, **INTERNAL)(function))


def compiled(function: Function) -> Function:
    """An entry point from Python, which releases the GIL. Its helpers lie in its folder or in this one."""
    return cast(
        Function, _cached(function, _name(function, ""), nogil=True, no_cfunc_wrapper=True, **ARITHMETIC)
    )


def stage(function: Callable[[int, int, int], None], variant: str = "") -> int:
    """Compile a function of (address, start, stop), and give the address by which `call` runs it.

    Each stage is compiled and cached alone, so a new combination of rules compiles only what is new.
    `variant` must tell apart all that the function reads from outside its own folder and this one.
    """
    name = _name(function, variant)
    with global_compiler_lock:
        if name not in _stages:
            dispatcher = _cached(function, name, **INTERNAL)
            dispatcher.compile(_STAGE)
            _stages[name] = dispatcher.overloads[_STAGE.args]
        result = _stages[name]
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call(_: Any, code: Any, address: Any, start: Any, stop: Any) -> Any:
    """Run a stage from compiled code. What it raises reaches the caller."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = context.call_conv.get_function_type(none, _STAGE.args)
        callee = builder.inttoptr(args[0], kind.as_pointer())
        status, _ = context.call_conv.call_function(builder, callee, none, _STAGE.args, args[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return none(int64, int64, int64, int64), build


@intrinsic
def call_python(_: Any, callback: Any, code: Any, start: Any, stop: Any) -> Any:
    """Run a ctypes callback of three whole numbers from compiled code."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [arg.type for arg in args[1:]])
        builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])
        return context.get_dummy_value()

    return none(int64, int64, int64, int64), build


def with_globals(function: Function, **names: Any) -> Function:
    """A copy that sees other objects under these names. A closure would always miss numba's cache."""
    copy = FunctionType(
        function.__code__, function.__globals__ | names, None, function.__defaults__, function.__closure__
    )
    return cast(Function, copy)


def _cached(function: Any, name: str, **options: Any) -> Any:
    function.__qualname__ = name
    dispatcher = njit(**options)(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles
        dispatcher._cache = CodeCache(function)
    return dispatcher


def _name(function: Any, variant: str) -> str:
    # The cache's files are named after the function, so its name must change with all that it can reach.
    folders = {Path(function.__code__.co_filename).parent, Path(__file__).parent}
    return f"{function.__name__}_{digest(variant, *sorted(map(source_digest, folders)))}"


@cache
def source_digest(folder: Path) -> str:
    return digest(*(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.py"))))


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]
