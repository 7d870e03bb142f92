"""Structures that Python fills as numpy records and compiled code reads through one pointer.

Unlike a tuple of arrays, such a pointer is free to pass, counts no references, and compiles quickly.
Nothing checks an index, and whoever stores an array's address must keep the array alive.
"""

import operator
from functools import cache
from typing import Annotated, Any, ClassVar, Self, get_args

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

# A field is taken not to change while compiled code runs, unless its name ends in Var.
Flag = Annotated[bool, "?"]
Int = Annotated[int, "i8"]
Real = Annotated[float, "f8"]
IntVar = Annotated[int, "i8", "changes"]
WordVar = Annotated[int, "i4", "changes"]
RealVar = Annotated[float, "f8", "changes"]
KeyVar = Annotated[int, "u8", "changes"]
# Addresses of arrays.
Words = Annotated[Any, "*i4"]
Singles = Annotated[Any, "*f4"]
Ints = Annotated[Any, "*i8"]
Reals = Annotated[Any, "*f8"]
Stream = Annotated[Any, "*u8"]


Facts = tuple[tuple[str, int], ...]


class Pointer(types.Type):
    def __init__(
        self, name: str, size: int, fields: dict[str, tuple[int, Any, bool]], facts: Facts = ()
    ) -> None:
        self.size, self.fields, self.facts = size, fields, dict(facts)
        super().__init__(name)

    def knowing(self, facts: Facts) -> "Pointer":
        fields = {
            name: (offset, kind.knowing(facts) if isinstance(kind, Pointer) else kind, changes)
            for name, (offset, kind, changes) in self.fields.items()
        }
        own = tuple(fact for fact in facts if fact[0] in fields)
        if not own and fields == self.fields:
            return self
        return Pointer(f"{self.name}{facts}", self.size, fields, own)


class WordArray(types.Type):
    """Its items are read as int64, so that a helper is not compiled once for each width of its arguments."""

    def __init__(self) -> None:
        super().__init__("Words")


class Struct:
    """Subclass it with annotated fields. A field annotated with another subclass holds an address."""

    dtype: ClassVar[np.dtype]
    pointer: ClassVar[Pointer]
    at: ClassVar[Any]
    """In compiled code, turns an address into a structure. Bind it to a global name first."""

    def __init_subclass__(cls) -> None:
        described = {name: _describe(annotation) for name, annotation in cls.__annotations__.items()}
        cls.dtype = np.dtype([(name, stored) for name, (stored, _, _) in described.items()], align=True)
        fields = {name: (cls.offset(name), kind, changes) for name, (_, kind, changes) in described.items()}
        cls.pointer = Pointer(cls.__name__, cls.dtype.itemsize, fields)
        cls.at = cls.knowing(())

    @classmethod
    @cache
    def knowing(cls, facts: Facts) -> Any:
        """Like `at`, but these fields, here or in a structure pointed to, are compiled in as constants."""
        pointer = cls.pointer.knowing(facts)

        @intrinsic
        def at(_: Any, address: Any) -> Any:
            return pointer(types.int64), lambda c, builder, s, args: builder.inttoptr(args[0], _BYTES)

        return at

    @classmethod
    def offset(cls, name: str) -> int:
        return int(cls.dtype.fields[name][1])  # type: ignore[index]

    @classmethod
    def array(cls, length: int) -> np.ndarray:
        return np.zeros(length, cls.dtype)

    def __getitem__(self, index: int) -> Self:
        """In compiled code, the structure so many places further on."""
        raise NotImplementedError


def _describe(annotation: Any) -> tuple[str, Any, bool]:
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return "i8", annotation.pointer, False
    _, code, *changes = get_args(annotation)
    kind = from_dtype(np.dtype(code.removeprefix("*")))
    if code.startswith("*"):
        return "i8", WordArray() if kind == types.int32 else types.CPointer(kind), False
    return code, kind, bool(changes)


def _widened(kind: Any) -> Any:
    return types.int64 if kind == types.int32 else kind


_BYTES = ir.IntType(8).as_pointer()
register_model(Pointer)(models.OpaqueModel)
register_model(WordArray)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        return _widened(pointer.fields[name][1]) if name in pointer.fields else None


def _field(context: Any, builder: Any, pointer: Pointer, value: Any, name: str) -> Any:
    offset, kind, _ = pointer.fields[name]
    address = builder.gep(value, [ir.IntType(64)(offset)], inbounds=True)
    return builder.bitcast(address, context.get_data_type(kind).as_pointer())


@lower_getattr_generic(Pointer)
def _get(context: Any, builder: Any, pointer: Pointer, value: Any, name: str) -> Any:
    if name in pointer.facts:
        return context.get_constant(pointer.fields[name][1], pointer.facts[name])
    _, kind, changes = pointer.fields[name]
    loaded = builder.load(_field(context, builder, pointer, value, name))
    if not changes:
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
    return context.cast(
        builder, context.data_model_manager[kind].from_data(builder, loaded), kind, _widened(kind)
    )


@lower_setattr_generic(Pointer)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    pointer, given = signature.args
    _, kind, changes = pointer.fields[name]
    if not changes:
        raise AttributeError(f"{name} cannot be changed")
    builder.store(
        context.cast(builder, args[1], given, kind), _field(context, builder, pointer, args[0], name)
    )


@type_callable(operator.getitem)
def _type_item(context: Any) -> Any:
    def typer(whole: Any, index: Any) -> Any:
        return (
            {Pointer: whole, WordArray: types.int64}.get(type(whole))
            if isinstance(index, types.Integer)
            else None
        )

    return typer


@type_callable(operator.setitem)
def _type_assignment(context: Any) -> Any:
    return lambda whole, index, value: types.none if isinstance(whole, WordArray) else None


@lower_builtin(operator.getitem, Pointer, types.Integer)
def _item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    return builder.gep(args[0], [builder.mul(index, index.type(signature.args[0].size))], inbounds=True)


def _word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    return builder.gep(builder.bitcast(args[0], ir.IntType(32).as_pointer()), [index], inbounds=True)


@lower_builtin(operator.getitem, WordArray, types.Integer)
def _get_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.sext(builder.load(_word(context, builder, signature, args)), ir.IntType(64))


@lower_builtin(operator.setitem, WordArray, types.Integer, types.Any)
def _set_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = context.cast(builder, args[2], signature.args[2], types.int32)
    builder.store(value, _word(context, builder, signature, args))
    return context.get_dummy_value()
