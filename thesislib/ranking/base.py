"""What every ranking estimator checks and returns."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph
from sklearn.base import BaseEstimator

from thesislib.graph import Graph, GraphLike, as_graph
from thesislib.graph.operators import diagonal
from thesislib.ranking.measures import Pairs, check_wins


def without_noise(scores: np.ndarray) -> np.ndarray:
    """Round to nine digits of the largest score, so that equal items tie."""
    size = abs(scores).max()
    return scores.round(9 - int(np.ceil(np.log10(size)))) if size else scores


class Ranker(BaseEstimator):
    """The shared manners of the ranking estimators.

    ``fit(graph)`` takes a ``Graph`` or anything that ``as_graph`` converts, in which
    ``A[i, j]`` ≥ 0 says how often, or by how much, i beat j. Self-loops are ignored.

    Attributes
    ----------
    scores_ : pandas.Series
        By item; higher is better. An item that met nobody gets the median score.
    groups_ : pandas.Series
        Items have the same number if a chain of comparisons joins them. The data say
        nothing about the order of two items in different groups.
    """

    def fit(self, graph: GraphLike, y: Any = None) -> Self:
        """Rank the items of ``graph``; ``y`` is ignored."""
        graph, wins = self._validate(graph)
        groups = csgraph.connected_components(wins, directed=False)[1]
        self.groups_ = pd.Series(groups, graph.nodes, name="group")
        self.scores_ = self._named(graph, wins, self._score(wins))
        return self

    @property
    def ranks_(self) -> pd.Series:
        """1 is best. Equal scores share the better rank."""
        ranks = self.scores_.rank(method="min", ascending=False)
        return ranks.astype(int).rename("rank")

    def fit_predict(self, graph: GraphLike, y: Any = None) -> pd.Series:
        """Fit, and return ``scores_``."""
        return self.fit(graph).scores_

    def _validate(self, graph: GraphLike) -> tuple[Graph, sparse.csr_array]:
        """Return the graph, and its matrix without loops or stored zeros."""
        graph = as_graph(graph)
        wins = graph.adjacency
        check_wins(wins)
        if wins.diagonal().any() or not wins.data.all():
            wins = wins - diagonal(wins.diagonal())
        return graph, wins

    def _named(
        self, graph: Graph, wins: sparse.csr_array, scores: np.ndarray
    ) -> pd.Series:
        met = (
            np.diff(wins.indptr) + np.bincount(wins.indices, minlength=len(scores)) > 0
        )
        scores = np.where(met, scores, np.median(scores[met]))
        return pd.Series(scores, graph.nodes, name="score")

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        raise NotImplementedError


class GroupwiseRanker(Ranker):
    """A ranker that rests on one eigenvector, which would ignore all groups but one.

    Each group is scored alone, about a common ``_level``.
    """

    _level = 0.0

    def _links(self, wins: sparse.csr_array) -> sparse.csr_array:
        return wins

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        groups = csgraph.connected_components(self._links(wins), directed=False)[1]
        order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
        wins, scores = wins[order][:, order], np.full(len(order), self._level)
        for end, size in zip(sizes.cumsum()[sizes > 1], sizes[sizes > 1], strict=True):
            block = wins[end - size : end, end - size : end]
            if len((pairs := Pairs.of(block)).leads):
                scores[order[end - size : end]] = self._score_group(block, pairs)
        return scores

    def _score_group(self, wins: sparse.csr_array, pairs: Pairs) -> np.ndarray:
        raise NotImplementedError
