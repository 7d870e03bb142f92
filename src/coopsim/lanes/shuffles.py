"""Rearrange the numbers in LLVM vectors, to turn the lanes' blocks into a vector for each place and back."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir


def shuffled(builder: Any, first: Any, second: Any, order: Iterable[int]) -> Any:
    indices = list(order)
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(indices))(indices))


def joined(builder: Any, pieces: list[Any]) -> Any:
    """One vector, of a number of pieces that is a power of two."""
    if len(pieces) == 1:
        return pieces[0]
    low, high = joined(builder, pieces[: len(pieces) // 2]), joined(builder, pieces[len(pieces) // 2 :])
    return shuffled(builder, low, high, range(2 * low.type.count))


def transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Transpose the square that 2 or 4 vectors form in each 16 bytes, within which shuffles are cheapest."""
    size, half, lanes = len(vectors), len(vectors) // 2, vectors[0].type.count
    # These interleave the lower halves of two vectors' squares, and then the upper halves.
    orders = [
        [
            square + part + at + side
            for square in range(0, lanes, size)
            for at in range(half)
            for side in (0, lanes)
        ]
        for part in (0, half)
    ]
    for _ in range(size.bit_length() - 1):
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [shuffled(builder, *pair, order) for pair in pairs for order in orders]
    return vectors
