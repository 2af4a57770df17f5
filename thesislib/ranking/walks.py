"""Rankers in which credit flows from losers to winners until it settles."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from thesislib.graph import random_walk
from thesislib.ranking.base import GroupwiseRanker, Ranker
from thesislib.ranking.measures import Pairs


def _settle(step: Callable[[np.ndarray], np.ndarray], order: int) -> np.ndarray:
    """Return the positive eigenvector, of mean 1, of a non-negative linear map.

    Unlike Arnoldi's method, a power iteration never subtracts, so the tiny entries
    that order the weakest items are as accurate as the large ones.
    """
    vector = np.ones(order)
    for _ in range(50_000):
        image = step(vector)
        image /= image.mean()
        if (abs(image - vector) <= 1e-9 * vector).all():
            return image
        vector = (vector + 2 * image) / 3  # staying put at times breaks any period
    raise RuntimeError(
        "the scores did not settle, as the items are joined only by long chains of "
        "comparisons; use SpringRank"
    )


class EigenvectorCentrality(GroupwiseRanker):
    """The leading right eigenvector of A + 10⁻⁶: beating the strong makes one strong.

    The constant, in units of the median weight, makes the vector unique and positive.
    """

    _level = 1.0

    def _score_group(self, wins: sparse.csr_array, pairs: Pairs) -> np.ndarray:
        floor = 1e-6 * np.median(wins.data)
        return _settle(lambda x: wins @ x + floor * x.sum(), wins.shape[0])


class PageRank(Ranker):
    """The time spent at each item by a walk from losers to their winners.

    Parameters
    ----------
    damping : float
        The chance of following an edge. Otherwise, and from an unbeaten item, the walk
        jumps to any item.
    """

    def __init__(self, *, damping: float = 0.8) -> None:
        self.damping = damping

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        if not 0 < self.damping < 1:
            raise ValueError(f"damping must be between 0 and 1, not {self.damping!r}")
        follow = (self.damping * random_walk(wins.T.tocsr())).T.tocsr()
        jump = (1 - follow.sum(axis=0)) / wins.shape[0]
        return _settle(lambda x: follow @ x + jump @ x, wins.shape[0])


class RankCentrality(GroupwiseRanker):
    """The stationary law of a chain that moves from i to j at j's share of their wins.

    Parameters
    ----------
    pseudo_wins : float
        Added to both sides of each compared pair, or the unbeaten would absorb the
        chain.

    Examples
    --------
    >>> RankCentrality().fit([[0, 2], [0, 0]]).scores_.round(6).tolist()
    [1.5, 0.5]
    """

    _level = 1.0

    def __init__(self, *, pseudo_wins: float = 1.0) -> None:
        self.pseudo_wins = pseudo_wins

    def _score_group(self, wins: sparse.csr_array, pairs: Pairs) -> np.ndarray:
        if not 0 < self.pseudo_wins < np.inf:
            raise ValueError(f"pseudo_wins must be positive, not {self.pseudo_wins!r}")
        wins = wins + self.pseudo_wins * (wins + wins.T).sign()
        shares = wins * (wins + wins.T).power(-1)
        # Dividing by each item's rate of leaving, not the largest, skips the waiting.
        leaving = shares.sum(axis=0)
        return _settle(lambda x: shares @ x / leaving, wins.shape[0])
