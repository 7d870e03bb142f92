from collections.abc import Iterator

from coopsim.catalog.verdicts import Claim, checks, near
from coopsim.public_results import Results

LEVELS = {(1.1, 0.0): 0.441, (1.4, 0.6): 0.790}


def claims(results: Results) -> Iterator[Claim]:
    for (b, sharing), level in LEVELS.items():
        row = results.select({"game.T": b, "match.sharing": sharing}).summary
        yield Claim(
            f"At b = {b} and sharing {sharing:g}, cooperation is {level:.3f} "
            "(an independent program's value)",
            "",
            f"Within 0.01 of {level:.3f}.",
            checks(row, "cooperation", near(level, 0.01), "cooperation"),
        )
