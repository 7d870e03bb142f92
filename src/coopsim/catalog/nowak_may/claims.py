from collections.abc import Iterator

from coopsim.catalog.verdicts import Claim, checks, exact, near
from coopsim.public_results import Results

CHAOTIC_LEVEL = 0.318
COOPERATORS = {1: 9792, 2: 9776, 3: 9760, 4: 9720, 30: 7364, 217: 3920}
"""By generation, around one defector on 99 x 99, as an independent program counted them."""


def claims(results: Results) -> Iterator[Claim]:
    summary = results.select({"start": "random"}).summary
    chaotic = summary[summary["game.T"].between(1.8, 2, inclusive="neither")]
    yield Claim(
        "For 1.8 < b < 2, cooperation settles at 0.318",
        "0.318",
        "Within 0.01 of 0.318 at each b in that range.",
        checks(chaotic, "cooperation", near(CHAOTIC_LEVEL, 0.01), "cooperation at b = {0[game.T]:g}"),
    )
    shares = results.select({"start": "one_defector"}).series.set_index("generation")["cooperator.share"]
    yield Claim(
        "One central defector grows into the same pattern as in an independent program",
        "",
        f"The numbers of cooperators, by generation, are exactly {COOPERATORS}.",
        [
            exact(
                round(shares[generation] * 99**2), (count, count), f"cooperators at generation {generation}"
            )
            for generation, count in reversed(COOPERATORS.items())
        ],
    )
