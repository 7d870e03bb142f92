"""Claims, and the one rule by which intervals decide them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from coopsim.public_results import Results
from coopsim.results.intervals import Limits, chance_interval
from coopsim.results.statistics import intervals

Verdict = Literal["holds", "unresolved", "differs"]
_WORST_FIRST: tuple[Verdict, ...] = ("differs", "unresolved", "holds")


@dataclass(frozen=True)
class Check:
    """A measured value with its 95% interval, and the range in which a claim needs it to be."""

    measured: str
    value: float
    low: float
    high: float
    least: float = -math.inf
    most: float = math.inf
    is_of_these_runs: bool = False
    """The claim says only what these runs did, so the value decides it and the interval informs."""

    @property
    def verdict(self) -> Verdict:
        """It holds if the whole interval is in the range, and differs if none of it is."""
        low, high = (self.value, self.value) if self.is_of_these_runs else (self.low, self.high)
        if self.least <= low and high <= self.most:
            return "holds"
        return "differs" if high < self.least or low > self.most else "unresolved"

    @property
    def margin(self) -> float:
        """How far inside the range the value lies; negative outside."""
        return min(self.value - self.least, self.most - self.value)


@dataclass(frozen=True)
class Claim:
    """It holds if all of its checks hold, and differs if any differs."""

    claim: str
    paper: str
    """What the paper itself states. Empty where the value has another source, which `criterion` names."""
    criterion: str
    checks: Sequence[Check]

    def __post_init__(self) -> None:
        if not self.checks:
            raise ValueError(f"the claim {self.claim!r} has no checks")

    @property
    def deciding(self) -> Check:
        """The check that is furthest from holding, or the first if all hold."""
        if self.holding == len(self.checks):
            return self.checks[0]
        return min(self.checks, key=lambda check: (_WORST_FIRST.index(check.verdict), check.margin))

    @property
    def verdict(self) -> Verdict:
        return self.deciding.verdict

    @property
    def holding(self) -> int:
        return sum(check.verdict == "holds" for check in self.checks)


def above(bound: float) -> tuple[float, float]:
    return math.nextafter(bound, math.inf), math.inf


def below(bound: float) -> tuple[float, float]:
    return -math.inf, math.nextafter(bound, -math.inf)


def near(value: float, tolerance: float) -> tuple[float, float]:
    return value - tolerance, value + tolerance


def checks(table: pd.DataFrame, measure: str, needed: tuple[float, float], measured: str) -> list[Check]:
    """A check for each row of `results.summary` or `results.compare(...)`.

    `measured` says what the value is, and may name columns: "payoff at noise {0[match.noise]:g}".
    """
    if table.empty:
        raise ValueError(f"no row to check for {measured!r}")
    return [
        Check(measured.format(row), row[measure], row[f"{measure}_low"], row[f"{measure}_high"], *needed)
        for row in table.to_dict("records")
    ]


def sampled(values: pd.Series, limits: Limits, needed: tuple[float, float], measured: str) -> Check:
    """A check of the mean of independent values, one from each replicate.

    For values made from measures, `limits` are made in the same way from `results.limits`.
    """
    table = intervals(values.astype(float).to_frame("x"), np.zeros(len(values), int), 1, limits)
    value, low, high = table.iloc[0]
    return Check(measured, value, low, high, *needed)


def died_out(cell: Results, name: str, where: str) -> Check:
    """A check that a type is gone at the end of every run of one cell.

    Its value is the share of runs in which the type survived, and its interval is the exact one.
    """
    shares = [values[-1, 0] for _, _, values in cell.each_series([f"{name}.share"])]
    runs, survived = len(shares), np.count_nonzero(shares)
    low, high = map(float, chance_interval(survived, survived, runs))
    outcome = f"{runs - survived} of {runs}" if survived else f"all {runs}"
    measured = f"{outcome} runs died out {where}; chance that {name}s survive"
    return Check(measured, survived / runs, low, high, 0, 0, is_of_these_runs=True)


def exact(value: float, needed: tuple[float, float], measured: str) -> Check:
    """A check of a value that has no sampling error."""
    return Check(measured, value, value, value, *needed)


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    """A row for each claim. Its value and interval are those of the deciding check."""
    return pd.DataFrame(
        {
            "claim": claim.claim,
            "paper": claim.paper,
            "ours": claim.deciding.value,
            "interval": f"[{shown(claim.deciding.low)}, {shown(claim.deciding.high)}]",
            "verdict": claim.verdict,
            "measured": claim.deciding.measured,
            "checks": f"{claim.holding} of {len(claim.checks)} hold",
            "criterion": claim.criterion,
        }
        for claim in claims
    )


def checks_table(claims: Iterable[Claim]) -> pd.DataFrame:
    return pd.DataFrame(
        {"claim": claim.claim, **vars(check), "verdict": check.verdict}
        for claim in claims
        for check in claim.checks
    )


def shown(value: float) -> str:
    return f"{value:z.0f}" if float(value).is_integer() else f"{value:z.3f}"
