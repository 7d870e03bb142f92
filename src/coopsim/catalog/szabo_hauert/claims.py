from collections.abc import Iterator

from coopsim.catalog.verdicts import Claim, checks, near
from coopsim.public_results import Results

TYPES = ("cooperator", "defector", "loner")
SHARES = {2.5: (0.413, 0.197, 0.391), 4.4: (0.360, 0.551, 0.089)}


def claims(results: Results) -> Iterator[Claim]:
    for multiplier, shares in SHARES.items():
        row = results.summary[results.summary["game.multiplier"] == multiplier]
        yield Claim(
            f"At multiplier {multiplier}, cooperators, defectors and loners have the shares "
            f"{', '.join(f'{share:.3f}' for share in shares)} (an independent program's values)",
            "",
            "Each within 0.015.",
            [
                check
                for name, share in zip(TYPES, shares, strict=True)
                for check in checks(row, f"{name}.share", near(share, 0.015), f"share of {name}s")
            ],
        )
