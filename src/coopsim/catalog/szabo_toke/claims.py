from collections.abc import Iterator

from coopsim.catalog.verdicts import Claim, above, checks, died_out, near
from coopsim.public_results import Results

LEVEL, EXTINCTION = 0.515, 1.85
AT_B = "cooperation at b = {0[game.T]:g}"


def claims(results: Results) -> Iterator[Claim]:
    summary, b = results.summary, results.summary["game.T"]
    yield Claim(
        "At b = 1.4, cooperation is 0.515 (a second-hand value)",
        "",
        "Within 0.02 of 0.515.",
        checks(summary[b == 1.4], "cooperation", near(LEVEL, 0.02), AT_B),
    )
    yield Claim(
        "Cooperators live below b = 1.85 (second-hand), and died out in all runs above it",
        "",
        "No run ends with a cooperator at any b over 1.85, and cooperation is above 0.01 at each b under it.",
        [
            *(
                died_out(results.select({"game.T": t}), "cooperator", f"at b = {t:g}")
                for t in b[b > EXTINCTION]
            ),
            *checks(summary[b < EXTINCTION], "cooperation", above(0.01), AT_B),
        ],
    )
