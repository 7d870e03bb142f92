from collections.abc import Iterator

from coopsim.catalog.verdicts import Claim, checks, died_out, near
from coopsim.public_results import Results

LEVELS = {1.5: 0.91, 1.8: 0.81}
RING_EXTINCTION = 1.175


def claims(results: Results) -> Iterator[Claim]:
    for b, level in LEVELS.items():
        summary = results.select({"network": "scale_free", "game.T": b}).summary
        yield Claim(
            f"On a scale-free network at b = {b}, cooperation is about {level}",
            f"{level}, read off a figure",
            f"Within 0.05 of {level}.",
            checks(summary, "cooperation", near(level, 0.05), "cooperation"),
        )
    ring = results.select({"network": "ring", "game.T": RING_EXTINCTION})
    yield Claim(
        "On a ring at b = 1.175, cooperators died out in all runs",
        "0, read off a figure",
        "No run ends with a cooperator.",
        [died_out(ring, "cooperator", "on the ring")],
    )
