"""A cache for a function whose result depends on less than its arguments."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Call:
    key: Hashable
    arguments: tuple[Any, ...] = field(compare=False)


def cached_by(
    key: Callable[..., Hashable], maxsize: int | None
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Like `lru_cache`, but two calls are the same if `key` gives the same for their arguments."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        cached = lru_cache(maxsize)(lambda call: function(*call.arguments))
        return wraps(function)(lambda *arguments: cached(_Call(key(*arguments), arguments)))

    return decorate
