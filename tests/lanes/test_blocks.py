"""Numbers that are moved in blocks end up where they would if they were moved one by one."""

import numpy as np
import pytest

from coopsim.lanes.blocks import blocks_to_read
from coopsim.lanes.compiler import compile_kernel
from coopsim.lanes.kernel import ITEM, Kernel, Memory
from coopsim.lanes.values import DOUBLE, FLOAT
from coopsim.native.jit import run_stage

ROWS = Memory("rows", 32)


@pytest.mark.parametrize("lanes", [4, 16])
def test_reversing_singles_and_doubles_in_each_row(lanes):
    singles = [ROWS.place(FLOAT, ITEM, 1, index) for index in range(7)]
    doubles = [ROWS.place(DOUBLE, ITEM, 10, index) for index in range(5)]
    assert len(blocks_to_read(singles + doubles)) == 7 + 4
    kernel = Kernel()
    kernel.write([*zip(singles, singles[::-1], strict=True), *zip(doubles, doubles[::-1], strict=True)])

    rows = np.random.default_rng(1).random((21, 32), np.float32)
    expected = rows.copy()
    expected[:, 1:8] = rows[:, 7:0:-1]
    expected.view(np.int64)[:, 5:10] = rows.view(np.int64)[:, 9:4:-1]
    argument = np.array([(rows.ctypes.data,)], [("rows", "i8")])
    run_stage(compile_kernel(kernel, lanes, argument.dtype), argument.ctypes.data, 0, len(rows))
    assert rows.tobytes() == expected.tobytes()
