"""How badly scores contradict comparisons, computed on the compared pairs alone."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from thesislib.graph import GraphLike, as_graph, net_flow, split_signs

UPSETS = ("naive", "simple", "ratio", "margin")


class Pairs(NamedTuple):
    r"""Each pair in which one side is ahead, as arrays or as tensors.

    ``leads`` is :math:`M_{ij} = (A_{ij} - A_{ji}) / (A_{ij} + A_{ji}) > 0`.
    """

    winners: Any
    losers: Any
    leads: Any

    @classmethod
    def of(cls, adjacency: sparse.csr_array) -> Self:
        """List the pairs of a matrix of wins."""
        net = split_signs(net_flow(adjacency))[0].tocoo()
        totals = (adjacency + adjacency.T)[net.row, net.col] if net.nnz else 1
        # Sums of decimals that differ by rounding alone are a tie.
        clear = (leads := net.data / totals) > 1e-12
        return cls(net.row[clear].astype(int), net.col[clear].astype(int), leads[clear])

    def signs(self, order: int) -> sparse.csr_array:
        r"""Return :math:`C = \operatorname{sign}(A - A^\top)`."""
        entries = np.ones(len(self.leads)), (self.winners, self.losers)
        return net_flow(sparse.csr_array(entries, shape=(order, order)))

    def errors(self, kind: str, high: Any, low: Any) -> Any:
        """Return each pair's error, given the winners' and the losers' scores."""
        if kind == "ratio":
            return ((high - low) / (high + low + 1e-30) - self.leads) ** 2
        if kind == "margin":
            return self.leads * (low - high + 0.01).clip(min=0)
        tied = {"naive": 1, "simple": 1, "halved": 0.5}[kind]
        return (high < low) * (4 if kind == "simple" else 1) + (high == low) * tied

    def mean(self, kind: str, scores: np.ndarray) -> float:
        """Return the mean error of some scores."""
        return float(
            self.errors(kind, scores[self.winners], scores[self.losers]).mean()
        )

    def oriented(self, scores: np.ndarray) -> np.ndarray:
        """Return the scores or their negatives, whichever makes fewer upsets."""
        return -scores if self.mean("halved", scores) > 0.5 else scores


def upsets(graph: GraphLike, scores: Any, kind: str = "naive") -> float:
    r"""Return one of He's upset measures: a mean over the pairs with a net winner.

    Parameters
    ----------
    graph : Graph or matrix
        ``A[i, j]`` is how much i beat j by.
    scores : array, Series or dict
        Higher is better.
    kind : {"naive", "simple", "ratio", "margin", "halved"}
        "naive" is the share of pairs whose winner does not score higher. "simple"
        charges 4 for a reversal and 1 for a tie. "ratio" is the squared gap between
        :math:`(r_i - r_j)/(r_i + r_j)` and :math:`M_{ij}`, and needs scores of at
        least 0. "margin" is :math:`M_{ij} \max(0, r_j - r_i + 0.01)`. "halved", which
        is not in the thesis, charges ½ for a tie, as a coin would lose.

    Examples
    --------
    >>> cycle = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    >>> [round(upsets(cycle, [3, 2, 1], kind), 2) for kind in ("naive", "simple")]
    [0.33, 1.33]
    """
    if kind not in (*UPSETS, "halved"):
        raise ValueError(f"kind must be one of {(*UPSETS, 'halved')}, not {kind!r}")
    graph = as_graph(graph)
    values = graph.align(scores, "scores").astype(float)
    if values.ndim != 1 or not np.isfinite(values).all():
        raise ValueError("scores must be one finite number for each item")
    if kind == "ratio" and values.min() < 0:
        raise ValueError("the ratio measure needs scores of at least 0")
    check_wins(graph.adjacency)
    return Pairs.of(graph.adjacency).mean(kind, values)


def check_wins(adjacency: sparse.csr_array) -> None:
    """Raise if a matrix cannot be ranked."""
    if (adjacency.data < 0).any():
        raise ValueError(
            "weights must not be negative: A[i, j] is how much i beat j by, so a loss "
            "belongs in A[j, i]"
        )
    ones = np.ones(adjacency.shape[0])  # nearly always, the totals settle it at once
    even = np.allclose(adjacency @ ones, ones @ adjacency, atol=0)
    if even and not len(Pairs.of(adjacency).leads):
        raise ValueError(
            "no pair has a net winner: every comparison has an equal one in reverse; "
            "read a file with read_matches, or with read_edges(directed=True)"
        )
