"""Traced and compiled code gives what the same Python gives on numpy's numbers."""

import random

import numpy as np
import pytest

from coopsim import lanes
from coopsim.engine.match import seat_random
from coopsim.lanes.branches import explore
from coopsim.lanes.compiler import compile_kernel, vector_lanes
from coopsim.lanes.kernel import ITEM, Kernel, Memory
from coopsim.lanes.values import DOUBLE, FLOAT, INT
from coopsim.native.jit import run_stage

TYPES = {"float32": FLOAT, "float64": DOUBLE, "int32": INT}
WIDTHS = (1, vector_lanes())
COUNT = 203  # leaves the last block of lanes part-filled


def compiled(functions, inputs, width):
    """Each function's result for each row of the input columns."""
    kernel, results = Kernel(), np.full((len(inputs[0]), len(functions)), -7.5)
    arrays = [results, *inputs]
    output, *columns = (Memory(str(slot), array[0].nbytes // 4) for slot, array in enumerate(arrays))
    symbols = [
        kernel.variable(column.place(TYPES[array.dtype.name], ITEM))
        for column, array in zip(columns, inputs, strict=True)
    ]
    for index, function in enumerate(functions):
        outcome = explore(lambda _, function=function: {"result": function(*symbols)})
        kernel.write([(output.place(DOUBLE, ITEM, 0, index), outcome["result"])])
    addresses = np.array([array.ctypes.data for array in arrays])
    fields = np.dtype([(str(slot), "i8") for slot in range(len(arrays))])
    run_stage(compile_kernel(kernel, width, fields), addresses.ctypes.data, 0, len(results))
    return results.T


def test_a_chance_compares_the_same_as_a_whole_number():
    steps = [0, 1, 2, 999, 1000, 1001, 1023, 1024, 1025, 2**23, 2**24 - 1]
    limits = [-1, 1e-40, 2, np.nan, *((step + part) / 2**24 for step in [*steps, 2**24] for part in (0, 0.3))]
    grid = np.meshgrid(steps, [0, 0.2, 0.3, 0.4, 1 - 2**-24], limits)
    inputs = [(grid[0].astype(int) << 8).astype(np.int32), *(part.astype(np.float32) for part in grid[1:])]

    def plainly(draw, offset, limit):
        return seat_random.as_chance(draw, offset) < limit

    def wholly(draw, offset, limit):
        rewritten = seat_random.with_whole_comparisons(
            plainly(draw, offset, limit), draw, offset, {limit.key}
        )
        assert rewritten.args[0].type == INT
        return rewritten

    plain, whole = compiled([plainly, wholly], [part.ravel() for part in inputs], vector_lanes())
    assert 0 < plain.mean() < 1
    np.testing.assert_array_equal(whole, plain)


# R is a real number, W a whole one and C a condition. A divisor is never zero.
GRAMMAR = {
    "R": (
        "(R + R)", "(R - R)", "(R * R)", "(R / (abs(R) + 0.5))", "(-R)", "abs(R)", "(R * 1)",
        "(0 + R)", "(R ** 2)", "maximum(R, R)", "minimum(R, R)", "where(C, R, R)", "(R if C else R)",
        "max(R, R)", "(R * real(W))", "pick([R, R, R], W % 3)", "pick([R, R], C)", "sqrt(abs(R))",
    ),
    "W": (
        "(W + W)", "(W - W)", "(W * W)", "(W % 3)", "(W // 4)", "abs(W)", "(-W)", "where(C, W, W)", "(W + C)",
        "where(C, 1, 0)", "where(C, 0, 1)", "floor(R)", "(W if C else W)", "min(W, W)", "maximum(W, W)",
    ),
    "C": (
        "(R < R)", "(R >= R)", "(R == R)", "(W <= W)", "(W > W)", "(W == W)", "(W != W)",
        "(C == W)", "(C != C)", "(C & C)", "(C | C)", "(C ^ C)", "(C and C)", "(C or C)",
        "(not C)", "where(C, C, C)", "every([C, C])",
    ),
}  # fmt: skip
LEAVES = {"R": ("x", "y", "x", "y", "0.0", "1.0", "-2.5"), "W": ("m", "n", "m", "n", "0", "1", "-3")}
LEAVES["C"] = ("(x < y)", "(m > 0)", "(m == n)", "(y > 0)", "True", "False")
TRACED = {name: getattr(lanes, name) for name in lanes.__all__} | {"real": lambda whole: whole}
PLAIN = {
    "where": lambda condition, yes, no: yes if condition else no,
    "pick": lambda items, index: items[int(index)],
    "maximum": max,
    "minimum": min,
    "every": all,
    "floor": lambda x: int(np.floor(x)),
    "sqrt": np.sqrt,
    "real": float,
}


def expression(generator, kind, depth):
    if depth == 0 or generator.random() < 0.1:
        return generator.choice(LEAVES[kind])
    form = generator.choice(GRAMMAR[kind])
    return "".join(expression(generator, part, depth - 1) if part in GRAMMAR else part for part in form)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))])
