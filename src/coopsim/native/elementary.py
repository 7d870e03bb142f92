"""exp, log and cos in double precision, spelt out in arithmetic that every machine rounds alike.

The system's own differ in the last digit from one machine to the next. These are right to about two units in
that digit, and give the same in Python as in compiled code. Learners use the single-precision vector forms in
`lanes.maths`.
"""

import math
from typing import Any

import numpy as np

from coopsim.native.jit import helper, inline

_STEP_BITS = 7
_STEPS = 2**_STEP_BITS
_ROUNDER = 1.5 * 2**52  # Adding it leaves the nearest whole number in the lowest bits.

# The first part of each constant is short, so that its whole multiples are exact.
_LOG_2, _LOG_2_REST = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_HALF_PI, _HALF_PI_REST, _HALF_PI_LAST = 1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21

_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_LOG_TERMS = tuple(2 / power for power in range(21, 1, -2))
_COS_TERMS = tuple((-1) ** (power // 2) / math.factorial(power) for power in range(18, 0, -2))
_SIN_TERMS = tuple((-1) ** (power // 2) / math.factorial(power) for power in range(19, 1, -2))


def _power_of_two(step: int) -> float:
    """2 ** (step / _STEPS), by square roots of whole numbers."""
    scaled = 1 << step + 100
    for _ in range(_STEP_BITS):
        scaled = math.isqrt(scaled << 100)
    return scaled / 2**100


_POWERS = np.array([_power_of_two(step) for step in range(_STEPS)])


@inline
def bits_of(x: float) -> Any:
    return np.float64(x).view(np.int64)


@inline
def _from_bits(bits: int) -> Any:
    return np.int64(bits).view(np.float64)


@inline
def _series(terms: tuple[float, ...], x: float) -> float:
    """The terms start with the highest power of x, and end with the first."""
    total = 0.0
    for term in terms:
        total = (total + term) * x
    return total


@inline
def _scaled_exp(x: float, doublings: int) -> float:
    """exp(x) * 2 ** doublings, which must be a normal number."""
    rounded = x * (_STEPS / (_LOG_2 + _LOG_2_REST)) + _ROUNDER
    steps, whole = rounded - _ROUNDER, bits_of(rounded)
    rest = (x - steps * (_LOG_2 / _STEPS)) - steps * (_LOG_2_REST / _STEPS)
    scale = _from_bits(bits_of(_POWERS[whole & _STEPS - 1]) + ((whole >> _STEP_BITS) + doublings << 52))
    square = rest * rest
    return scale + scale * (rest + square * ((1 / 2 + rest * (1 / 6)) + square * (1 / 24 + rest * (1 / 120))))


@helper
def _extreme_exp(x: float) -> float:
    if x > 0:
        return _scaled_exp(min(x, 710.0), -128) * 2.0**128
    return _scaled_exp(max(x, -746.0), 128) * 2.0**-128 if x < 0 else x


@inline
def exp(x: float) -> float:
    return _scaled_exp(float(x), 0) if abs(x) < 650 else _extreme_exp(float(x))


@inline
def _log_near_one(excess: float) -> float:
    """log(1 + excess), where 1 + excess is within a factor of the root of two from 1."""
    ratio = excess / (2 + excess)
    return excess - ratio * (excess - _series(_LOG_TERMS, ratio * ratio))


@inline
def scaled_log(x: float, halvings: int) -> float:
    """log(x / 2 ** halvings), for a positive, normal x. It has no branch, so a loop of it is vector code."""
    bits = bits_of(x)
    doublings = bits - _SQRT_HALF_BITS >> 52
    near_one = _log_near_one(_from_bits(bits - (doublings << 52)) - 1)
    power = _from_bits(bits_of(_ROUNDER) + doublings - halvings) - _ROUNDER  # Few vectors convert 64 bits.
    return power * _LOG_2 + (near_one + power * _LOG_2_REST)


@helper
def log(x: float) -> float:
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else math.inf if x > 0 else math.nan
    lift = 64 if x < 2.0**-1022 else 0
    return scaled_log(x * 2.0**64 if lift else x, lift)


@helper
def log1p(x: float) -> float:
    return _log_near_one(x) if abs(x) < 0.25 else log(1 + x)


@helper
def cos(x: float) -> float:
    """Beyond a million, it is the cosine of a number that differs from x in the last digit."""
    angle = float(x) if abs(x) < 1e6 else np.fmod(float(x), 2 * math.pi)
    rounded = angle * (2 / math.pi) + _ROUNDER
    quarters, quadrant = rounded - _ROUNDER, bits_of(rounded) & 3
    rest = ((angle - quarters * _HALF_PI) - quarters * _HALF_PI_REST) - quarters * _HALF_PI_LAST
    square = rest * rest
    value = rest + rest * _series(_SIN_TERMS, square) if quadrant & 1 else 1 + _series(_COS_TERMS, square)
    return -value if quadrant in (1, 2) else value
