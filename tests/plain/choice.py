"""From values to moves. Numbers are numpy scalars, so single precision stays single until it meets double."""

import math

import numpy as np

single = np.float32


def greedy(values):
    return int(np.argmax(values))


def best_actions(values, ties):
    best = [action for action, value in enumerate(values) if value == max(values)]
    return best if ties == "random" else best[:1]


def epsilon_greedy(values, epsilon, chance, ties):
    """The lowest chances explore."""
    count, best = len(values), best_actions(values, ties)
    if count == len(best) == 2:
        return int(chance < 0.5)
    if count > 2 and ties == "random":
        if chance < epsilon:
            return min(int(chance / epsilon * count), count - 1)
        target = (chance - epsilon) * len(best)
        return max(action for rank, action in enumerate(best) if rank * (1 - epsilon) <= target)
    not_greedy = epsilon * ((count - 1) / count)
    if chance >= not_greedy:
        return greedy(values)
    return (greedy(values) + 1 + min(int(chance / not_greedy * (count - 1)), count - 2)) % count


def chances_with_other(values, epsilon, ties):
    best = best_actions(values, ties)
    shares = [single(action in best) / len(best) for action in range(len(values))]
    return [share * (1 - epsilon) + (1 - share) * (epsilon / (len(values) - 1)) for share in shares]


def greedy_or_other(values, epsilon, chance, ties):
    if len(values) > 2:
        return in_proportion(chances_with_other(values, epsilon, ties), chance)
    return (
        int(chance < 0.5) if len(best_actions(values, ties)) == 2 else greedy(values) ^ int(chance < epsilon)
    )


def in_proportion(weights, chance):
    target, reached = chance * sum(weights), 0
    for action, weight in enumerate(weights[:-1]):
        reached = reached + weight
        if target < reached:
            return action
    return len(weights) - 1


def normalised(values):
    values = np.asarray(values)
    return values / sum(values) if sum(values) > 0 else np.full_like(values, 1 / len(values))


def tanh(x):
    return 1 - 2 / (exp2(single(min(max(2 * x, -60), 60)) * math.log2(math.e), 125) + 1)


def exp2(x, limit=60):
    """A whole power of two, times a Taylor series for the rest."""
    doublings = single(min(max(x, -limit), limit))
    whole = np.rint(doublings)
    rest, c = doublings - whole, [math.log(2) ** power / math.factorial(power) for power in range(6)]
    series = (c[0] + c[1] * rest) + (rest * rest) * (
        (c[2] + c[3] * rest) + (rest * rest) * (c[4] + c[5] * rest)
    )
    return series * 2.0 ** int(whole)


def boltzmann_weights(values, temperature):
    coldness = math.log2(math.e) / temperature
    if len(values) == 2:
        return [single(1), exp2((values[1] - values[0]) * coldness)]
    return [exp2((value - max(values)) * coldness) for value in values]


def floored(probabilities, floor):
    """Low probabilities rise to the floor. The rest shrink to make room, and may fall below it in turn."""
    if len(probabilities) == 2:
        first = probabilities.dtype.type(min(max(probabilities[0], floor), 1 - floor))
        return np.array([first, 1 - first])
    scale = 1
    for _ in range(len(probabilities) - 1):
        free = [p for p in probabilities if p * scale >= floor]
        scale = (1 - floor * (len(probabilities) - len(free))) / sum(free) if sum(free) > 0 else 0
    return np.maximum(probabilities * scale, floor)


def one_and_the_rest(action, chance, actions, precision=single):
    chances = np.full(actions, (1 - chance) / (actions - 1), precision)
    chances[action] = chance
    return chances
