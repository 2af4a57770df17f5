"""Rankers that fit, or add up, a strength for each item."""

import numpy as np
from scipy import optimize, sparse, special
from scipy.sparse.linalg import cg

from thesislib.graph.operators import diagonal, inverse
from thesislib.ranking.base import Ranker, without_noise


def _penalty(shrinkage: float, wins: sparse.csr_array) -> float:
    """Scale by a typical weight, so that the unit of the weights does not matter."""
    if not 0 <= shrinkage < np.inf:
        raise ValueError(f"shrinkage must be at least 0, not {shrinkage!r}")
    return shrinkage and shrinkage * np.median(wins.data)


class SpringRank(Ranker):
    r"""Least squares, in which every win asks for a lead of 1.

    .. math:: \min_s \sum_{ij} A_{ij} (s_i - s_j - 1)^2 + \alpha \sum_i s_i^2

    One sparse linear system gives the scores, which average 0 in each group.

    Parameters
    ----------
    shrinkage : float
        α, in units of the median weight. It draws an item with few matches towards
        the middle.

    Examples
    --------
    >>> chain = [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    >>> SpringRank().fit(chain).scores_.round(6).tolist()
    [1.0, 0.0, -1.0]
    """

    def __init__(self, *, shrinkage: float = 0.0) -> None:
        self.shrinkage = shrinkage

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        met, ones = wins + wins.T, np.ones(wins.shape[0])
        stiffness = met @ ones + _penalty(self.shrinkage, wins)
        scores, failed = cg(
            diagonal(stiffness) - met,
            wins @ ones - ones @ wins,
            rtol=1e-10,
            atol=1e-13 * stiffness.max(),
            M=diagonal(inverse(stiffness)),
        )
        if failed:
            raise RuntimeError("SpringRank did not converge; raise shrinkage")
        groups = self.groups_.to_numpy()
        means = np.bincount(groups, scores) / np.bincount(groups)
        return without_noise(scores - means[groups])


class BradleyTerry(Ranker):
    r"""Maximum likelihood, if i beats j with probability :math:`\sigma(s_i - s_j)`.

    .. math:: \min_s -\sum_{ij} A_{ij} \log \sigma(s_i - s_j) + \alpha \sum_i s_i^2

    This is the thesis's BTL. The scores are log-strengths, so if the weights count
    wins, a difference of scores is a forecast of the log-odds.

    Parameters
    ----------
    shrinkage : float
        α, in units of the median weight. It must be positive: without it, an unbeaten
        item's score has no finite optimum.

    Examples
    --------
    >>> scores = BradleyTerry(shrinkage=1e-9).fit([[0, 3], [1, 0]]).scores_
    >>> float(np.exp(scores[0] - scores[1]).round(4))
    3.0
    """

    def __init__(self, *, shrinkage: float = 0.1) -> None:
        self.shrinkage = shrinkage

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        if not (penalty := _penalty(self.shrinkage, wins)):
            raise ValueError("shrinkage must be positive, or scores could be infinite")
        edges, order = wins.tocoo(), wins.shape[0]
        weights, penalty = edges.data / edges.data.mean(), penalty / edges.data.mean()
        one = sparse.eye_array(order, format="csr")
        differences = one[edges.row] - one[edges.col]
        # In these units the Hessian's diagonal is near 1, however uneven the degrees.
        unit = (abs(differences).T @ weights / 4 + penalty) ** -0.5
        leads = differences @ diagonal(unit)

        def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
            lead, pull = leads @ x, penalty * unit**2 * x
            value = x @ pull - weights @ special.log_expit(lead)
            return value, 2 * pull - (weights * special.expit(-lead)) @ leads

        options = {"ftol": 1e-14, "gtol": 1e-8, "maxfun": 10**5, "maxiter": 10**5}
        found = optimize.minimize(
            objective, np.zeros(order), jac=True, method="L-BFGS-B", options=options
        )
        if found.status == 1:
            raise RuntimeError("BradleyTerry did not converge; raise shrinkage")
        return without_noise(unit * found.x)


class DavidScore(Ranker):
    r"""Shares won, plus those won by the beaten, less the same for losses.

    With :math:`P = A / (A + A^\top)`, :math:`w = P 1` and :math:`l = P^\top 1`, the
    score is :math:`w + P w - l - P^\top l`.

    Examples
    --------
    >>> DavidScore().fit([[0, 1, 1], [0, 0, 1], [0, 0, 0]]).scores_.tolist()
    [3.0, 0.0, -3.0]
    """

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        totals = wins + wins.T
        totals.data = 1 / totals.data
        shares = wins * totals
        won, lost = shares.sum(axis=1), shares.sum(axis=0)
        return without_noise(won + shares @ won - lost - lost @ shares)
