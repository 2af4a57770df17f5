"""Signed clustering by direct search on the unhappy weight."""

from typing import Any, Self

import numba
import numpy as np
from tqdm import tqdm

from thesislib.clustering.annealing import heat_bath
from thesislib.clustering.base import Clusterer
from thesislib.graph import GraphLike, Seed, symmetrize
from thesislib.graph.operators import diagonal
from thesislib.metrics import unhappy_ratio


class MinimumFrustration(Clusterer):
    """Minimise the weight of unhappy edges by simulated annealing.

    An edge is unhappy if it is positive between clusters or negative within one.
    Nodes move one at a time, at a falling temperature, and finally downhill, so no
    single move can improve the result. Known labels stay fixed.

    It assumes no model and uses the weights, which suits real graphs. It asks for
    no balance of sizes: clusters may stay empty, and a graph with only positive
    edges is best left in one. This method is not from the thesis.

    Parameters
    ----------
    n_clusters : int
        The largest number of clusters to use.
    n_sweeps : int
        Passes over the nodes in each restart.
    n_init : int
        Restarts; the least unhappy is kept.
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    labels_ : pandas.Series
    frustration_ : float
        The unhappy share of the total absolute weight.

    Examples
    --------
    >>> triangle = [[0, 3, 1], [3, 0, -4], [1, -4, 0]]
    >>> MinimumFrustration(2, random_state=0).fit(triangle).frustration_
    0.125
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        n_sweeps: int = 1000,
        n_init: int = 3,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_sweeps = n_sweeps
        self.n_init = n_init
        self.progress = progress
        self.random_state = random_state

    def fit(self, graph: GraphLike, y: Any = None) -> Self:
        """Cluster ``graph``, keeping any known labels ``y``."""
        graph, known = self._validate(graph, y, "n_sweeps", "n_init")
        rng = np.random.default_rng(self.random_state)
        weights = symmetrize(graph.adjacency)
        weights = weights - diagonal(weights.diagonal())  # loops never change sides
        movable = np.flatnonzero(known < 0)
        schedule = _temperatures(weights.data, graph.n_nodes, self.n_sweeps)
        edges = weights.indptr.astype(int), weights.indices.astype(int), weights.data

        results = []
        with tqdm(
            total=self.n_init * self.n_sweeps,
            desc="annealing",
            delay=2,
            leave=False,
            disable=not self.progress,
        ) as bar:
            for _ in range(self.n_init):
                labels = known.copy()
                labels[movable] = rng.integers(self.n_clusters, size=len(movable))
                support = weights @ np.eye(self.n_clusters)[labels]
                for temperatures in np.array_split(schedule, 20):
                    _sweeps(*edges, movable, labels, support, temperatures, rng)
                    bar.update(len(temperatures))
                while _sweeps(*edges, movable, labels, support, np.zeros(1), rng):
                    pass
                results.append((unhappy_ratio(graph, labels, per="weight"), labels))
        self.frustration_, labels = min(results, key=lambda result: result[0])
        self._set_labels(graph, labels, known)
        return self


def _temperatures(weights: np.ndarray, n_nodes: int, n_sweeps: int) -> np.ndarray:
    """Cool from a random partition's pull on a node to well below one edge's."""
    if not weights.size:  # the two directions of every pair cancel
        return np.zeros(n_sweeps)
    coldest = 0.05 * np.median(abs(weights))
    hottest = max(np.sqrt(weights @ weights / n_nodes), 10 * coldest)
    return np.geomspace(hottest, coldest, n_sweeps)


@numba.njit(cache=True)
def _sweeps(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    movable: np.ndarray,
    labels: np.ndarray,
    support: np.ndarray,
    temperatures: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """Make one heat-bath pass at each temperature, and count the moves.

    ``support[i, k]`` is the weight from node i into cluster k. Moving i from k to l
    lowers the unhappy weight by ``support[i, l] - support[i, k]``.
    """
    cumulative = np.empty(support.shape[1])
    n_moves = 0
    for temperature in temperatures:
        for node in movable:
            old = labels[node]
            new = heat_bath(support[node], old, temperature, cumulative, rng)
            if new != old:
                n_moves += 1
                labels[node] = new
                for edge in range(indptr[node], indptr[node + 1]):
                    support[indices[edge], old] -= weights[edge]
                    support[indices[edge], new] += weights[edge]
    return n_moves
