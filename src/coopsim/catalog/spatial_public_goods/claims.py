from collections.abc import Iterable, Iterator

from coopsim.catalog.verdicts import Check, Claim, above, below, checks, died_out, near
from coopsim.public_results import Results

SURVIVAL, TAKEOVER, LEVEL = 3.74, 5.49, 0.748
AT_MULTIPLIER = "cooperation at multiplier {0[game.multiplier]:g}"


def claims(results: Results) -> Iterator[Claim]:
    summary, multiplier = results.summary, results.summary["game.multiplier"]

    def gone(name: str, multipliers: Iterable[float]) -> list[Check]:
        return [
            died_out(results.select({"game.multiplier": value}), name, f"at multiplier {value:g}")
            for value in multipliers
        ]

    yield Claim(
        f"Cooperators live above multiplier {SURVIVAL} (second-hand), and died out in all runs below it",
        "",
        f"Under {SURVIVAL} no run ends with a cooperator, and over it cooperation is above 0.01.",
        [
            *gone("cooperator", multiplier[multiplier < SURVIVAL]),
            *checks(summary[multiplier > SURVIVAL], "cooperation", above(0.01), AT_MULTIPLIER),
        ],
    )
    yield Claim(
        f"Defectors live below multiplier {TAKEOVER} (second-hand), and died out in all runs above it",
        "",
        f"Over {TAKEOVER} no run ends with a defector, and under it cooperation is below 0.99.",
        [
            *gone("defector", multiplier[multiplier > TAKEOVER]),
            *checks(summary[multiplier < TAKEOVER], "cooperation", below(0.99), AT_MULTIPLIER),
        ],
    )
    yield Claim(
        "At multiplier 4.5, cooperation is 0.748 (an independent program's value)",
        "",
        "Within 0.02 of 0.748.",
        checks(summary[multiplier == 4.5], "cooperation", near(LEVEL, 0.02), AT_MULTIPLIER),
    )
