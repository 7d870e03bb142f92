"""Turn a rule, written for one agent in plain Python, into code that plays one match in each vector lane."""

from coopsim.lanes.maths import every, exp, exp2, floor, log, maximum, minimum, pick, sqrt, tanh
from coopsim.lanes.values import where

__all__ = ["every", "exp", "exp2", "floor", "log", "maximum", "minimum", "pick", "sqrt", "tanh", "where"]
