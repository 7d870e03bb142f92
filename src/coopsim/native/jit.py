"""Compile with numba, through a disk cache that cannot go stale."""

import ctypes
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import int64, njit, none
from numba.extending import intrinsic, register_jitable

from coopsim.native.checking import IS_CHECKED
from coopsim.native.numba_compat import WITHOUT_WRAPPERS, address_of, compiler_lock, emit_call, keep_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])

# These options leak from a caller into its helpers unless every function states them.
ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": False}
INTERNAL: dict[str, Any] = ARITHMETIC | WITHOUT_WRAPPERS

_NATIVE = Path(__file__).parent
_stages: dict[str, tuple[int, Any]] = {}  # The dispatcher beside each address keeps the code alive.


def helper(function: Function) -> Function:
    """A function that compiled code may call."""
    return cast(Function, register_jitable(**INTERNAL)(function))


def inline(function: Function) -> Function:
    """A helper that is small or hot enough to be pasted into its callers."""
    return cast(Function, register_jitable(forceinline=True, **INTERNAL)(function))


def compiled(function: Function) -> Function:
    """An entry point from Python, which releases the GIL. Its helpers lie in its package or in this one."""
    return cast(
        Function, _cached(function, _name(function, ""), nogil=True, no_cfunc_wrapper=True, **ARITHMETIC)
    )


def stage(function: Callable[..., None], variant: str = "") -> int:
    """Compile a function of whole numbers, and give the address by which `call` or `call_with` runs it.

    Each stage is compiled and cached alone, so a new combination of rules compiles only what is new.
    `variant` must tell apart all that the function reads from outside its own package and this one.
    """
    name = _name(function, variant)
    with compiler_lock:
        if name not in _stages:
            dispatcher = _cached(function, name, **INTERNAL)
            _stages[name] = address_of(dispatcher, function.__code__.co_argcount), dispatcher
        return _stages[name][0]


@intrinsic
def call(_: Any, code: Any, address: Any) -> Any:
    """Run a stage of one argument from compiled code. What it raises reaches the caller."""
    return none(int64, int64), emit_call


@intrinsic
def call_with(_: Any, code: Any, address: Any, first: Any, second: Any) -> Any:
    """Run a stage of three arguments from compiled code."""
    return none(int64, int64, int64, int64), emit_call


class Callback:
    """A Python function of three whole numbers, at an address that `call_python` takes while this lives."""

    def __init__(self, function: Callable[[int, int, int], None]) -> None:
        self._code = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3)(function)
        self.address = ctypes.cast(self._code, ctypes.c_void_p).value


@intrinsic
def call_python(_: Any, callback: Any, first: Any, second: Any, third: Any) -> Any:
    """Run a ctypes callback of three whole numbers from compiled code."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [arg.type for arg in args[1:]])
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
    keep_on_disk(dispatcher, function)
    return dispatcher


def _name(function: Any, variant: str) -> str:
    # The cache's files are named after the function, so its name must change with all that it can reach.
    sources = _sources_around(function.__code__.co_filename)
    return f"{function.__name__}_{digest(variant, sources, function.__module__, str(IS_CHECKED))}"


@cache
def _sources_around(file: str) -> str:
    """A digest of this package and of the one of coopsim's, such as `engine`, in which the file lies."""
    path = Path(file)
    package = next((folder for folder in path.parents if folder.parent == _NATIVE.parent), path.parent)
    return _source_digest(package) + _source_digest(_NATIVE)


@cache
def _source_digest(package: Path) -> str:
    return digest(*(path.read_text(encoding="utf-8") for path in sorted(package.rglob("*.py"))))


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]


@compiled
def run_stage(code: int, address: int, first: int, second: int) -> None:
    """Run a stage of three arguments from Python."""
    call_with(code, address, first, second)
