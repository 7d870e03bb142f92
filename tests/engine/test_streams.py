"""Numbers that are drawn ahead in blocks are those that the plain simulator draws one by one."""

import numpy as np
import pytest
from numba import njit
from plain.chance import Stream

from coopsim.native import streams

START = 2**63 + 12345


@njit
def _shuffle_and_draw(stream, items, numbers):
    streams.shuffle(stream, items, len(items))
    streams.fill_uniform(stream, numbers, len(numbers))
    return streams.uniform(stream)


@pytest.mark.parametrize("count", [0, 1, 2, 19, 256, 257, 258, 1000])
def test_a_shuffle_and_then_uniform_numbers(count):
    items, numbers, plain = np.arange(count), np.zeros(count), Stream(START)
    following = _shuffle_and_draw(np.array([START], np.uint64), items, numbers)
    assert items.tolist() == plain.shuffled(range(count))
    assert [*numbers, following] == [plain.uniform() for _ in range(count + 1)]
