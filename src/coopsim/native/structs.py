"""Structures that Python fills as numpy records and compiled code reads through one pointer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple, get_args

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from coopsim.native.arrays import PARTS, ArrayType, RecordType, widened
from coopsim.native.checking import IS_CHECKED
from coopsim.native.numba_compat import AttributeTemplate

# A field is taken not to change while compiled code runs, unless its name ends in Var.
Flag = Annotated[bool, "?"]
Int = Annotated[int, "i8"]
Real = Annotated[float, "f8"]
HalfWordVar = Annotated[int, "u2", "changes"]
WordVar = Annotated[int, "i4", "changes"]
IntVar = Annotated[int, "i8", "changes"]
RealVar = Annotated[float, "f8", "changes"]

Facts = tuple[tuple[str, int], ...]
"""Fields, each with a value that is compiled in as a constant."""

_I64, _BYTES = ir.IntType(64), ir.IntType(8).as_pointer()


@dataclass(frozen=True)
class Array:
    """The annotation of a field that is an array of numbers or of structures."""

    item: "str | type[Struct]"
    width: str | None = None
    """For two dimensions, the name of the field that holds the length of a row."""


class _Member(NamedTuple):
    kind: Any
    changes: bool = False
    width: str | None = None


class Pointer(RecordType):
    def __init__(self, name: str, dtype: np.dtype, members: Mapping[str, _Member], facts: Facts = ()) -> None:
        self.dtype, self.size, self.members, self.facts = dtype, dtype.itemsize, members, facts
        super().__init__(name)

    def knowing(self, facts: Facts) -> "Pointer":
        """The same structure, with these facts compiled in, here and in the structures that it points to."""
        members = {
            name: member._replace(kind=member.kind.knowing(facts))
            for name, member in self.members.items()
            if isinstance(member.kind, Pointer)
        }
        return (
            Pointer(f"{self.name}{facts}", self.dtype, {**self.members, **members}, facts) if facts else self
        )


class Struct:
    """Subclass it with annotated fields. A field annotated with another subclass holds an address."""

    dtype: ClassVar[np.dtype]
    pointer: ClassVar[Pointer]
    at: ClassVar[Any]
    """In compiled code, turns an address into a structure. Bind it to a global name first."""

    def __init_subclass__(cls) -> None:
        fields = [field for item in cls.__annotations__.items() for field in _numpy_fields(*item)]
        cls.dtype = np.dtype(fields, align=True)
        members = {name: _member(name, annotation) for name, annotation in cls.__annotations__.items()}
        pointer = cls.pointer = Pointer(cls.__name__, cls.dtype, members)
        cls.at = intrinsic(lambda _, address: (pointer(types.int64), from_address))

    @classmethod
    def offset(cls, name: str) -> int:
        return int(cls.dtype.fields[name][1])  # type: ignore[index]

    @classmethod
    def array(cls, length: int) -> np.ndarray:
        return np.zeros(length, cls.dtype)


def struct_of(name: str, annotations: Mapping[str, Any]) -> type[Struct]:
    return type(name, (Struct,), {"__annotations__": dict(annotations)})


def from_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The code of an intrinsic that turns its last argument into a structure."""
    return builder.inttoptr(args[-1], _BYTES)


def _numpy_fields(name: str, annotation: Any) -> list[tuple[str, str]]:
    if isinstance(annotation, Array):
        parts = PARTS if IS_CHECKED else PARTS[: 2 if annotation.width else 1]
        return [(name + part, "i8") for part in parts]
    return [(name, "i8" if isinstance(annotation, type) else get_args(annotation)[1])]


def _member(name: str, annotation: Any) -> _Member:
    if isinstance(annotation, Array):
        item = annotation.item
        kind = from_dtype(np.dtype(item)) if isinstance(item, str) else item.pointer
        return _Member(ArrayType(kind, 2 if annotation.width else 1, name), width=annotation.width)
    if isinstance(annotation, type):
        return _Member(annotation.pointer)  # type: ignore[attr-defined]
    _, code, *changes = get_args(annotation)
    return _Member(from_dtype(np.dtype(code)), bool(changes))


register_model(Pointer)(models.OpaqueModel)


@infer_getattr
class _Members(AttributeTemplate):
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        return widened(pointer.members[name].kind) if name in pointer.members else None


def _field(builder: Any, pointer: Pointer, value: Any, name: str, stored: Any) -> Any:
    address = builder.gep(value, [_I64(pointer.dtype.fields[name][1])], inbounds=True)  # type: ignore[index]
    return builder.bitcast(address, stored.as_pointer())


def _load(builder: Any, address: Any, *, changes: bool) -> Any:
    loaded = builder.load(address)
    if not changes:
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
    return loaded


@lower_getattr_generic(Pointer)
def _get(context: Any, builder: Any, pointer: Pointer, value: Any, name: str) -> Any:
    (kind, changes, width), facts = pointer.members[name], dict(pointer.facts)
    if isinstance(kind, ArrayType):
        array = context.get_constant_null(kind)
        for number, part in enumerate(PARTS):
            if part == ".width" and width in facts:
                array = builder.insert_value(array, _I64(facts[width]), number)
            elif name + part in (pointer.dtype.names or ()):
                loaded = _load(builder, _field(builder, pointer, value, name + part, _I64), changes=False)
                array = builder.insert_value(array, loaded, number)
        return array
    if name in facts:
        return context.get_constant(kind, facts[name])
    loaded = _load(
        builder, _field(builder, pointer, value, name, context.get_data_type(kind)), changes=changes
    )
    return context.cast(
        builder, context.data_model_manager[kind].from_data(builder, loaded), kind, widened(kind)
    )


@lower_setattr_generic(Pointer)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    pointer, given = signature.args
    kind, changes, _ = pointer.members[name]
    if not changes:
        raise AttributeError(f"{name} cannot be changed")
    value = context.data_model_manager[kind].as_data(builder, context.cast(builder, args[1], given, kind))
    builder.store(value, _field(builder, pointer, args[0], name, value.type))
