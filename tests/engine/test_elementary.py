"""The engine's own exp, log and cos."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from numba import njit

import coopsim
from coopsim.native import elementary

DRAW = np.random.default_rng(1)
WIDE = np.concatenate([DRAW.uniform(-1, 1, 500) * 10.0**power for power in range(-6, 3)])
POINTS = {
    "exp": [*WIDE, *DRAW.uniform(-745, 709.7, 3000), 0.0],
    "log": [*abs(WIDE), *1 + WIDE[:3000], *2 ** DRAW.uniform(-1074, 1023, 3000), 1.0],
    "log1p": WIDE[WIDE > -1],
    "cos": [*WIDE, *DRAW.uniform(-1e6, 1e6, 3000), 0.0, math.pi / 2, math.pi],
}


def compiled(name):
    function = getattr(elementary, name)
    return njit(lambda x: function(x))


@pytest.mark.parametrize("name", POINTS)
def test_it_is_within_a_few_units_of_the_systems_and_the_same_when_compiled(name):
    ours, fast = [getattr(elementary, name)(float(x)) for x in POINTS[name]], compiled(name)
    assert ours == [fast(x) for x in POINTS[name]]
    np.testing.assert_array_max_ulp(ours, [getattr(math, name)(x) for x in POINTS[name]], 3)


@pytest.mark.parametrize("name", ["exp", "log", "cos"])
def test_the_ends_of_the_range_are_the_usual_ones(name):
    points, ours = [math.inf, -math.inf, math.nan, 0.0, 710.0, -750.0, -1.0, 1e7], compiled(name)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose([ours(x) for x in points], getattr(np, name)(points), rtol=1e-9)


def test_no_file_with_compiled_code_calls_the_systems():
    sources = {path: path.read_text(encoding="utf-8") for path in Path(coopsim.__file__).parent.rglob("*.py")}
    is_compiled, call = (
        re.compile(r"@(helper|inline|compiled|method)"),
        re.compile(r"(math|np)\.(exp|log|cos)"),
    )
    assert [
        path.name for path, text in sources.items() if is_compiled.search(text) and call.search(text)
    ] == []
