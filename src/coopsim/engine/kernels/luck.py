"""Each seat's random numbers, made with 32-bit arithmetic alone, which every vector unit has.

Draw t of a seat is a hash of a counter, with the multipliers of Wellons's lowbias32. The seat's start and
its tweak both come from the generation's 64-bit key, so two seats whose counters overlap still differ.
"""

from typing import Any

from coopsim.lanes.values import FLOAT, Value, cast, where

STEP = 0x9E3779B9
SEAT_STEP = 0x85EBCA6B
SHIFTED_STEPS = 1024  # above these, a step is under a thousandth of the chance
SEATING_DRAW = -4  # draws 0 to -3 make a random initial state; moves use 1 onward


def scramble(counter: Value, tweak: Value) -> Value:
    mixed = (counter ^ (counter >> 16)) * 0x7FEB352D + tweak
    return (mixed ^ (mixed >> 15)) * 0x846CA68B


def open_seat(key: Value, tweak: Value, stream: Value) -> tuple[Value, Value]:
    """The seat's counter at draw 0, and its tweak."""
    return scramble(key + stream * STEP, tweak), tweak + stream * SEAT_STEP


def seat_offset(counter: Value) -> Value:
    return cast(counter >> 8, FLOAT) * 2.0**-24


def as_chance(draw: Value, offset: Value) -> Value:
    """One of 2^24 steps in [0, 1). The lowest are shifted by the seat's offset, which is uniform in a step.

    Without that, an event with any chance below one step would happen with the chance of a whole one.
    """
    steps = cast(draw >> 8, FLOAT)
    return (steps + where(steps < SHIFTED_STEPS, offset, 0.0)) * 2.0**-24


def with_noise(action: Value, draw: Value, threshold: Value, actions: int) -> Any:
    """Another action, with the chance that `noise_threshold` was given.

    Multiplying by the golden ratio spreads the pairs (draw, product) evenly over the square, so one draw
    serves both the agent and the noise. The product is even, and so always below the highest threshold.
    """
    product = draw * (STEP + 1)
    if actions == 2:
        return action ^ (product < threshold)
    return (action + (product < threshold) * (1 + (product >> 1) % (actions - 1))) % actions


def noise_threshold(noise: float) -> int:
    return min(round(noise * 2**32) - 2**31, 2**31 - 1)
