"""The random move that the annealing searches share."""

import numba
import numpy as np


@numba.njit(cache=True, inline="always")
def heat_bath(
    gains: np.ndarray,
    current: int,
    temperature: float,
    cumulative: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """Draw a cluster with probability proportional to ``exp(gain / temperature)``.

    At temperature 0, take the best, and stay in ``current`` on a tie. ``cumulative``
    is scratch space.
    """
    new = current
    for cluster in range(len(gains)):
        if gains[cluster] > gains[new]:
            new = cluster
    best = gains[new]
    if temperature > 0:
        total = 0.0
        for cluster in range(len(gains)):
            loss = best - gains[cluster]
            if loss < 12 * temperature:  # rarer moves are not worth an exp
                total += np.exp(-loss / temperature) if loss else 1.0
            cumulative[cluster] = total
        if total > 1:
            draw, new = total * rng.random(), 0
            while cumulative[new] < draw:
                new += 1
    elif best - gains[current] <= 1e-9 * abs(best):
        new = current  # a tie, up to rounding
    return new