def test_generated_expressions(seed, width):
    generator, numbers = random.Random(seed), np.random.default_rng(seed)
    texts = [expression(generator, kind, 3) for kind in "RWC" * 50]
    # Halves tie often. A square root of constants would be in single precision, so it gets a double.
    texts = [text.replace("sqrt(", "sqrt(0 * x + ") for text in texts]
    inputs = [numbers.integers(-6, 7, COUNT) / 2 for _ in "xy"]
    inputs += [numbers.integers(-5, 6, COUNT, np.int32) for _ in "mn"]
    traced, plain = (
        [eval(f"lambda x, y, m, n: {text}", names) for text in texts] for names in (TRACED, PLAIN)
    )
    rows = list(zip(*(column.tolist() for column in inputs), strict=True))
    for text, found, function in zip(texts, compiled(traced, inputs, width), plain, strict=True):
        np.testing.assert_allclose(found, [float(function(*row)) for row in rows], 1e-6, 1e-6, err_msg=text)


def staircase(x, n):
    for step in range(5):
        if x < step - 2:
            return step
        if n == step:
            break
        x = x - 0.25 if n > 0 else x + 0.5
    else:
        return -x
    return 10 * x


def second_largest(x, n):
    return sorted([x, n, 1.5, -x])[-2]


def between(x, n):
    return -1 < x <= n and n in (0, 2, 3)


@pytest.mark.parametrize("width", WIDTHS)
def test_branches_loops_and_early_returns(width):
    numbers = np.random.default_rng(1)
    inputs = [
        numbers.integers(-12, 13, COUNT).astype(np.float32) / 4,
        numbers.integers(-1, 6, COUNT, np.int32),
    ]
    functions = [staircase, second_largest, between]
    for found, function in zip(compiled(functions, inputs, width), functions, strict=True):
        assert found.tolist() == list(map(function, *(column.tolist() for column in inputs)))


def test_single_precision_rounds_as_numpy_does():
    def update(value, payoff):
        return value + 0.1 * (payoff + 0.9 * value / (payoff * payoff + 3) - value)

    inputs = list(np.random.default_rng(1).normal(size=(2, COUNT)).astype(np.float32))
    np.testing.assert_array_equal(compiled([update], inputs, WIDTHS[1])[0], update(*inputs))


@pytest.fixture(scope="module", params=WIDTHS)
def maths(request):
    names = ("exp", "log", "tanh", "floor")

    def evaluate(name, x):
        functions = [getattr(lanes, name) for name in names]
        return compiled(functions, [np.array(x, np.float32)], request.param)[names.index(name)]

    return evaluate


def test_exp_is_within_its_stated_error_and_has_the_range_of_a_double(maths):
    x = np.linspace(-700, 700, 1_000_001, dtype=np.float32)
    np.testing.assert_allclose(maths("exp", x), np.exp(x.astype(float)), rtol=1e-5)
    np.testing.assert_array_equal(maths("exp", [-np.inf, -1e3, 1e3, np.inf]), [0, 0, np.inf, np.inf])
    assert maths("exp", [0]) == 1
    assert np.isnan(maths("exp", [np.nan]))


def test_log(maths):
    x = np.concatenate([np.geomspace(1.2e-38, 3e38, 500_000), np.linspace(0.5, 2, 500_001)]).astype(
        np.float32
    )
    np.testing.assert_allclose(maths("log", x), np.log(x.astype(float)), rtol=4e-7)
    np.testing.assert_array_equal(maths("log", [0, -1, np.nan]), [-np.inf, np.nan, np.nan])


def test_tanh(maths):
    """Its error is at most half of exp's relative one, plus rounding."""
    x = np.linspace(-50, 50, 1_000_001, dtype=np.float32)
    np.testing.assert_allclose(maths("tanh", x), np.tanh(x.astype(float)), rtol=0, atol=1e-5 / 2 + 2e-7)


def test_floor(maths):
    x = [-1e9, -2.5, -1, -1e-9, 0, 0.999, 7, 1e9]
    np.testing.assert_array_equal(maths("floor", x), np.floor(np.float32(x)))
