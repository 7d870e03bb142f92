"""The checked mode, in which compiled code tests every access to an array. COOPSIM_CHECKED=1 turns it on."""

import os
from typing import Any

from llvmlite import ir

from coopsim.native.numba_compat import emit_raise

IS_CHECKED = os.environ.get("COOPSIM_CHECKED") == "1"

FORBIDDEN, READABLE, WRITABLE = range(3)

_I64 = ir.IntType(64)


class AccessError(Exception):
    """Compiled code went outside an array, or used one that its phase did not declare."""


def check_range(context: Any, builder: Any, name: str, index: Any, limit: Any) -> None:
    is_outside = builder.icmp_unsigned(">=", index, limit)
    emit_raise(context, builder, is_outside, AccessError, f"an index is outside {name}")


def check_permission(context: Any, builder: Any, name: str, permission: Any, *, writes: bool) -> None:
    """`permission` is the address of FORBIDDEN, READABLE or WRITABLE, or 0 if the array has no memory."""
    is_absent = builder.icmp_signed("==", permission, _I64(0))
    emit_raise(context, builder, is_absent, AccessError, f"this plan has no {name}")
    granted = builder.load(builder.inttoptr(permission, _I64.as_pointer()))
    is_denied = builder.icmp_signed("<", granted, _I64(WRITABLE if writes else READABLE))
    problem = f"it {'wrote' if writes else 'read'} {name}, which it does not declare"
    emit_raise(context, builder, is_denied, AccessError, problem)
