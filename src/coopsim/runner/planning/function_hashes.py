"""Hash a Python function by its code and by the values that it names. Unlike a rule, it cannot be traced."""

import hashlib
import pickle
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from coopsim.native.jit import digest
from coopsim.tracing.inspection import is_users, named_by, outer_names, plain, uses


def function_hash(function: Any) -> str:
    """Comments, and where the function stands in its file, make no difference."""
    return digest(*_texts(function, {}))


def _texts(thing: Any, seen: dict[int, Any]) -> Iterator[str]:
    """`seen` holds on to what it lists, so that no id is used twice."""
    if isinstance(thing, str | bytes | int | float | None):
        yield repr(thing)
    elif isinstance(thing, set | frozenset):
        yield from sorted(digest(*_texts(item, dict(seen))) for item in thing)
    elif id(thing) not in seen or isinstance(thing, tuple):
        seen[id(thing)] = thing
        parts = _parts(thing)
        yield f"{type(thing).__name__} of {len(parts)}"
        for part in parts:
            yield from _texts(part, seen)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, list | tuple | Mapping):
        return list(thing.items() if isinstance(thing, Mapping) else thing)
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_names, thing.co_consts]
    if isinstance(thing, partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, ModuleType):
        return [thing.__name__]
    if hasattr(thing, "cache_info"):
        return [thing.__wrapped__]
    if isinstance(function := plain(thing), FunctionType):
        return _function_parts(function)
    if isinstance(thing, type) and _is_own(thing):
        members = (item for base in thing.__mro__[:-1] for item in vars(base).items())
        return [value for name, value in members if name == "__call__" or not name.startswith("__")]
    if _is_own(type(thing)) and hasattr(thing, "__dict__"):
        return [type(thing), vars(thing)]
    try:
        return [hashlib.sha256(pickle.dumps(thing)).hexdigest()]
    except Exception:  # An open file or a lock, for example, has no content to hash.
        return []


def _function_parts(function: FunctionType) -> list[Any]:
    if not _is_own(function):
        return [function.__module__, function.__qualname__, getattr(function, "__wrapped__", None)]
    outer = outer_names(function)
    named = [named_by(use, outer) for use in uses(function.__code__)]
    return [function.__code__, function.__defaults__, function.__kwdefaults__, outer, named]


def _is_own(definition: Any) -> bool:
    """An installed library is known by its name. Its insides hold caches, which differ from run to run."""
    file = getattr(sys.modules.get(definition.__module__), "__file__", None) or ""
    return is_users(definition.__module__) and "-packages" not in file
