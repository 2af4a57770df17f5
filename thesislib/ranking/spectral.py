"""Rankers that read an order from an eigenvector."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, eigsh

from thesislib.graph import degrees, net_flow, singular_triplets, symmetric_normalize
from thesislib.graph.operators import diagonal
from thesislib.ranking.base import GroupwiseRanker, without_noise
from thesislib.ranking.measures import Pairs


def _top_eigenvector(operator: LinearOperator, start: np.ndarray) -> np.ndarray:
    """Solve to full precision, from a start that leaves nothing to chance."""
    if len(start) <= 100:
        return linalg.eigh(operator @ np.eye(len(start)), driver="evd")[1][:, -1]
    start = start + 1e-3 * np.cos(np.arange(len(start)))
    return eigsh(operator, 1, which="LA", v0=start, ncv=40, rng=0)[1][:, 0]


class _NetRanker(GroupwiseRanker):
    """A ranker to which a level pair is the same as one that never met."""

    def _links(self, wins: sparse.csr_array) -> sparse.csr_array:
        return Pairs.of(wins).signs(wins.shape[0])


class SyncRank(_NetRanker):
    r"""Place the items on a circle by angular synchronisation, and cut it open.

    With :math:`C = \operatorname{sign}(A - A^\top)`, each pair with a winner asks for
    an angle of :math:`\pi C_{ij}/(n - 1)`. The phases of the top eigenvector of
    :math:`D^{-1} H`, :math:`H_{ij} = e^{i \pi C_{ij}/(n-1)}`, give a cyclic order, and
    the cut with the fewest upsets is kept. Scores are the sorted phases, in units of
    that angle, dealt out in the final order.

    Examples
    --------
    >>> SyncRank().fit([[0, 0, 0], [1, 0, 1], [1, 0, 0]]).ranks_.tolist()
    [3, 1, 2]
    """

    def _score_group(self, wins: sparse.csr_array, pairs: Pairs) -> np.ndarray:
        order = wins.shape[0]
        signs = pairs.signs(order)
        angle = np.pi / max(order - 1, 2)  # half a turn has no direction
        turns = np.cos(angle) * abs(signs) + 1j * np.sin(angle) * signs
        root = np.sqrt(degrees(signs))
        scaled = diagonal(1 / root) @ turns @ diagonal(1 / root)
        vector = _top_eigenvector(aslinearoperator(scaled), root + 0j)
        phases = (np.angle(vector / vector.sum()) / angle).round(9)
        rising = np.argsort(phases, kind="stable")
        # Moving the lowest item to the top saves its wins and costs its losses.
        saved = np.r_[0, signs.sum(axis=1)[rising].cumsum()[:-1]]
        scores = np.empty(order)
        scores[np.roll(rising, -saved.argmax())] = phases[rising]
        return scores


class SerialRank(_NetRanker):
    r"""The Fiedler vector of the similarity :math:`(n 1 1^\top + C C^\top)/2`.

    Two items are similar if they beat, and lose to, the same others;
    :math:`C = \operatorname{sign}(A - A^\top)`. The similarity is applied as its
    factors, in time and memory linear in the number of comparisons.
    """

    def _score_group(self, wins: sparse.csr_array, pairs: Pairs) -> np.ndarray:
        signs = pairs.signs(wins.shape[0])
        net = signs.sum(axis=1)
        # Off the constant vector, the first term only shifts the Laplacian's spectrum.
        degree = -signs @ net
        sink = 1 + abs(degree).max()

        def apply(x: np.ndarray) -> np.ndarray:
            return -(signs @ (signs @ x)) - (degree * x.T).T - 2 * sink * x.mean(axis=0)

        operator = LinearOperator(signs.shape, apply, matmat=apply, dtype=float)
        return pairs.oriented(without_noise(_top_eigenvector(operator, net)))


class SVDRank(_NetRanker):
    r"""Read scores from the top two singular vectors of :math:`A - A^\top`.

    Exact differences :math:`s_i - s_j` make a matrix whose range is spanned by s and
    1. So take the direction in the top plane that is orthogonal to 1, and scale it by
    the median ratio of observed to fitted differences. It needs many comparisons,
    evenly spread: hubs or long chains take the top plane for themselves.

    Parameters
    ----------
    normalized : bool
        Scale both sides by the root of the degrees first, and undo that afterwards.
        True is the thesis's SVD_NRS, and False its SVD_RS.

    Examples
    --------
    >>> SVDRank().fit([[0, 1, 5], [0, 0, 4], [0, 0, 0]]).scores_.round(6).tolist()
    [2.0, 1.0, -3.0]
    """

    def __init__(self, *, normalized: bool = True) -> None:
        self.normalized = normalized

    def _score_group(self, wins: sparse.csr_array, pairs: Pairs) -> np.ndarray:
        net = net_flow(wins)
        degree = degrees(net) if self.normalized else np.ones(net.shape[0])
        scaled = symmetric_normalize(net, degree)
        plane = singular_triplets(scaled, 2, random_state=0)[0]
        x, y = degree**-0.5 @ plane
        scores = (plane @ [-y, x]) * degree**0.5
        fitted = scores[pairs.winners] - scores[pairs.losers]
        apart = abs(fitted) > 1e-12
        if not apart.any():  # as on a cycle
            return np.zeros(len(scores))
        ratios = net[pairs.winners[apart], pairs.losers[apart]] / fitted[apart]
        return pairs.oriented(without_noise(scores - scores.mean()) * np.median(ratios))
