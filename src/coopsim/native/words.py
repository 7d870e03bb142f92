"""Unsigned 32-bit numbers whose arithmetic wraps around, for compiled code.

numba widens its own to 64 bits at every step, which makes a vectorised loop several times slower. Here any
whole number on the right of a word becomes one.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "and_": "and_", "or_": "or_", "xor": "xor"}
_SHIFTS = {"lshift": "shl", "rshift": "lshr"}
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class WordType(types.Type):
    pass


WORD = WordType("Word")
register_model(WordType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _I32))


def _as_word(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    return value if kind == WORD else context.cast(builder, value, kind, types.uint32)


@intrinsic
def word(_: Any, number: Any) -> Any:
    """The lowest 32 bits."""
    return WORD(number), lambda context, builder, signature, args: _as_word(context, builder, args[0], number)


@intrinsic
def whole(_: Any, number: Any) -> Any:
    """A word as an ordinary number."""
    return types.int64(WORD), lambda context, builder, signature, args: builder.zext(args[0], _I64)


@intrinsic
def high_product(_: Any, first: Any, second: Any) -> Any:
    """The 32 bits that the product of two words loses."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(arg, _I64) for arg in args))
        return builder.trunc(builder.lshr(product, _I64(32)), _I32)

    return WORD(WORD, WORD), build


def _define(name: str) -> None:
    def result(first: Any, second: Any) -> Any:
        if first == WORD and isinstance(second, WordType | types.Integer | types.Boolean):
            return types.boolean if name in _COMPARISONS else WORD
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = args[0], _as_word(context, builder, args[1], signature.args[1])
        if name in _COMPARISONS:
            return builder.icmp_unsigned(_COMPARISONS[name], first, second)
        if name in _SHIFTS:  # The count wraps around too.
            return getattr(builder, _SHIFTS[name])(first, builder.and_(second, _I32(31)))
        return getattr(builder, _ARITHMETIC[name])(first, second)

    type_callable(getattr(operator, name))(lambda context: result)
    lower_builtin(getattr(operator, name), WordType, types.Any)(build)


for _name in (*_ARITHMETIC, *_SHIFTS, *_COMPARISONS):
    _define(_name)
