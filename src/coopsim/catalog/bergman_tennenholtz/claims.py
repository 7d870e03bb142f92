"""The paper's claims, for each of its two games, and where they fail."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from coopsim import theory
from coopsim.catalog.verdicts import Check, Claim, above, below, checks, exact, near, sampled
from coopsim.games import Centipede, PairGame, PrisonersDilemma
from coopsim.public_results import Results

RATE, SHARE, MATCHES = "agents.learner.learning_rate", "agents.invader.share", "population.matches"
CLOSE = 0.01


@dataclass(frozen=True)
class Played:
    """One of the paper's games, and what the paper states of it."""

    case: str
    game: PairGame
    move: str
    """The move whose share the paper states."""
    stated: float
    fraction: str

    @property
    def title(self) -> str:
        return self.case.capitalize()

    def share(self, cooperation: Any) -> Any:
        return 1 - cooperation if self.move == "take" else cooperation

    def shares(self, table: pd.DataFrame) -> pd.DataFrame:
        """A summary, with the share of `move` and its interval in the columns `share`."""
        ends = self.share(table[["cooperation_low", "cooperation_high"]])
        return table.assign(
            share=self.share(table.cooperation), share_low=ends.min(axis=1), share_high=ends.max(axis=1)
        )


GAMES = (
    Played("dilemma", PrisonersDilemma(T=6, R=2, P=1, S=0), "cooperation", 1 / 7, "1/7"),
    Played("centipede", Centipede(), "take", 3 / 4, "3/4"),
)


def claims(results: Results) -> Iterator[Claim]:
    for played in GAMES:
        own = results.select({"played": played.case})
        yield _recursion(played)
        yield from _simulations(played, own)
        yield from _invasions(played, own)
        yield _payoff(played, own)
        yield _failure(played, own)


def _recursion(played: Played) -> Claim:
    stable = [point for point in theory.behavioral_equilibria(played.game) if point.stable]
    return Claim(
        f"{played.title}: the recursion's one stable equilibrium has {played.move} {played.fraction}",
        played.fraction,
        "The recursion has exactly one stable fixed point, within 1e-9 of the paper's.",
        [
            *(exact(played.share(p.cooperation), near(played.stated, 1e-9), played.move) for p in stable),
            exact(len(stable), (1, 1), "stable equilibria"),
        ],
    )


def _simulations(played: Played, results: Results) -> Iterator[Claim]:
    for who, cell in (
        ("a population with random starts", {"model": "population"}),
        ("a pair of agents", {"model": "two_agents"}),
        ("a pair that uses the local rule", {"model": "local_rule", RATE: 0.001}),
    ):
        yield Claim(
            f"{played.title}: {who} settles at {played.move} {played.fraction}",
            played.fraction,
            "Within 0.01 of the paper's value after burn-in.",
            _at_equilibrium(played, results.select(cell), played.move),
        )


def _invasions(played: Played, results: Results) -> Iterator[Claim]:
    learners = results.select({"model": "learning_invaders"})
    yield Claim(
        f"{played.title}: it resists invaders that start out defecting, and learn",
        "stable against invasion",
        "Back within 0.01 of the paper's value after burn-in, with 10%, 30% and 50% of invaders.",
        _at_equilibrium(played, learners, played.move + " with {0[agents.invader.share]:.0%} invaders"),
    )
    fixed = results.select({"model": "fixed_invaders", SHARE: 0.1})
    yield Claim(
        f"{played.title}: partial cooperation outlasts 10% of fixed defectors",
        "stable against invasion",
        "The population cooperates, or passes, over half as often as at the equilibrium.",
        checks(fixed.summary, "cooperation", above(_half(played)), "cooperation"),
    )
    lead = fixed.replicates["invader.payoff"] - fixed.replicates["learner.payoff"]
    limits = fixed.limits(["invader.payoff"]) - fixed.limits(["learner.payoff"])
    yield Claim(
        f"{played.title}: fixed defectors earn no more than learners, so selection would not spread them",
        "",
        "The evolutionary sense of 'stable against invasion', which the paper does not itself claim: with "
        "10% of fixed defectors, their payoff minus the learners' is negative.",
        [sampled(lead, limits, below(0), "defectors' lead in payoff")],
    )


def _payoff(played: Played, results: Results) -> Claim:
    dominant, best = dominant_payoff(played.game), theory.social_optimum(played.game).payoff
    summary = results.select({"model": "population"}).summary
    return Claim(
        f"{played.title}: payoff is above the dominant strategy's and below the optimum",
        "in between",
        f"The population's payoff is above {dominant:g} and below {best:.4g}.",
        [
            *checks(summary, "payoff", above(dominant), "payoff"),
            *checks(summary, "payoff", below(best), "payoff"),
        ],
    )


def _failure(played: Played, results: Results) -> Claim:
    short = results.select({"model": "episode_length", MATCHES: 100}).summary
    hasty = results.select({"model": "local_rule", RATE: 0.1}).summary
    return Claim(
        f"{played.title}: cooperation collapses if episodes are short or learning is fast",
        "",
        "Our own claim. With 100 matches an episode, and with a learning rate of 0.1, agents cooperate, or "
        "pass, under half as often as at the equilibrium.",
        [
            *checks(short, "cooperation", below(_half(played)), "cooperation with 100 matches an episode"),
            *checks(hasty, "cooperation", below(_half(played)), "cooperation at learning rate 0.1"),
        ],
    )


def dominant_payoff(game: PairGame) -> float:
    """What each earns, averaged over the seats, when everyone defects or takes."""
    return float(game.seat_payoffs()[:, 1, 1].mean())


def _at_equilibrium(played: Played, results: Results, measured: str) -> list[Check]:
    return checks(played.shares(results.summary), "share", near(played.stated, CLOSE), measured)


def _half(played: Played) -> float:
    return played.share(played.stated) / 2
