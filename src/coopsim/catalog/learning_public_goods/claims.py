from collections.abc import Iterator

from coopsim.catalog.verdicts import Claim, checks, near
from coopsim.public_results import Results

SIGHTS = {"own_move": "their own move", "neighborhood": "their neighbourhood"}
# By case and multiplier: the level, and the tolerance, which is wider where the level is less precise.
LEVELS = {
    ("own_move", 3.0): (0.0102, 0.002),
    ("own_move", 6.0): (0.786, 0.025),
    ("neighborhood", 3.0): (0.153, 0.035),
    ("neighborhood", 4.5): (0.478, 0.02),
}


def claims(results: Results) -> Iterator[Claim]:
    for (sees, multiplier), (level, tolerance) in LEVELS.items():
        row = results.select({"sees": sees, "game.multiplier": multiplier}).summary
        yield Claim(
            f"Seeing {SIGHTS[sees]} at multiplier {multiplier:g}, learners cooperate at {level} "
            "(an independent program's value)",
            "",
            f"Within {tolerance} of {level}.",
            checks(row, "cooperation", near(level, tolerance), "cooperation"),
        )
