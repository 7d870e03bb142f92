"""The claims of ono-ishizuka, by the same criteria, under each reading."""

from dataclasses import replace

from coopsim.catalog.ono_ishizuka.claims import claims_about
from coopsim.catalog.verdicts import Claim
from coopsim.public_results import Results


def readings(results: Results) -> dict[str, tuple[Results, Results]]:
    """Each reading's pool and network."""
    names = dict.fromkeys(case.partition(":")[0] for case in results.cells.reading)
    return {
        name: (results.select({"reading": f"{name}: pool"}), results.select({"reading": f"{name}: network"}))
        for name in names
    }


def claims(results: Results) -> list[Claim]:
    return [
        replace(claim, claim=f"[{name}] {claim.claim}")
        for name, structures in readings(results).items()
        for claim in claims_about(*structures)
    ]
